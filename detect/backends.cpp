#include "detect/backends.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "detect/cpu/cpu_detector.h"

namespace followspot {
namespace {

Duration measure(Detector& detector, const std::stop_token& cancelled) {
    // The first run also builds the network, so it is the result only when another would hold up the start.
    constexpr Duration patience = 400ms;
    constexpr int most_runs = 4;
    const Frame grey = make_frame({1280, 720}, 3, std::vector<std::uint8_t>(std::size_t{1280} * 720 * 3, 114));
    const TimePoint start = Clock::now();
    Duration best = Duration::max();
    for (int run = 0; run < most_runs && Clock::now() - start < patience && !cancelled.stop_requested(); ++run) {
        detect(detector, grey, {});
        best = std::min(best, detector.costs().whole);
    }
    return best;
}

}  // namespace

Detectors prepare_detectors(std::shared_ptr<const Model> model, Backend backend, const CudaOptions& options,
                            const std::stop_token& cancelled) {
    Detectors detectors{.model = std::move(model), .asked = backend, .cuda_device = options.device};
    if (backend != Backend::cpu) {
        try {
            std::unique_ptr<CudaDetector> gpu = make_cuda_detector(detectors.model, options);
            detectors.gpu_note = gpu->description();
            detectors.gpu = std::move(gpu);
        } catch (const Error& error) {
            if (backend == Backend::cuda) fail("--backend cuda: ", error.what());
            detectors.gpu_note = error.what();
        }
    }
    if (backend != Backend::cuda && !cancelled.stop_requested()) {
        detectors.cpu = make_cpu_detector(detectors.model);
        detectors.cpu_time = measure(*detectors.cpu, cancelled);
    }
    return detectors;
}

BackendChoice choose_backend(const Detectors& detectors, Duration gpu_latency, std::optional<bool> on_gpu_now,
                             std::size_t cameras) {
    if (detectors.asked == Backend::cpu) return {false, "the CPU was asked for"};
    if (!detectors.gpu) return {false, detectors.gpu_note};
    if (detectors.asked == Backend::cuda) return {true, detectors.gpu_note + ", as asked"};
    constexpr double clearly = 1.3;
    const double handicap = !on_gpu_now ? 1 : *on_gpu_now ? 1 / clearly : clearly;
    const Duration cpu_time = detectors.cpu_time * cameras;
    return {scaled(gpu_latency, handicap) <= cpu_time, text(detectors.gpu_note, " needs ", fixed(to_ms(gpu_latency), 1),
                                                            " ms a frame, the CPU ", fixed(to_ms(cpu_time), 1), " ms")};
}

}  // namespace followspot
