#include "detect/cuda/tuner.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "detect/cuda/choices.h"
#include "detect/cuda/tuning_cache.h"

namespace followspot {
namespace {

constexpr int first_with_clusters = 90, largest_cluster = 8;
constexpr Duration unknown_cost = 500us;
// Launching a graph costs some microseconds, so a short kernel is repeated until that matters little.
constexpr Duration trial_length = 80us;
constexpr int most_repeats = 16;

// A layer that is repeated on its own finds its weights in L2, and never shares a multiprocessor with its real
// neighbours. So in a short network, the layers that count try their best few variants again in place.
constexpr double share_that_counts = 0.04;
constexpr std::size_t finalists_of_each_kind = 4;

/// Leaves out what cannot win, to keep the first load short.
bool is_promising(const LayerArgs& layer, ConvChoice choice, int multiprocessors) {
    const ConvTile& tile = conv_tiles()[choice.tile];
    const int blocks = tile.demand(layer, choice.split).blocks;
    if (tile.kind == ConvTile::Kind::direct) return true;
    if (tile.filters >= 2 * round_up(layer.out.channels, 16)) return false;
    if (tile.kind == ConvTile::Kind::patch || tile.kind == ConvTile::Kind::held) return blocks * 12 >= multiprocessors;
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

    /// The variants worth keeping, fastest first.
    std::vector<TunedStep> finalists(std::size_t step) const {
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
        const auto first = static_cast<std::size_t>(cached != choices.end() ? cached - choices.begin() : 0);
        const Duration usual =
            measure(step, sample.pixels, choices[first], measure(step, sample.pixels, choices[first], unknown_cost));
        std::vector<std::size_t> others;
        for (std::size_t index = 1; cached == choices.end() && index < choices.size(); ++index) {
            if (is_promising(sample, choices[index], device_.multiprocessors)) others.push_back(index);
        }
        const auto time_of = [&](std::size_t index) { return measure(step, sample.pixels, choices[index], usual); };

        std::vector<TunedStep> kept;
        std::map<ConvTile::Kind, std::size_t> counts;
        const std::vector<TimedVariant> ranked = ranked_variants({first, usual}, others, time_of);
        for (const auto& [index, time] : ranked) {
            if (time < 1.3 * ranked[0].time &&
                counts[conv_tiles()[choices[index].tile].kind]++ < finalists_of_each_kind)
                kept.push_back({choices[index], scaled(time, 1.0 * pixels / sample.pixels.end)});
        }
        return kept;
    }

    /// The time of all the steps, one after another.
    Duration measure_in_place(std::span<const TunedStep* const> steps, Duration expected) const {
        const GraphExec graph = capture(queue_.stream, [&] {
            for (std::size_t step = 1; step < steps.size(); ++step)
                network_.launch_step(queue_, step, network_.args(step).pixels, steps[step]->choice);
        });
        return timer_.time(graph, expected, 5);
    }

    TuningCache& cache() { return cache_; }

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
        const bool needs_hopper = tile.kind != ConvTile::Kind::warp && tile.kind != ConvTile::Kind::direct;
        if (needs_hopper && !features.warpgroup) continue;
        for (int split = 1; split <= std::min(most_split, largest_cluster); ++split) {
            const ConvDemand demand = tile.demand(layer, split);
            if (demand.blocks > 0 && demand.shared_bytes <= device.shared_memory_bytes)
                choices.push_back({index, split});
        }
    }
    if (choices.empty())
        fail("a layer with ", layer.in.channels,
             " input channels is too wide for this card in FP16; use --precision fp32");
    return choices;
}

std::string describe(ConvChoice choice) {
    const ConvTile& tile = conv_tiles()[choice.tile];
    constexpr std::array kinds{"mma ", "wgmma ", "patch ", "held ", "direct "};
    return text(kinds.at(static_cast<std::size_t>(tile.kind)), tile.pixels, "x", tile.filters, ", ", tile.threads,
                " threads, ", tile.stages, " stages, split ", choice.split);
}

std::vector<TunedStep> tune(const DeviceNetwork& network, const Queue& queue, const CudaDevice& device,
                            const KernelFeatures& features, const CudaOptions& options) {
    StepTuner tuner(network, queue, device, features, options);
    struct Layer {
        std::vector<TunedStep> finalists;  ///< The chosen one is first.
        int count = 0;
    };
    std::map<std::string, Layer> layers;
    const TunedStep input;
    std::vector steps{&input};
    Duration total{};
    for (std::size_t step = 1; step < network.plan().steps.size(); ++step) {
        Layer& layer = layers[network.describe(step)];
        if (layer.count++ == 0) layer.finalists = tuner.finalists(step);
        steps.push_back(layer.finalists.data());
        total += steps.back()->time;
    }
    // Neighbours must fit a multiprocessor together, so one layer's choice can change the best for another.
    constexpr int rounds = 2;
    for (int round = 0; round < rounds && total < short_network; ++round) {
        for (auto& [name, layer] : layers) {
            std::vector<TunedStep>& finalists = layer.finalists;
            if (finalists.size() == 1 || layer.count * finalists[0].time < share_that_counts * total) continue;
            Duration best = tuner.measure_in_place(steps, 2 * total);
            for (TunedStep& other : std::span(finalists).subspan(1)) {
                std::swap(finalists[0], other);
                const Duration time = tuner.measure_in_place(steps, 2 * total);
                if (time >= best) std::swap(finalists[0], other);
                best = std::min(best, time);
            }
        }
    }
    for (const auto& [name, layer] : layers) {
        if (queue.half) tuner.cache().put(name, describe(layer.finalists[0].choice));
    }
    tuner.cache().save();
    std::vector<TunedStep> chosen(steps.size());
    std::ranges::transform(steps, chosen.begin(), [](const TunedStep* step) { return *step; });
    return chosen;
}

}  // namespace followspot
