#pragma once

#include <string>

#include "world/appearance.h"
#include "world/detection.h"
#include "world/frame.h"

namespace followspot {

struct Mask;

/// For each camera.
inline constexpr std::size_t max_observers = 4;

/// Each camera has a range of numbers, so that a change to one renumbers no observer of another.
constexpr std::size_t observer_number(std::size_t camera, std::size_t place) {
    return camera * max_observers + place;
}

/// By class number. Never null, and never changed: other names come under another pointer.
using ClassNames = std::shared_ptr<const std::vector<std::string>>;

inline ClassNames make_class_names(std::vector<std::string> names = {}) {
    return std::make_shared<const std::vector<std::string>>(std::move(names));
}

/// An OpenGL buffer that holds an observation's DetectionBlock, masks and all, for the shaders.
struct DetectionSlot {
    unsigned buffer = 0;         ///< Zero for none.
    std::uint32_t sequence = 0;  ///< Counts fillings from 1.
};

/// The buffer is not written again while this is held.
using SlotLease = std::shared_ptr<const DetectionSlot>;

/// Of a taught prop or a tag. Its class and its tag say which one it is, so its track needs no matching by motion.
struct PropSighting {
    int tag = -1;                 ///< The number of a tag that stands alone.
    std::optional<Quad> corners;  ///< Of a flat one, clockwise from its own top left. Some may lie outside the image.
    Vec2 size_m;                  ///< Width and height; zero if they are not known.
};

/// What one observer found at one moment, in the pixels of `frame`.
struct Observation {
    Frame frame;  ///< Its exposure is the observation's.
    ClassNames class_names = make_class_names();
    std::vector<Detection> detections;  ///< One with no score is passed over.
    std::size_t keypoint_count = 0;     ///< For each detection.
    std::vector<Keypoint> keypoints;
    std::vector<std::optional<Quad>> outlines;  ///< Empty, or for each detection its corners if they were refined.
    bool may_be_own_light = false;              ///< The observer can take the projector's light for an object.
    bool has_masks = false;                     ///< They are in the slot.
    bool overflow = false;                      ///< There were too many candidates, and the best-scoring were kept.
    SlotLease slot;
    /// Copies for tracking, of the first few detections' masks.
    std::vector<std::shared_ptr<const Mask>> masks;
    std::vector<PropSighting> props;  ///< Empty, or one for each detection.

    std::size_t camera = 0;
    std::size_t observer = 0;             ///< Its `observer_number`. The shaders read the slots of number 0.
    std::vector<Appearance> appearances;  ///< Empty, or one for each detection. Tracking fills them in.

    /// When the observer took the frame, had it ready for its network, had the result, and gave it to tracking.
    /// An observer need not set them.
    TimePoint taken, staged, inferred, delivered;

    std::span<const Keypoint> keypoints_of(std::size_t detection) const {
        return std::span(keypoints).subspan(detection * keypoint_count, keypoint_count);
    }
};

/// All of a block but its masks.
inline Observation observation_of(const DetectionBlock& block, Frame frame, ClassNames class_names) {
    Observation observation{
        std::move(frame), std::move(class_names), {block.items, block.items + block.count}, block.keypoint_count};
    observation.has_masks = block.has_masks != 0;
    observation.overflow = block.overflow != 0;
    for (const auto& points : std::span(block.keypoints, block.count))
        observation.keypoints.insert(observation.keypoints.end(), points, points + block.keypoint_count);
    return observation;
}

}  // namespace followspot
