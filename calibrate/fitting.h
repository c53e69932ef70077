#pragma once

// What the solvers share.

#include "calibrate/gray_code.h"
#include "calibrate/result.h"

namespace followspot {

using Numbers = std::vector<double>;

/// Levenberg and Marquardt's method. Unknowns should be of about size one. Returns how far each could be off if the
/// residuals had a noise of one.
Numbers minimise(Numbers& unknowns, const std::function<Numbers(const Numbers&)>& residuals, int rounds);

/// A family of calibrations, and the member that fits best so far.
struct CalibrationModel {
    std::function<Calibration(const Numbers&)> member;
    Numbers stiffness;  ///< For each unknown: the RMS error in pixels that is as bad as a value of one.
    Numbers unknowns = Numbers(stiffness.size());

    Calibration best() const { return member(unknowns); }
    void fit(std::span<const Match> matches, int rounds, const Surface& surface = {});
};

double miss_px(const Calibration& calibration, const Match& match, const Surface& surface = {});
double rms_px(const Calibration& calibration, std::span<const Match> matches, const Surface& surface = {});
std::vector<Match> within(double tolerance_px, const Calibration& calibration, std::span<const Match> matches,
                          const Surface& surface = {});

/// At most `count`, from all over.
std::vector<Match> thinned(std::span<const Match> matches, std::size_t count);

/// The value that `share` of them are below. There must be some.
double quantile(Numbers values, double share);

/// The standard deviation of one side's points in the direction in which they are least spread, in pixels.
double thickness_px(std::span<const Match> matches, Vec2 Match::* side);

/// The three numbers from `first` on.
Vec3 three(const Numbers& numbers, std::size_t first);

/// About the axis `turn`, by its length in radians.
Vec3 turned(Vec3 vector, Vec3 turn);
PinholeModel turned(PinholeModel lens, Vec3 turn);

/// The same lenses on a stage whose floor is the points with `floor` . (point - camera) = 1. The camera is over the
/// origin and faces +y.
Calibration on_floor(Calibration calibration, Vec3 floor);

}  // namespace followspot
