#pragma once

#include <stop_token>

#include "detect/cuda/cuda_detector.h"

namespace followspot {

enum class Backend { automatic, cuda, cpu };

/// A model made ready on the back ends that may run it.
struct Detectors {
    std::shared_ptr<const Model> model;
    Backend asked = Backend::automatic;
    std::unique_ptr<Detector> gpu;
    std::string gpu_note;  ///< What the GPU is, or why there is none.
    std::unique_ptr<Detector> cpu;
    Duration cpu_time{};  ///< For one frame, as measured; zero if it has not been.
    int cuda_device = 0;
};

/// `automatic` prepares and measures both. Throws if `cuda` was asked for and cannot be had. Once it is
/// cancelled, it returns soon with something of no use.
Detectors prepare_detectors(std::shared_ptr<const Model> model, Backend backend, const CudaOptions& options,
                            const std::stop_token& cancelled = {});

struct BackendChoice {
    bool gpu = false;
    std::string reason;
};

/// `gpu_latency` includes the waiting for gaps. The back end in use is kept unless the other is clearly quicker.
/// The CPU was timed with all its cores, which the cameras would have to share.
BackendChoice choose_backend(const Detectors& detectors, Duration gpu_latency, std::optional<bool> on_gpu_now,
                             std::size_t cameras = 1);

}  // namespace followspot
