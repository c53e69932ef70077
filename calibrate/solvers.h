#pragma once

// Calibrations from camera-projector matches. Call them on any thread. All but `solve_by_hand` can take a few seconds.

#include "calibrate/gray_code.h"
#include "calibrate/result.h"

namespace followspot {

/// Rescales a calibration to other resolutions. Throws if an aspect ratio has changed, since the image may then be
/// cropped, which no rescaling gets right. A size of zero leaves that lens unchanged.
Calibration rescale_calibration(Calibration calibration, Size camera, Size output);

/// The dominant plane becomes the floor. The intrinsics and poses of `previous` are kept if they still fit.
CalibrationResult solve_floor(const Matches& matches, const std::optional<Calibration>& previous = {});

struct RaisedBoard {
    double height_m = 0.3;       ///< The board is plain and level, and fills much of the projection.
    double camera_height_m = 0;  ///< Above the floor. Zero uses a default, accurate up to the board's height.
};

/// Adds parallax to a floor calibration, so that objects above the floor can be lit.
CalibrationResult solve_raised(const Matches& matches, const Calibration& floor, const RaisedBoard& board);

/// The defaults are those of docs/chessboard.pdf.
struct Chessboard {
    Size corners{9, 7};  ///< Inner corners.
    double square_m = 0.022;
};

/// One pose of the chessboard.
struct BoardView {
    std::vector<Vec2> object_points;  ///< Of `corners`, in metres on the board.
    std::vector<Match> corners;       ///< Only those that the projector lit.
    Matches scene;                    ///< The matches of the whole image.
};

inline constexpr std::size_t min_board_views = 3, max_board_views = 30;

/// `white` is a grey capture under the projector's white. Throws a Refusal if the board is not found, or not lit.
BoardView find_board(const Frame& white, const Matches& matches, const Chessboard& board);

/// Stereo calibration: both sets of intrinsics and the relative pose.
/// The dominant plane of the first view becomes the floor.
CalibrationResult solve_lenses(std::span<const BoardView> views, const std::optional<Calibration>& previous = {});

/// From 4 to 9 crosses: the corners first. Set `highlighted` to the one that is being matched.
Pattern cross_pattern(Size output, int count);

/// The centre of a cross, in a Match's projector coordinates.
Vec2 cross_centre(const Pattern& crosses, int index);

/// From four or more matches. To nudge one corner, move its match and solve again. Four matches fit a homography
/// exactly, so their error is zero.
CalibrationResult solve_by_hand(const Matches& matches, const std::optional<Calibration>& previous = {});

}  // namespace followspot
