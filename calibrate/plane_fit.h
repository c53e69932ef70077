#pragma once

#include "calibrate/fitting.h"

namespace followspot {

/// Decoded points, split by blocks of the image into those to fit and those to try the result on.
struct Samples {
    explicit Samples(const Matches& matches);

    Size camera, projector;
    std::vector<Match> fitted, held_out;
    double tolerance_px = 0;  ///< A point lies in a plane if it is as near as this.
};

/// For a camera that has not been measured.
PinholeModel guessed_lens(Size size);

/// The homographies, with distortion, near the one that most of `matches` are within `tolerance_px` of; a tolerance of
/// zero takes them all. The last five unknowns are k1, k2, p1, p2 and k3: the camera's, or the projector's if the
/// camera is `measured`. Throws a Refusal if there is none.
CalibrationModel plane_family(std::span<const Match> matches, const PinholeModel& camera, bool measured, Size projector,
                              double tolerance_px);

/// The plane that most of the points lie in, seen through an unknown camera. Throws a Refusal if there is none.
Calibration dominant_plane(const Samples& samples);

/// Throws a Refusal if the points are too nearly in one line to fix a plane.
void check_spread(std::span<const Match> matches, Size camera, Size projector);

/// Fills in the verdict's figures and its map, from the points that were held out.
void assess(const Calibration& calibration, const Samples& samples, const Surface& surface, CalibrationResult& verdict);

/// Such as "0.31 px over 85% of the projection".
std::string figures_of(const CalibrationResult& verdict);

}  // namespace followspot
