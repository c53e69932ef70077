#pragma once

#include <string>

#include "core/shared_parts.h"
#include "detect/cuda/kernels.h"
#include "detect/cuda/plan.h"
#include "gpu/cuda_objects.h"

namespace followspot {

/// A graph's weights and arena on the GPU, and the means to launch each step of its plan but the first.
class DeviceNetwork {
public:
    /// The graph must outlive the network. Call `clear` before the first launch.
    DeviceNetwork(const Graph& graph, const std::vector<TensorId>& outputs, const Queue& queue, SharedParts& shared);

    /// The same for networks that share their weights.
    const std::string& key() const { return key_; }

    void clear(cudaStream_t stream) const;

    const Plan& plan() const { return plan_; }
    DeviceTensor tensor(TensorId id) const { return view(plan_.tensors[id]); }

    /// For the whole of the step's output.
    const LayerArgs& args(std::size_t step) const { return args_[step]; }

    /// Whether the step is a dense convolution, and so needs a ConvChoice in half precision.
    bool is_dense(std::size_t step) const;

    /// Says what the step computes. Steps with the same description take the same time.
    std::string describe(std::size_t step) const;

    void launch_step(const Queue& queue, std::size_t step, PixelRange pixels, ConvChoice choice) const;

    /// Waits for the stream. The values come channel by channel.
    std::vector<float> download(TensorId id, cudaStream_t stream) const;

private:
    struct Constants;

    DeviceTensor view(const Region& region) const;
    std::shared_ptr<const Constants> upload_constants(cudaStream_t stream) const;

    const Graph& graph_;
    Plan plan_;
    std::size_t element_bytes_;
    DeviceMemory arena_;
    std::string key_;
    std::shared_ptr<const Constants> constants_;
    std::vector<LayerArgs> args_;
};

}  // namespace followspot
