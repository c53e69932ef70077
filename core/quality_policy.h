#pragma once

#include <array>

#include "core/time.h"

namespace followspot {

/// What is given up for fresh detections, each as a share of the full resolution along one side.
struct Quality {
    double detail = 1;   ///< Of the costly layers.
    double network = 1;  ///< Of the network's input.

    bool operator==(const Quality&) const = default;
};

/// How the GPU was used since the last change of quality, or over the last moment.
struct GpuLoad {
    Duration period{};
    Duration draw{};     ///< The median.
    Duration network{};  ///< For one image, without its waits. Zero if none runs on this GPU.
    bool network_can_shrink = false;
};

/// Lowers the quality at once while drawing crowds out the network or fills its period, and raises it again when that
/// has looked safe for a while. Reads no clock.
class QualityPolicy {
public:
    /// Call it a few times a second. True if the quality has changed.
    bool update(const GpuLoad& load, TimePoint now);

    Quality quality() const { return levels[level_]; }

private:
    static constexpr std::array<Quality, 6> levels{{{1, 1}, {0.7, 1}, {0.5, 1}, {0.35, 1}, {0.35, 0.8}, {0.35, 0.6}}};

    GpuLoad load_one_level_up(const GpuLoad& load) const;

    std::size_t level_ = 0;
    /// For each level, how many times as long a draw took just before it was entered from above.
    std::array<double, levels.size()> gains_{};
    Duration draw_before_{};  ///< Until the first load at a lower level has come in.
    int crowded_ = 0;         ///< Loads in a row.
    TimePoint cramped_at_;    ///< When the level above last looked too costly.
    TimePoint raised_at_;
    Duration patience_{};
};

}  // namespace followspot
