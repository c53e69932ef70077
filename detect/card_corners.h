#pragma once

#include <functional>
#include <optional>
#include <string>

#include "world/observation.h"

namespace followspot {

/// The class whose four keypoints are corners. A model that has it gives keypoints for its other classes too.
inline constexpr std::string_view card_class = "card";

/// How much of our own light, from 0 to 1, falls on a card at a pixel of the image.
using OwnLight = std::function<double(Vec2)>;

/// What is known of a card that is being followed and lit.
struct KnownCard {
    std::optional<Quad> expected;
    OwnLight own_light;
};

/// For a detection of that class with four keypoints: where the straight edges near its corners meet, in the full
/// image, since a network sees it too small for that. The card must be lighter than what is behind it. Nothing if four
/// such edges are not found, or for any other detection.
std::optional<Quad> outline_of(const Observation& observation, std::size_t index, const KnownCard& known = {});

Box bounds_of(const Quad& quad);

}  // namespace followspot
