#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "detect/model/darknet.h"
#include "gpu/cuda_device.h"

namespace followspot {
namespace {

constexpr Duration cycle = 100ms;
constexpr Duration draw_time = 1ms;
constexpr double default_seconds = 1;

/// Plain convolutions that keep any GPU full, for when no model is named.
std::shared_ptr<const Model> filler_model() {
    std::string cfg = "[net]\nwidth=320\nheight=320\n";
    for (int layer = 0; layer < 12; ++layer) cfg += "[conv]\nfilters=128\nsize=3\npad=1\nactivation=leaky\n";
    DarknetNetwork network(cfg + "[conv]\nfilters=6\nstride=16\nactivation=linear\n[yolo]\nclasses=1\nanchors=8,8\n",
                           0);
    const std::string weights = network.seeded_weights();
    return std::make_shared<const Model>(std::move(network).with_weights(weights));
}

Summary draw_unpaced(Painter& painter, Duration length) {
    const RenderInput empty;
    Histogram frames;
    const TimePoint end = Clock::now() + length;
    for (TimePoint start = Clock::now(); start < end;) {
        painter.draw(empty, start);
        finish_gl(start + draw_time);
        const TimePoint now = Clock::now();
        frames.add(now - std::exchange(start, now));
    }
    return frames.summary();
}

}  // namespace

void bench_duty(const Settings& settings, const BenchOptions& options, const Notify& /*notify*/) {
    const std::unique_ptr<GlSystem> gl = make_headless_gl();
    const std::unique_ptr<CudaDetector> detector = make_cuda_detector(
        settings.model == built_in_name ? filler_model() : bench_model_of(settings), cuda_options(settings));
    detector->stage(bench_frame(), {});
    const Size size = bench_output(settings, *gl).render.size;
    const float load = load_for(*gl, size, draw_time);
    const std::unique_ptr<GlContext> context = gl->make_hidden_context();
    const CurrentContext current(*context);
    LookLoader looks({size});
    Painter painter(size, looks);
    painter.set_load(load);

    Json result{{"gpu", detector->description()}, {"renderer", gl->renderer()}};
    double alone_fps = 0;
    for (int percent = 0; percent <= 100; percent += 10) {
        const Worker cuda("duty", Worker::Urgency::normal, [&](const Worker::Repeat& repeat) {
            use_cuda_device(settings.cuda_device);
            repeat([&] {
                const TimePoint start = Clock::now();
                while (Clock::now() < start + cycle * percent / 100) run_whole(*detector);
                std::this_thread::sleep_until(start + cycle);
            });
        });
        const Summary frames =
            draw_unpaced(painter, from_seconds(options.seconds > 0 ? options.seconds : default_seconds));
        if (percent == 0) alone_fps = fps(frames.mean_ms);
        result["rows"].push_back({{"duty_percent", percent},
                                  {"fps", rounded(fps(frames.mean_ms))},
                                  {"min_fps", rounded(fps(frames.max_ms))},
                                  {"estimate_fps", rounded(alone_fps * (100 - percent) / 100)}});
    }
    print_result(result, options.json, {"duty_percent", "fps", "min_fps", "estimate_fps"});
}

}  // namespace followspot
