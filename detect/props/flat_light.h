#pragma once

#include <optional>

#include "detect/props/flat_warp.h"
#include "detect/props/prop_tracker.h"

namespace followspot::flat {

/// For each of the camera's channels, the projector's white over the room's own light. Zero for an infrared camera.
using LightGain = cv::Vec3d;

/// One frame with our own light taken out. In linear light the camera sees print x (1 + gain x picture), so the print
/// comes back by division. Neither the gain nor exactly where the picture fell is known: both are measured.
class UnlitFrame {
public:
    /// The light is mapped as it falls at `around`. Without a gain, the first `rectified` measures one.
    UnlitFrame(const Frame& frame, const ProjectedLight& light, const Homography& around,
               std::optional<LightGain> gain);

    const Frame& frame() const { return frame_; }

    /// Mono or RGB floats, as the room's light alone would show them.
    cv::Mat rectified(const Homography& place, const Grid& grid);

    /// How much of the last `rectified` was our light: the grey factor by which each pixel was divided. Empty for none.
    cv::Mat lighting() const;

    /// Measured in the last `rectified`, given the print that is inside its margin, if any. Nothing if the picture
    /// there is too plain to tell.
    std::optional<LightGain> measure_gain(const cv::Mat& print = {}) const;

private:
    void sample_picture(const Homography& to_frame);

    const Frame& frame_;
    const Frame& picture_;
    std::optional<Homography> to_picture_;
    std::optional<LightGain> gain_;
    bool is_registered_ = false;
    Grid grid_;
    cv::Mat seen_, shown_, factors_;
};

}  // namespace followspot::flat
