#pragma once

#include "detect/cuda/cuda_detector.h"
#include "detect/cuda/device_network.h"
#include "gpu/cuda_device.h"

namespace followspot {

/// Only a network this short is bound by latency, and can be tried whole within a gap.
inline constexpr Duration short_network = 2ms;

/// Times graphs with events, each in a GPU turn of its own.
class GraphTimer {
public:
    GraphTimer(cudaStream_t stream, GpuTurn turn);

    /// The quickest of `runs`.
    Duration time(const GraphExec& graph, Duration expected, int runs) const;

private:
    cudaStream_t stream_;
    GpuTurn turn_;
    Event start_ = make_event(EventUse::timing);
    Event end_ = make_event(EventUse::timing);
};

struct TunedStep {
    ConvChoice choice;
    Duration time{};
};

/// The variants of the FP16 convolution that can run a layer on this card.
std::vector<ConvChoice> possible_choices(const LayerArgs& layer, const CudaDevice& device,
                                         const KernelFeatures& features);

std::string describe(ConvChoice choice);

/// Chooses each step's kernel by measurement or from the cache, and times it. Step 0 is left at its defaults.
std::vector<TunedStep> tune(const DeviceNetwork& network, const Queue& queue, const CudaDevice& device,
                            const KernelFeatures& features, const CudaOptions& options);

}  // namespace followspot
