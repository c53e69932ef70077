#pragma once

#include <filesystem>
#include <functional>

#include "core/gpu_turns.h"
#include "core/shared_parts.h"
#include "detect/model/detector.h"
#include "detect/model/model.h"

namespace followspot {

enum class Precision { automatic, fp16, fp32 };

struct CudaOptions {
    int device = 0;
    Precision precision = Precision::automatic;  ///< FP16 where there are tensor cores.
    std::filesystem::path cache_folder;          ///< For the choice of kernels. Empty: nothing is kept.
    GpuTurn turn = [](Duration, const std::function<void()>& work) { work(); };
    /// Detectors with the same model and the same of these have one copy of the weights, and tune once.
    std::shared_ptr<SharedParts> shared = std::make_shared<SharedParts>();
};

struct KernelProfile {
    std::string description;
    Duration time{};  ///< When run back to back with itself.
};

/// The model on our own CUDA kernels, cut into CUDA graphs that the governor can launch one by one.
class CudaDetector : public Detector {
public:
    /// The GPU and the precision, in words.
    virtual std::string description() const = 0;

    /// In place of the lowest-priority one, for the benchmark. Only while nothing is running.
    virtual void use_default_stream(bool use) = 0;

    virtual std::vector<KernelProfile> profile() const = 0;

    /// Times one run of the layers and the scoring of their output, with no pre-processing and no suppression.
    virtual Duration time_network() = 0;

    /// Copies the whole last result, masks too, to the host. A show never does.
    virtual void download_result(DetectionBlock& to) = 0;
};

/// Makes the device the calling thread's, and tunes whatever the cache does not hold.
/// Throws with the reason if the build has no CUDA or the machine cannot run it.
std::unique_ptr<CudaDetector> make_cuda_detector(std::shared_ptr<const Model> model, const CudaOptions& options);

}  // namespace followspot
