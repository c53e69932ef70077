#pragma once

// To fit a calibration to other resolutions, see `rescale_calibration` in calibrate/solvers.h.

#include <filesystem>

#include "world/calibration.h"

namespace followspot {

inline constexpr int calibration_format = 1;

/// Throws one line with the file, the line and the key. The result may hold only lenses: see `Calibration::maps`.
Calibration read_calibration(const std::filesystem::path& file);
Calibration parse_calibration(std::string_view content);

/// With the comments and the order of `old_text`.
std::string calibration_text(const Calibration& calibration, std::string_view old_text = {});

/// Throws if there is a file that a calibration must not replace: one from a newer format, or another kind of TOML.
void check_replaceable(const std::filesystem::path& file);

/// Atomic, with a backup. Throws, naming the file and the cause.
void save_calibration(const std::filesystem::path& file, const Calibration& calibration);

}  // namespace followspot
