#pragma once

// From matched points to a verdict. Any thread; each takes up to a few seconds, but for those by hand.

#include "calibrate/gray_code.h"
#include "calibrate/result.h"

namespace followspot {

/// The calibration for other resolutions. Throws, in words for the operator, if an image's shape has changed: it may
/// then be a crop, which no rescaling gets right. A size of zero leaves that lens as it is.
Calibration fitted_to(Calibration calibration, Size camera, Size output);

/// The dominant plane becomes the floor. What `previous` knows of the lenses is kept where it still fits.
CalibrationResult solve_floor(const Matches& matches, const std::optional<Calibration>& previous = {});

struct RaisedBoard {
    double height_m = 0.3;       ///< Of a plain board that lies level, and fills a good part of the projection.
    double camera_height_m = 0;  ///< Above the floor. With zero it is guessed, which is good up to the board's height.
};

/// Adds to the calibration of a floor how the light must shift with height.
CalibrationResult solve_raised(const Matches& matches, const Calibration& floor, const RaisedBoard& board);

/// The defaults are those of docs/chessboard.pdf.
struct Chessboard {
    Size corners{9, 7};  ///< The inner ones.
    double square_m = 0.022;
};

struct BoardView {
    std::vector<Vec2> places;  ///< On the board, in metres, of the corners that the projector lit.
    std::vector<Match> corners;
    Matches scene;
};

inline constexpr std::size_t least_board_views = 3, most_board_views = 30;

/// `white` is a grey capture under the projector's white. Throws a Refusal if the board is not found, or not lit.
BoardView find_board(const Frame& white, const Matches& matches, const Chessboard& board);

/// Both lenses and their pose. The dominant plane of the first view becomes the floor.
CalibrationResult solve_lenses(std::span<const BoardView> views, const std::optional<Calibration>& previous = {});

/// From 4 to 9 crosses: the corners first. Set `highlighted` to the one that is being matched.
Pattern hand_crosses(Size output, int count);

/// The middle of a cross, as a match has it.
Vec2 cross_place(const Pattern& crosses, int index);

/// From four or more matches. To nudge one corner, move its match and solve again. Its error comes from the matches
/// beyond the fourth, so with four it is zero.
CalibrationResult solve_by_hand(const Matches& matches, const std::optional<Calibration>& previous = {});

/// Moves all the light by so many projector pixels.
Calibration nudged(Calibration calibration, Vec2 shift_px);

}  // namespace followspot
