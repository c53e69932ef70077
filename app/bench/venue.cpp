// Whole shows with 1, 2, 4 and 8 outputs: drawing alone, and then beside as many cameras.

#include <malloc.h>

#include <ctime>

#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "core/text.h"
#include "engine/live_show.h"

namespace followspot {
namespace {

/// The outputs lie side by side, and each overlaps the next by a fifth.
Show show_for(Settings settings, int count, bool with_cameras) {
    const double width = 1 / (0.8 * count + 0.2);
    settings.outputs.resize(count, settings.outputs.front());
    for (int index = 0; count > 1 && index < count; ++index)
        settings.outputs[index].area =
            text(fixed(0.8 * width * index, 4), ",0,", fixed(width * (0.8 * index + 1), 4), ",1");
    if (with_cameras) {
        settings.cameras.resize(count, settings.cameras.front());
    } else {
        settings.cameras.front().source =
            "gst:videotestsrc pattern=black ! video/x-raw,width=64,height=48,framerate=5/1";
        settings.model = no_observer;
    }
    return {settings};
}

Json measure(const Show& show, Duration length, const Notify& notify) {
    malloc_trim(0);
    LiveShow live(show, {{}, [](const Settings&) { return make_headless_gl(); }}, notify);
    Engine& engine = live.engine();
    const auto run_for = [&](Duration time) {
        for (const TimePoint end = Clock::now() + time; Clock::now() < end; std::this_thread::sleep_for(10ms))
            live.poll();
    };
    run_for(2s);
    for (std::size_t output = 0; output < engine.output_count(); ++output) engine.telemetry(output).take_period();
    const std::clock_t start = std::clock();
    run_for(length);
    const double cpu_s = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    const RunStatistics first = engine.telemetry().period();
    std::uint64_t frames = 0, missed = 0;
    double usual_draw_ms = 0, draw_ms = 0;
    for (std::size_t output = 0; output < engine.output_count(); ++output) {
        const RunStatistics run = engine.telemetry(output).take_period();
        frames += run.frames.count;
        missed += run.missed;
        usual_draw_ms = std::max(usual_draw_ms, run.draws.p50_ms);
        draw_ms = std::max(draw_ms, run.draws.p99_ms);
    }
    return {{"frames", frames},
            {"missed", missed},
            {"draw_p50_ms", rounded(usual_draw_ms)},
            {"draw_p99_ms", rounded(draw_ms)},
            {"inferences_per_s", rounded(first.inferences_per_second(), 1)},
            {"age_p50_ms", rounded(first.ages.p50_ms, 1)},
            {"cpu_cores", rounded(cpu_s / to_seconds(length), 2)},
            {"memory_mib", rounded(resident_mib(), 0)},
            {"renderer", live.gl().renderer()}};
}

/// How long several cameras' frames take on CUDA when they arrive together. No batch could beat one frame's time.
Json time_networks(const Settings& settings, int count) {
    const CudaOptions shared = cuda_options(settings);
    const auto model = bench_model_of(settings);
    std::vector<std::shared_ptr<Detector>> detectors;
    while (std::ssize(detectors) < count) {
        std::shared_ptr<Detector> detector = prepare_detectors(model, backend_of(settings), shared).gpu;
        if (!detector) return nullptr;
        detector->stage(bench_frame(), {});
        detectors.push_back(std::move(detector));
    }
    const auto in_turn = [&] {
        const TimePoint start = Clock::now();
        for (const auto& detector : detectors) run_whole(*detector);
        return Clock::now() - start;
    };
    const auto side_by_side = [&] {
        const TimePoint start = Clock::now();
        for (const auto& detector : detectors) detector->launch(0, detector->costs().slices.size());
        for (const auto& detector : detectors) {
            while (!detector->finished()) {
            }
        }
        return Clock::now() - start;
    };
    return {{"in_turn_ms", median_ms(in_turn)}, {"side_by_side_ms", median_ms(side_by_side)}};
}

}  // namespace

void bench_venue(const Settings& settings, const BenchOptions& options, const Notify& notify) {
    const Duration length = options.seconds > 0 ? from_seconds(options.seconds) : 10s;
    Json result{{"cpu", processor_name()}, {"clock", "software"}};
    for (const int count : options.counts) {
        Json row{{"count", count},
                 {"alone", measure(show_for(settings, count, false), length, quietly(notify))},
                 {"with_cameras", measure(show_for(settings, count, true), length, quietly(notify))},
                 {"networks", time_networks(settings, count)}};
        result["renderer"] = row["alone"]["renderer"];
        for (const char* kind : {"alone", "with_cameras"}) row[kind].erase("renderer");
        result["rows"].push_back(std::move(row));
    }
    print_result(result, options.json,
                 {"count", "alone/missed", "with_cameras/missed", "with_cameras/frames", "with_cameras/draw_p99_ms",
                  "with_cameras/age_p50_ms", "with_cameras/cpu_cores", "with_cameras/memory_mib"});
}

}  // namespace followspot
