#include <map>

#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "engine/stepped_tracking.h"
#include "gpu/cuda_device.h"

namespace followspot {
namespace {

/// The show's own observer and tracking, from a frame in ordinary host memory until its tracks are published.
void time_pipeline(Detectors detectors, const Notify& notify, Json& result) {
    const std::unique_ptr<GlSystem> gl = make_headless_gl();
    const std::unique_ptr<GlContext> context = gl->make_hidden_context();
    const CurrentContext current(*context);
    std::vector<std::unique_ptr<Observer>> observers;
    observers.push_back(observe_with(std::move(detectors)));
    SteppedTracking pipeline(std::move(observers), {}, std::make_shared<ProjectionHistory>(), quietly(notify));
    Frame frame = bench_frame();
    std::map<WorkRecord::Kind, Histogram> parts;
    result["pipeline_ms"] = median_ms([&] {
        frame.exposure = Clock::now();
        pipeline.observe(frame, Clock::now);
        TimePoint published;
        while (const std::optional<WorkRecord> record = pipeline.records().pop()) {
            parts[record->kind].add(record->length);
            if (record->kind == WorkRecord::Kind::tracking) published = record->start + record->length;
        }
        if (published == TimePoint()) fail("the model did not run");
        return published - frame.exposure;
    });
    const auto part_ms = [&](WorkRecord::Kind kind) { return rounded(parts[kind].summary().p50_ms); };
    result.update({{"staging_ms", part_ms(WorkRecord::Kind::upload)},
                   {"handover_ms", part_ms(WorkRecord::Kind::hand_over)},
                   {"tracking_ms", part_ms(WorkRecord::Kind::tracking)},
                   {"mapping_afterwards_ms", part_ms(WorkRecord::Kind::mapping)},
                   {"handover", pipeline.status().interop ? "interop" : "upload"}});
}

}  // namespace

void bench_model(const Settings& settings, const BenchOptions& options, const Notify& notify) {
    // The context is made first: neither its time nor its memory is the model's.
    Backend backend = backend_of(settings);
    std::size_t context_bytes = 0;
    try {
        if (backend != Backend::cpu) {
            use_cuda_device(settings.cuda_device);
            context_bytes = used_device_bytes();
            backend = Backend::cuda;
        }
    } catch (const Error& error) {
        if (backend == Backend::cuda) throw;
        notify(Severity::warning, text(error.what(), ", so this times the CPU"));
        backend = Backend::cpu;
    }
    const TimePoint start = Clock::now();
    Detectors detectors = prepare_detectors(bench_model_of(settings), backend, cuda_options(settings));
    const Model& model = *detectors.model;
    Json result{{"gpu", detectors.gpu ? detectors.gpu_note : "none"},
                {"cpu", processor_name()},
                {"model", model.name},
                {"input", text(model.input().width, "x", model.input().height)},
                {"load_s", rounded(to_seconds(Clock::now() - start))}};

    Detector& detector = detectors.gpu ? *detectors.gpu : *detectors.cpu;
    detector.stage(bench_frame(), {});
    if (auto* cuda = dynamic_cast<CudaDetector*>(&detector)) {
        const std::vector<KernelProfile> kernels = cuda->profile();
        result["network_ms"] = median_ms([&] { return cuda->time_network(); });
        result["frame_gpu_ms"] = median_ms([&] { return run_whole(*cuda); });
        result["kernels"] = kernels.size() + 1;
        result["gpu_memory_mb"] =
            rounded((static_cast<double>(used_device_bytes()) - static_cast<double>(context_bytes)) / 1e6, 1);
        for (const KernelProfile& kernel : options.layers ? kernels : std::vector<KernelProfile>())
            result["rows"].push_back({{"us", rounded(1000 * to_ms(kernel.time), 2)}, {"kernel", kernel.description}});
    } else {
        result["network_ms"] = median_ms([&] { return run_whole(detector); });
        result["kernels"] = 0;
    }
    time_pipeline(std::move(detectors), notify, result);
    print_result(result, options.json, {"us", "kernel"});
}

}  // namespace followspot
