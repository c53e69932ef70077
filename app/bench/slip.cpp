#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "sim/closed_loop.h"

namespace followspot {
namespace {

constexpr Duration settling = 1s;
constexpr double default_seconds = 4, self_aim_seconds = 60;

Json slip_row(const Settings& settings, Duration length, double bump_px) {
    StageOptions stage = stage_options(settings);
    stage.bump_px = Vec2{0.8, 0.6} * bump_px;
    ClosedLoop loop(settings, stage);
    std::vector<double> slips_mm;
    int dark = 0;
    double most_ms = 0, most_px = 0;
    while (loop.elapsed() < settling + length) {
        const Frame picture = loop.step();
        const AimCorrection correction = loop.self_aim().correction;
        most_ms = std::max(most_ms, to_ms(abs(correction.delay)));
        most_px = std::max(most_px, correction.shift_px.length());
        if (loop.elapsed() < settling) continue;
        const std::optional<double> slip_m = loop.mean_slip_m(picture);
        if (slip_m) slips_mm.push_back(1000 * *slip_m);
        dark += slip_m ? 0 : 1;
    }
    if (slips_mm.empty()) fail(settings.scene, ": nothing was lit");
    const std::vector<double> last_mm(slips_mm.begin() + std::ssize(slips_mm) * 3 / 4, slips_mm.end());
    std::ranges::sort(slips_mm);
    return {{"scene", std::filesystem::path(settings.scene).stem().string()},
            {"prediction", settings.predict},
            {"mean_mm", rounded(summarise_samples(slips_mm).mean_ms, 2)},
            {"p95_mm", rounded(slips_mm[slips_mm.size() * 95 / 100], 2)},
            {"dark_frames", dark},
            {"last_quarter_mm", rounded(summarise_samples(last_mm).mean_ms, 2)},
            {"delay_error_ms", rounded(to_ms(loop.delay_error()), 2)},
            {"aim_error_px", rounded(loop.aim_error_px(), 2)},
            {"largest_correction", {{"ms", rounded(most_ms, 2)}, {"px", rounded(most_px, 2)}}},
            {"self_aim", name_of(loop.self_aim().state)}};
}

}  // namespace

void bench_slip(const Settings& settings, const BenchOptions& options, const Notify& /*notify*/) {
    const OutputSettings& output = settings.outputs.front();
    const StageOptions stage = stage_options(settings);
    Json result{{"clock", "stepped: the stage is simulated, and no figure depends on this machine's speed"},
                {"camera_hz", stage.camera_hz},
                {"exposure_to_photon_ms", settings.sim_delay_ms + output.light_delay_ms},
                {"readout_ms", rounded(to_ms(stage.exposure.readout))},
                {"stamp_jitter_ms", rounded(to_ms(stage.stamp_jitter))},
                {"trim_ms", output.trim_ms}};
    const double usual_seconds = output.self_aim ? self_aim_seconds : default_seconds;
    Settings trial = settings;
    for (const std::string& scene : options.scenes) {
        for (const bool predict : {true, false}) {
            // Without prediction the delay moves nothing.
            if (output.self_aim && !predict) continue;
            trial.scene = scene;
            trial.predict = predict;
            result["rows"].push_back(
                slip_row(trial, from_seconds(options.seconds > 0 ? options.seconds : usual_seconds), options.bump_px));
        }
    }
    if (output.self_aim) {
        print_result(result, options.json,
                     {"scene", "mean_mm", "last_quarter_mm", "delay_error_ms", "aim_error_px", "self_aim"});
    } else {
        print_result(result, options.json, {"scene", "prediction", "mean_mm", "p95_mm", "dark_frames"});
    }
}

}  // namespace followspot
