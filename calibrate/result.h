#pragma once

#include <vector>

#include "core/error.h"
#include "world/calibration.h"

namespace followspot {

/// One place in the camera's image at which a calibration was tried.
struct Patch {
    Box area;  ///< In the sensor's image, from (0, 0) to (1, 1).
    double error_px = 0;
    bool fits = false;  ///< Otherwise something else is there, or the light misses.
};

/// What a procedure says. Errors are in projector pixels.
struct CalibrationResult {
    bool accepted = false;
    std::optional<Calibration> calibration;  ///< To use and save; only if it was accepted.
    std::string summary;                     ///< One line: the result, or why it was refused and what to change.
    std::vector<std::string> advice;
    double error_px = 0;       ///< RMS over the points that lie in the plane, of those left out of the fit.
    double inlier_share = 0;   ///< Of the decoded points, those that lie in the plane.
    double coverage = 0;       ///< The share of the projector's picture that was found in the plane.
    double stereo_rms_px = 0;  ///< Of a chessboard's corners, in both lenses.
    std::vector<Patch> map;    ///< There is no patch where nothing could be read.
};

/// The scene or the captures do not allow a result.
class Refusal : public Error {
public:
    using Error::Error;
};

template <typename... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
    throw Refusal(text(parts...));
}

/// `work` fills in a verdict, which is accepted unless it throws a Refusal.
CalibrationResult judged(const std::function<void(CalibrationResult&)>& work);

/// Such as "45%".
std::string percent(double share);

}  // namespace followspot
