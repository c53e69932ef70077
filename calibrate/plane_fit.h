#pragma once

#include "calibrate/fitting.h"

namespace followspot {

/// Matches, split by blocks of the image into a training set and a held-out set. Throws a Refusal if they are too few.
struct MatchSplit {
    explicit MatchSplit(const Matches& matches);

    Size camera, projector;
    std::vector<Match> training, held_out;
    double tolerance_px = 0;  ///< The inlier threshold, in projector pixels.
};

/// A stand-in for a lens that has not been calibrated, looking straight down at the floor.
PinholeModel default_intrinsics(Size size);

/// A homography with lens distortion, initialised by RANSAC; a tolerance of zero uses all matches. The last five
/// parameters are k1, k2, p1, p2 and k3: the camera's, or the projector's if the camera's intrinsics are `measured`.
/// Throws a Refusal if no homography fits.
CalibrationModel homography_model(std::span<const Match> matches, const PinholeModel& camera, bool measured,
                                  Size projector, double tolerance_px);

/// The same through an unknown fisheye, starting from the focal length that fits best. Nothing if that is no wide one.
/// The last eight parameters are the focal length, the centre, the pixels' aspect, k1 to k3, and the projector's k1.
std::optional<CalibrationModel> fisheye_model(std::span<const Match> matches, Size camera, Size projector,
                                              double tolerance_px);

/// Whether a fitted fisheye really is one. Its model can also pass for an ordinary lens.
bool is_wide(const PinholeModel& fisheye);

/// The plane with the most inliers, for a camera with unknown intrinsics, which becomes a fisheye if that fits clearly
/// better. Throws a Refusal if there is none.
Calibration fit_dominant_plane(const MatchSplit& split);

/// Throws a Refusal if the points are too nearly collinear to determine a homography.
void check_not_collinear(std::span<const Match> matches, Size camera, Size projector);

/// Fills in the result's error, inlier share, coverage and error map.
void evaluate_held_out(const Calibration& calibration, const MatchSplit& split, const Surface& surface,
                       CalibrationResult& result);

/// Such as "0.31 px over 85% of the projection".
std::string fit_summary(const CalibrationResult& result);

}  // namespace followspot
