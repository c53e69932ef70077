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
    EngineSetup setup = basic_setup(settings, *gl);
    setup.source = bench_source();
    setup.detectors = load(settings, CudaOptions().turn);
    setup.render.load_rounds = load_for(*gl, setup.render.size, 1ms);
    Json result{{"gpu", setup.detectors->gpu ? setup.detectors->gpu_note : "none"},
                {"renderer", gl->renderer()},
                {"clock", "software"}};
    Engine engine(*gl, std::move(setup), quietly(notify));
    std::this_thread::sleep_for(1s);

    for (const std::string& model : options.other_models) {
        Settings wanted = settings;
        wanted.model = model;
        const RunStatistics before = engine.status().run;
        const TimePoint start = Clock::now();
        engine.change_model([&](const GpuTurn& turn) { return load(wanted, turn); });
        while (engine.status().loading_model) std::this_thread::sleep_for(20ms);
        const Duration taken = Clock::now() - start;
        std::this_thread::sleep_for(500ms);
        const EngineStatus after = engine.status();
        result["rows"].push_back({{"model", after.inference.model->name},
                                  {"load_s", rounded(to_seconds(taken))},
                                  {"frames", after.run.frames.count - before.frames.count},
                                  {"missed", after.run.missed - before.missed},
                                  {"inferences", after.run.inferences.count - before.inferences.count}});
    }
    print_result(result, options.json, {"model", "load_s", "frames", "missed", "inferences"});
}

}  // namespace followspot
