#pragma once

#include <optional>
#include <string>

#include "core/frame.h"
#include "core/track.h"

namespace followspot {

/// Moves a card's corners to where the straight edges near them meet, in the full image: a network sees it too small
/// for that. The card must be lighter than what is behind it. Nothing if four such edges are not found.
std::optional<Quad> refine_corners(const Frame& frame, const Quad& rough);

/// The refined corners of a detection of the class `card` that has four keypoints; nothing for any other.
std::optional<Quad> outline_of(const DetectionBlock& block, std::size_t index, const std::string& class_name,
                               const Frame& frame);

Box bounds_of(const Quad& quad);

}  // namespace followspot
