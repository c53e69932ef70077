#pragma once

#include "app/bench/benchmarks.h"

namespace followspot {

/// Runs a show headless while its source, model, look, shader and file are changed and broken, round after round.
/// Each round ends in the same state, where memory, threads and file descriptors are counted.
void bench_soak(const Settings& settings, const BenchOptions& options, const Notify& notify);

}  // namespace followspot
