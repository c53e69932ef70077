#pragma once

#include <optional>

#include "detect/props/flat_warp.h"
#include "detect/props/prop_tracker.h"

namespace followspot::flat {

/// For each of the camera's channels, the projector's white over the room's own light. Zero for an infrared camera.
using LightGain = cv::Vec3d;

/// What earlier frames have shown of the light on a prop.
struct LightMemory {
    std::optional<LightGain> gain;
    std::optional<cv::Vec3f> colour;  ///< Of a blank board, in the room's light.
    bool is_doubted = false;          ///< The gain is used only if this frame cannot give one.
};

/// One frame with our own light taken out. In linear light the camera sees print x (1 + gain x picture), so the print
/// comes back by division. Neither the gain nor exactly where the picture fell is known: both are measured.
class UnlitFrame {
public:
    /// The light is mapped as it falls at `around`. The first `rectified` measures what is not remembered.
    UnlitFrame(const Frame& frame, const ProjectedLight& light, const Homography& around, const LightMemory& memory);

    const LightMemory& memory() const { return memory_; }
    const Frame& frame() const { return frame_; }

    /// Mono or RGB floats, as the room's light alone would show them.
    cv::Mat rectified(const Homography& place, const Grid& grid);

    /// Whether the last `rectified` is outlined by our picture's own edges, which could not be taken out.
    bool may_be_own_outline() const;

    /// Measured in the last `rectified`, given the print that is inside its margin, if any. Nothing if the picture
    /// there is too plain to tell.
    std::optional<LightGain> measure_gain(const cv::Mat& print = {}) const;

private:
    void sample_picture(const Homography& to_frame);
    std::optional<LightGain> gain_at_rim() const;

    const Frame& frame_;
    const Frame& picture_;
    std::optional<Homography> to_picture_;
    LightMemory memory_;
    std::optional<LightGain> gain_;
    bool is_registered_ = false;
    Grid grid_;
    cv::Mat seen_, shown_;
};

}  // namespace followspot::flat
