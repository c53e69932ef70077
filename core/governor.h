#pragma once

#include <span>
#include <vector>

#include "core/gap.h"

namespace followspot {

/// What a network's slices took on the GPU when it was loaded.
struct SliceCosts {
    std::vector<Duration> slices;
    Duration whole{};  ///< All of them as one launch, which is quicker than their sum.
};

/// Decides how much inference may start now without delaying the next draw, and keeps re-measuring the slices.
/// Inference thread only. Never blocks, and reads no clock. A default `Gap` means no forecast: work runs free.
class Governor {
public:
    explicit Governor(SliceCosts costs);

    /// How many slices, from `first` on, to launch now on an idle GPU. May be none.
    std::size_t slices_to_launch(std::size_t first, const Gap& gap, TimePoint now);

    /// Whether other GPU work, of this length, may start now.
    bool may_start(Duration cost, const Gap& gap, TimePoint now);

    /// When to ask again after a refusal.
    static TimePoint next_chance(const Gap& gap, TimePoint now);

    /// Takes the GPU times of a finished launch: one a slice, or a single one if it was the whole network.
    void observe(std::size_t first, std::size_t count, std::span<const Duration> times);

    /// The expected GPU time of a launch.
    Duration cost(std::size_t first, std::size_t count) const;

    std::size_t slice_count() const { return costs_.slices.size(); }

    /// How often work was too long for any gap, and so ran at the start of one.
    std::size_t oversized_count() const { return oversized_count_; }

    /// The expected time from starting a frame to its result, given the gaps seen of late.
    Duration expected_latency(const Gap& gap, TimePoint now);

private:
    Duration room(const Gap& gap, TimePoint now);

    SliceCosts costs_;
    double slowdown_ = 1;  ///< Shared by all slices, so that one launch reveals a change of clock for the rest.
    TimePoint seen_open_;
    TimePoint used_open_;     ///< Of the last gap in which work started.
    Duration widest_room_{};  ///< Of recent gaps.
    double free_share_ = 1;
    std::size_t oversized_count_ = 0;
};

}  // namespace followspot
