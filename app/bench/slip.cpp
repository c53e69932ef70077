#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "sim/closed_loop.h"

namespace followspot {
namespace {

constexpr Duration settling = 1s;
constexpr double default_seconds = 4;

Json slip_row(const Settings& settings, Duration length) {
    ClosedLoop loop(settings, stage_options(settings));
    std::vector<double> slips_mm;
    int dark = 0;
    while (loop.elapsed() < settling + length) {
        const Frame picture = loop.step();
        if (loop.elapsed() < settling) continue;
        const std::optional<Vec3> slip = loop.slip(picture);
        if (slip) slips_mm.push_back(1000 * slip->length());
        dark += slip ? 0 : 1;
    }
    if (slips_mm.empty()) fail(settings.scene, ": nothing was lit");
    std::ranges::sort(slips_mm);
    return {{"scene", std::filesystem::path(settings.scene).stem().string()},
            {"prediction", settings.predict},
            {"mean_mm", rounded(summarise_samples(slips_mm).mean_ms, 2)},
            {"p95_mm", rounded(slips_mm[slips_mm.size() * 95 / 100], 2)},
            {"dark_frames", dark}};
}

}  // namespace

void bench_slip(const Settings& settings, const BenchOptions& options, const Notify& /*notify*/) {
    Json result{{"clock", "stepped: the stage is simulated, and no figure depends on this machine's speed"},
                {"camera_hz", stage_options(settings).camera_hz},
                {"exposure_to_photon_ms", settings.sim_delay_ms + settings.outputs[0].light_delay_ms}};
    Settings trial = settings;
    for (const std::string& scene : options.scenes) {
        for (const bool predict : {true, false}) {
            trial.scene = scene;
            trial.predict = predict;
            result["rows"].push_back(
                slip_row(trial, from_seconds(options.seconds > 0 ? options.seconds : default_seconds)));
        }
    }
    print_result(result, options.json, {"scene", "prediction", "mean_mm", "p95_mm", "dark_frames"});
}

}  // namespace followspot
