#pragma once

// What the benchmarks share.

#include "app/run/json.h"
#include "detect/model_observer.h"
#include "detect/model_settings.h"
#include "engine/setup.h"

namespace followspot {

/// A 1280x720 picture of smooth colours and noise.
Frame bench_frame();

/// A cfg with no weights gets seeded ones.
std::shared_ptr<const Model> bench_model_of(const Settings& settings);

/// The first output as the settings have it, with no calibration.
OutputSetup bench_output(const Settings& settings, const GlSystem& gl);

/// An engine with one camera, which delivers `bench_frame` at 120 Hz, and one output.
class BenchEngine : public Engine {
public:
    /// With no observer it only draws.
    BenchEngine(GlSystem& gl, const EngineOptions& options, const OutputSetup& output,
                std::shared_ptr<Observer> observer, const TelemetryOptions& telemetry, const Notify& notify);

    void change_observer(std::shared_ptr<Observer> observer);

private:
    std::shared_ptr<Source> source_;
};

/// The fragment work with which a draw takes `target` on an otherwise idle GPU, paced as in a show.
float load_for(GlSystem& gl, Size size, Duration target);

/// The median of what many calls of `run` say that they took, after a few to warm up.
double median_ms(const std::function<Duration()>& run);

std::string processor_name();

/// This process's memory.
double resident_mib();

/// Passes on warnings only.
Notify quietly(const Notify& notify);

/// Prints a result as JSON, or as its plain values followed by a table of these paths into its `rows`.
void print_result(const Json& result, bool json, const std::vector<std::string>& columns = {});

}  // namespace followspot
