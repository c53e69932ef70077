#pragma once

#include <vector>

#include "core/error.h"
#include "world/calibration.h"

namespace followspot {

/// One cell of the error map: a region of the camera's image in which a calibration was tested.
struct ErrorCell {
    Box area;  ///< In the sensor's image, from (0, 0) to (1, 1).
    double error_px = 0;
    bool fits =
        false;  ///< The error is within tolerance. If not, the cell is off the plane or the light is misaligned.
};

/// The outcome of a calibration procedure. Errors are reprojection errors, in projector pixels.
struct CalibrationResult {
    bool accepted = false;
    std::optional<Calibration> calibration;  ///< Set only if accepted.
    std::string summary;                     ///< One line: the result, or why it was refused and what to change.
    std::vector<std::string> advice;
    double error_px = 0;         ///< RMS over the held-out matches that are inliers.
    double inlier_share = 0;     ///< The fraction of the held-out matches that lie in the plane.
    double coverage = 0;         ///< The fraction of the projector's image that has inliers.
    double stereo_rms_px = 0;    ///< RMS over a chessboard's corners, in the camera and the projector.
    std::vector<ErrorCell> map;  ///< The error map. It has no cell where nothing was decoded.
};

/// The scene or the captures cannot give a calibration. The message tells the operator what to change.
class Refusal : public Error {
public:
    using Error::Error;
};

template <typename... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
    throw Refusal(text(parts...));
}

/// `procedure` fills in the result, which is accepted unless it throws a Refusal.
CalibrationResult catch_refusal(const std::function<void(CalibrationResult&)>& procedure);

/// Such as "45%".
std::string percent(double fraction);

}  // namespace followspot
