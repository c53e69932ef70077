#pragma once

#include <span>

#include "world/frame.h"
#include "world/pattern.h"

namespace followspot {

/// A correspondence between a camera pixel and a projector pixel. The top left corner of each image is (0, 0).
struct Match {
    Vec2 camera, projector;
};

/// Correspondences, with the resolutions that they are for.
struct Matches {
    Size camera, projector;
    std::vector<Match> points;
};

/// In OpenCV's order: the columns' bits and then the rows', the coarsest first, each followed by its inverse.
/// OpenCV's white and black, which come last, are left out.
std::vector<Pattern> gray_codes(Size projector);

/// A tightly packed mono copy.
Frame to_grey(const Frame& frame);

/// Decodes grey captures of `gray_codes`, all of one size, with sub-pixel precision. Bits lost to blur are skipped.
/// Throws a Refusal if nothing can be decoded, or if the codes are those of a larger projector.
Matches decode_gray_codes(std::span<const Frame> captures, Size projector);

/// For captures from another program, which end with white and black. Throws a Refusal if the row patterns do not
/// start at the index that this projector's width implies.
void check_capture_order(std::span<const Frame> captures, Size projector);

}  // namespace followspot
