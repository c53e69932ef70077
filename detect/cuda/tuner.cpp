#include "detect/cuda/tuner.h"

#include <algorithm>

#include "core/error.h"
#include "detect/cuda/choices.h"
#include "detect/cuda/tuning_cache.h"

namespace followspot {
namespace {

constexpr int first_with_clusters = 90;
constexpr Duration unknown_cost = 500us;
// Launching a graph costs some microseconds, so a short kernel is repeated until that matters little.
constexpr Duration trial_length = 80us;
constexpr int most_repeats = 16;

int block_count(const LayerArgs& layer, ConvChoice choice) {
    const ConvTile& tile = conv_tiles()[choice.tile];
    return divide_up(layer.pixels.end, tile.pixels) * divide_up(layer.out.channels, tile.filters) * choice.split;
}

/// Leaves out what cannot win, to keep the first load short.
bool is_promising(const LayerArgs& layer, ConvChoice choice, int multiprocessors) {
    const ConvTile& tile = conv_tiles()[choice.tile];
    const int blocks = block_count(layer, choice);
    if (tile.filters >= 2 * round_up(layer.out.channels, 16)) return false;
    if (choice.split > 1)
        return blocks <= 2 * multiprocessors && blocks * 4 >= multiprocessors &&
               ConvOrder(layer.size, layer.in.channels).steps() >= 3 * choice.split;
    const int area = tile.pixels * tile.filters;
    return (area >= 2048 || blocks <= 12 * multiprocessors) && (area <= 1024 || blocks * 6 >= multiprocessors);
}

std::string cache_owner(const CudaDevice& device, const KernelFeatures& features) {
    std::string owner = text(device.name, device.driver_version, features.architecture, features.warpgroup);
    for (int tile = 0; tile < std::ssize(conv_tiles()); ++tile) owner += describe({tile, 1});
    return owner;
}

class StepTuner {
public:
    StepTuner(const DeviceNetwork& network, const Queue& queue, const CudaDevice& device,
              const KernelFeatures& features, const CudaOptions& options)
        : network_(network),
          queue_(queue),
          device_(device),
          features_(features),
          timer_(queue.stream, options.turn),
          cache_(options.cache_folder, cache_owner(device, features)) {}

    TunedStep tune(std::size_t step) {
        // A large layer is tried on a part that still fills the GPU several times, so that no trial is long.
        constexpr int outputs_per_multiprocessor = 1 << 17;
        LayerArgs sample = network_.args(step);
        const int pixels = sample.pixels.end;
        sample.pixels.end = std::min(
            pixels,
            round_up(outputs_per_multiprocessor / round_up(sample.out.channels, 32) * device_.multiprocessors, 256));

        const bool has_variants = queue_.half && network_.is_dense(step);
        const std::vector<ConvChoice> choices =
            has_variants ? possible_choices(sample, device_, features_) : std::vector<ConvChoice>(1);
        const std::string name = network_.describe(step);
        const auto cached =
            std::ranges::find(choices, cache_.find(name), [](ConvChoice choice) { return describe(choice); });
        TunedStep best{cached != choices.end() ? *cached : choices[0]};
        best.time = measure(step, sample.pixels, best.choice, measure(step, sample.pixels, best.choice, unknown_cost));
        if (has_variants && cached == choices.end()) {
            std::vector<std::size_t> others;
            for (std::size_t index = 1; index < choices.size(); ++index) {
                if (is_promising(sample, choices[index], device_.multiprocessors)) others.push_back(index);
            }
            const TimedVariant fastest = fastest_variant({0, best.time}, others, [&](std::size_t index) {
                return measure(step, sample.pixels, choices[index], best.time);
            });
            best = {choices[fastest.index], fastest.time};
            cache_.put(name, describe(best.choice));
        }
        best.time = scaled(best.time, 1.0 * pixels / sample.pixels.end);
        return best;
    }

    void save() const { cache_.save(); }

private:
    Duration measure(std::size_t step, PixelRange pixels, ConvChoice choice, Duration expected) const {
        const long repeats = std::clamp<long>(trial_length / std::max<Duration>(expected, 1us), 1, most_repeats);
        const GraphExec graph = capture(queue_.stream, [&] {
            for (long i = 0; i < repeats; ++i) network_.launch_step(queue_, step, pixels, choice);
        });
        return timer_.time(graph, 2 * repeats * expected, 3) / repeats;
    }

    const DeviceNetwork& network_;
    Queue queue_;
    const CudaDevice& device_;
    KernelFeatures features_;
    GraphTimer timer_;
    TuningCache cache_;
};

}  // namespace

GraphTimer::GraphTimer(cudaStream_t stream, GpuTurn turn) : stream_(stream), turn_(std::move(turn)) {}

Duration GraphTimer::time(const GraphExec& graph, Duration expected, int runs) const {
    Duration best = Duration::max();
    for (int run = 0; run < runs; ++run) {
        turn_(expected, [&] {
            record(start_, stream_);
            launch_graph(graph, stream_);
            record(end_, stream_);
            synchronise(stream_);
        });
        best = std::min(best, elapsed(start_, end_));
    }
    return best;
}

std::vector<ConvChoice> possible_choices(const LayerArgs& layer, const CudaDevice& device,
                                         const KernelFeatures& features) {
    std::vector<ConvChoice> choices;
    const int steps = ConvOrder(layer.size, layer.in.channels).steps(),
              most_split = features.architecture >= first_with_clusters ? steps : 1;
    for (int index = 0; index < std::ssize(conv_tiles()); ++index) {
        const ConvTile& tile = conv_tiles()[index];
        if (tile.shared_bytes(steps) > device.shared_memory_bytes || (tile.warpgroup && !features.warpgroup)) continue;
        for (const int split : {1, 2, 3, 4, 5, 6, 8}) {
            if (split <= most_split) choices.push_back({index, split});
        }
    }
    if (choices.empty())
        fail("a layer with ", layer.in.channels,
             " input channels is too wide for this card in FP16; use --precision fp32");
    return choices;
}

std::string describe(ConvChoice choice) {
    const ConvTile& tile = conv_tiles()[choice.tile];
    return text(tile.warpgroup ? "wgmma " : "mma ", tile.pixels, "x", tile.filters, ", ", tile.threads, " threads, ",
                tile.stages, " stages, split ", choice.split);
}

std::vector<TunedStep> tune(const DeviceNetwork& network, const Queue& queue, const CudaDevice& device,
                            const KernelFeatures& features, const CudaOptions& options) {
    StepTuner tuner(network, queue, device, features, options);
    std::map<std::string, TunedStep> seen;
    std::vector<TunedStep> steps(1);
    for (std::size_t step = 1; step < network.plan().steps.size(); ++step) {
        const auto [entry, is_new] = seen.try_emplace(network.describe(step));
        if (is_new) entry->second = tuner.tune(step);
        steps.push_back(entry->second);
    }
    tuner.save();
    return steps;
}

}  // namespace followspot
