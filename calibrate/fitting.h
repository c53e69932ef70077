#pragma once

// What the solvers share: a model to fit, reprojection errors, and changes of pose.

#include "calibrate/gray_code.h"
#include "calibrate/least_squares.h"
#include "calibrate/result.h"

namespace followspot {

/// A calibration as a function of parameters, with their current estimate.
struct CalibrationModel {
    std::function<Calibration(const ParameterVector&)> evaluate;
    /// Regularises each parameter toward zero: a value of 1 costs as much as this RMS error in pixels.
    std::vector<double> prior_weights;
    ParameterVector parameters = ParameterVector(prior_weights.size());

    Calibration estimate() const { return evaluate(parameters); }

    /// Minimises the reprojection error of matches that lie on `surface`, starting from the current estimate.
    void fit(std::span<const Match> matches, int max_iterations, const Surface& surface = {});
};

/// In projector pixels, for matches that are taken to lie on `surface`.
double reprojection_error_px(const Calibration& calibration, const Match& match, const Surface& surface = {});
double rms_error_px(const Calibration& calibration, std::span<const Match> matches, const Surface& surface = {});
std::vector<Match> find_inliers(double tolerance_px, const Calibration& calibration, std::span<const Match> matches,
                                const Surface& surface = {});

/// A random sample of at most `count`, which is the same at every run.
std::vector<Match> subsample(std::span<const Match> matches, std::size_t count);

/// The value below which `fraction` of `values` lie. They must not be empty.
double quantile(std::vector<double> values, double fraction);

/// The standard deviation of the points in one `image` along their minor principal axis. Zero if they are collinear.
double minor_axis_px(std::span<const Match> matches, Vec2 Match::* image);

/// The three values from index `first` on.
Vec3 vec3_at(const std::vector<double>& values, std::size_t first);

/// `rotation` is a rotation vector: the axis, times the angle in radians. A lens turns about its own position.
Vec3 rotated(Vec3 vector, Vec3 rotation);
PinholeModel rotated(PinholeModel lens, Vec3 rotation);

/// Moves both lenses into the frame in which the floor is z = 0, and the camera is above the origin and faces +y.
/// In the old frame the floor is the points with `floor` . (point - camera) = 1.
Calibration to_floor_frame(Calibration calibration, Vec3 floor);

}  // namespace followspot
