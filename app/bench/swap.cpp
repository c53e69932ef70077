#include <future>
#include <utility>

#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"

namespace followspot {

void bench_swap(const Settings& settings, const BenchOptions& options, const Notify& notify) {
    const std::unique_ptr<GlSystem> gl = make_headless_gl();
    const auto load = [](const Settings& wanted, const GpuTurn& turn) {
        CudaOptions cuda = cuda_options(wanted);
        cuda.turn = turn;
        return prepare_detectors(bench_model_of(wanted), backend_of(wanted), cuda);
    };
    Detectors first = load(settings, CudaOptions().turn);
    OutputSetup output = bench_output(settings, *gl);
    output.render.load_rounds = load_for(*gl, output.render.size, 1ms);
    Json result{{"gpu", first.gpu ? first.gpu_note : "none"}, {"renderer", gl->renderer()}, {"clock", "software"}};
    std::shared_ptr<Observer> in_use = observe_with(std::move(first));
    BenchEngine engine(*gl, engine_options(settings, Calibrations(1)), output, in_use, {}, notify);
    std::this_thread::sleep_for(1s);

    for (const std::string& model : options.other_models) {
        Settings wanted = settings;
        wanted.model = model;
        const RunStatistics before = engine.status().run;
        const TimePoint start = Clock::now();
        const auto change = [&] {
            configure_thread("model loader", Worker::Urgency::background);
            const GpuTurn turn = std::bind_front(&GpuTurns::run_in_gap, &engine.turns());
            const std::shared_ptr<Observer> old = std::exchange(in_use, observe_with(load(wanted, turn)));
            engine.change_observer(in_use);
            while (old.use_count() > 1) std::this_thread::sleep_for(2ms);
        };
        try {
            std::async(std::launch::async, change).get();
        } catch (const Error& error) {
            notify(Severity::warning, error.what());
        }
        const Duration taken = Clock::now() - start;
        std::this_thread::sleep_for(500ms);
        const EngineStatus after = engine.status();
        result["rows"].push_back({{"model", after.first_observer().name},
                                  {"load_s", rounded(to_seconds(taken))},
                                  {"frames", after.run.frames.count - before.frames.count},
                                  {"missed", after.run.missed - before.missed},
                                  {"inferences", after.run.inferences.count - before.inferences.count}});
    }
    print_result(result, options.json, {"model", "load_s", "frames", "missed", "inferences"});
}

}  // namespace followspot
