#pragma once

// To fit a calibration to other resolutions, see `rescale_calibration` in calibrate/solvers.h.

#include <filesystem>
#include <vector>

#include "world/calibration.h"

namespace followspot {

inline constexpr int calibration_format = 1;

/// Throws one line with the file, the line and the key. The result may hold only lenses: see `Calibration::maps`.
Calibration read_calibration(const std::filesystem::path& file);
Calibration parse_calibration(std::string_view content);

/// In OpenCV's order: k1, k2, p1, p2, k3, k4, k5 and k6, or a fisheye's k1 to k4. Further ones are passed over.
std::vector<double> distortion_of(const PinholeModel& lens);
void set_distortion(PinholeModel& lens, const std::vector<double>& coefficients);

/// With the comments and the order of `old_text`.
std::string calibration_text(const Calibration& calibration, std::string_view old_text = {});

/// Throws if there is a file that a calibration must not replace: one from a newer format, or another kind of TOML.
void check_replaceable(const std::filesystem::path& file);

/// Atomic, with a backup. Throws, naming the file and the cause.
void save_calibration(const std::filesystem::path& file, const Calibration& calibration);

}  // namespace followspot
