#pragma once

#include <span>

#include "world/frame.h"
#include "world/pattern.h"

namespace followspot {

/// One point as both lenses see it, in pixels from their images' corners.
struct Match {
    Vec2 camera, projector;
};

struct Matches {
    Size camera, projector;
    std::vector<Match> points;
};

/// In OpenCV's order: the columns' bits and then the rows', the coarsest first, each followed by its inverse.
/// OpenCV's white and black, which come last, are left out.
std::vector<Pattern> gray_codes(Size projector);

/// A tightly packed mono copy.
Frame grey_copy(const Frame& frame);

/// Reads grey captures of `gray_codes`, all of one size, to a fraction of a pixel. Bits that are blurred away are done
/// without. Throws a Refusal if nothing can be read, or if the codes are those of a larger projector.
Matches decode(std::span<const Frame> captures, Size projector);

/// For captures that were made elsewhere, with their white and black. Throws a Refusal if the columns' bits do not end
/// where those of this projector do.
void check_order(std::span<const Frame> captures, Size projector);

}  // namespace followspot
