#pragma once

// What the benchmarks share.

#include "app/run/json.h"
#include "engine/setup.h"

namespace followspot {

/// A 1280x720 picture of smooth colours and noise.
Frame bench_frame();

/// Delivers `bench_frame` at 120 Hz.
std::unique_ptr<Source> bench_source();

/// A cfg with no weights gets seeded ones.
std::shared_ptr<const Model> bench_model_of(const Settings& settings);

/// The fragment work with which a draw takes `target` on an otherwise idle GPU, paced as in a show.
float load_for(GlSystem& gl, Size size, Duration target);

/// Passes on warnings only.
Notify quietly(const Notify& notify);

/// Prints a result as JSON, or as its plain values followed by a table of these paths into its `rows`.
void print_result(const Json& result, bool json, const std::vector<std::string>& columns = {});

}  // namespace followspot
