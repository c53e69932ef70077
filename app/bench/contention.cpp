#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "app/bench/load_process.h"
#include "engine/adaptive_quality.h"

namespace followspot {
namespace {

constexpr double default_seconds = 10;
constexpr Duration warm_up = 1s;  // The pacer and the governor find their feet.

Duration time_alone(Detector& detector) {
    detector.stage(bench_frame(), {});
    std::vector<double> times(11);
    std::ranges::generate(times, [&] { return to_ms(run_whole(detector)); });
    return from_ms(summarise_samples(times).p50_ms);
}

/// Lets one loaded network serve the engines of many rows.
class Borrowed final : public Detector {
public:
    explicit Borrowed(Detector& lent) : lent_(lent) {}
    ~Borrowed() override {
        while (launched_ && !lent_.finished()) {
        }
    }

    SliceCosts costs() const override { return lent_.costs(); }
    void stage(const Frame& frame, const DetectOptions& options) override { lent_.stage(frame, options); }
    bool can_stage() const override { return !launched_ || lent_.can_stage(); }
    void launch(std::size_t first, std::size_t count) override {
        lent_.launch(first, count);
        launched_ = true;
    }
    std::optional<std::span<const Duration>> finished() override { return lent_.finished(); }
    const DetectionBlock& result() const override { return lent_.result(); }
    const DetectionBlock* device_result() const override { return lent_.device_result(); }

private:
    Detector& lent_;
    bool launched_ = false;
};

}  // namespace

std::vector<std::string> contention_policies() {
    return {"alone", "default-stream", "low-priority", "governed", "adaptive", "other-process"};
}

void bench_contention(const Settings& settings, const BenchOptions& options, const Notify& notify) {
    const std::vector<std::string> policies = options.policies.empty() ? contention_policies() : options.policies;
    const std::unique_ptr<GlSystem> gl = make_headless_gl();
    const std::shared_ptr<const Model> model = bench_model_of(settings);
    const std::unique_ptr<CudaDetector> detector = make_cuda_detector(model, cuda_options(settings));
    Json result{{"gpu", detector->description()},
                {"renderer", gl->renderer()},
                {"clock", "software"},
                {"inference_alone_ms", rounded(to_ms(time_alone(*detector)))},
                {"slices", detector->costs().slices.size()}};

    std::optional<LoadProcess> other;
    if (std::ranges::count(policies, "other-process") > 0) {
        other.emplace(settings);
        other->start();  // Its loading must be over before anything is measured.
        other->stop();
    }
    for (const double draw_ms : options.draw_ms) {
        OutputSetup output = bench_output(settings, *gl);
        output.render.load_rounds = load_for(*gl, output.render.size, from_ms(draw_ms));
        for (const std::string& policy : policies) {
            EngineOptions how = engine_options(settings, Calibrations(1));
            how.governed = policy == "governed" || policy == "adaptive";
            std::unique_ptr<Observer> observer;
            if (policy == "other-process") {
                other->start();
            } else if (policy != "alone") {
                detector->use_default_stream(policy == "default-stream");
                observer = observe_with({.model = model,
                                         .asked = Backend::cuda,
                                         .gpu = std::make_unique<Borrowed>(*detector),
                                         .cuda_device = settings.cuda_device});
            }
            const Duration length = from_seconds(options.seconds > 0 ? options.seconds : default_seconds);
            BenchEngine engine(*gl, how, output, std::move(observer), {.warm_up = warm_up, .length = length}, notify);
            AdaptiveQuality adaptive;
            for (; engine.is_running(); std::this_thread::sleep_for(20ms)) {
                if (adaptive.step(engine, policy == "adaptive", Clock::now()))
                    engine.output().change_state([&](RenderState& state) { state.detail = adaptive.quality().detail; });
            }
            engine.close_outputs();

            Json row{{"policy", policy}, {"load_ms", draw_ms}};
            row.update(run_json(engine.status().run));
            if (policy == "adaptive") row["scale"] = adaptive.quality().detail;
            if (policy == "other-process") row["inference"] = other->stop();
            result["rows"].push_back(row);
        }
    }
    print_result(result, options.json,
                 {"policy", "load_ms", "frames/avg_fps", "frames/min_fps", "frames/missed", "draw_ms/p50",
                  "draw_ms/p99", "draw_ms/max", "lead_ms", "inference/per_second", "age_ms/p50"});
}

}  // namespace followspot
