#pragma once

#include "detect/props/flat_patches.h"

namespace followspot::flat {

/// Points on the straight edges of a blank board.
struct Outline {
    std::array<std::vector<Vec2>, 4>
        sides;                          ///< In the frame, clockwise from the top. Empty for one that was not found.
    std::array<bool, 4> is_overhung{};  ///< The board goes on beyond the line, as round the curve of an arm.
    double lighter_share = 0;           ///< Of the points, those at which the board is lighter than what is behind it.

    /// How much of a side was found.
    double share(std::size_t side) const;
    double mean_share() const { return (share(0) + share(1) + share(2) + share(3)) / 4; }
    int sides_over(double least_share) const;
};

/// `seen` is a frame of `frame_size`, rectified at `place`. An edge counts only if the board's colour is on its inner
/// side. It is looked for as far out as the grid's margin allows, and as far in.
Outline find_outline(const cv::Mat3f& seen, const Grid& grid, const cv::Vec3f& colour, const Homography& place,
                     Size frame_size);

/// The place near `expected` that fits three or four sides. What they leave open stays as it was expected.
std::optional<Homography> fit_outline(const Outline& outline, const Homography& expected);

/// Whether a colour could be the board's, allowing for uneven light across it.
bool is_like(const cv::Vec3f& seen, const cv::Vec3f& colour);

/// Four-sided patches of even brightness in a grey picture, with clockwise corners.
std::vector<Quad> plain_quads(const cv::Mat& grey);

}  // namespace followspot::flat
