#pragma once

#include "engine/setup.h"

namespace followspot {

/// Decides which calibration each output aims through: the stored one or one on trial, fitted to the camera's and the
/// output's present sizes.
class CalibrationSelector {
public:
    struct Sizes {
        std::vector<Size> cameras;  ///< Zero while one is not known.
        std::vector<Size> outputs;
        bool operator==(const Sizes&) const = default;
    };

    Calibrations stored, stored_cameras;
    std::optional<Calibration> preview;
    std::size_t previewed_output = 0;

    /// An output whose calibration does not fit goes without one.
    void fit(const Settings& settings, const Sizes& sizes);

    const Calibrations& in_use() const { return in_use_; }
    const Calibrations& cameras_in_use() const { return cameras_in_use_; }

    /// Why a calibration is not in use; empty if all are.
    const std::string& problem() const { return problem_; }
    const std::string& camera_problem() const { return camera_problem_; }

    /// Throws if one of these, made for other sizes, would replace one that is in use.
    void check_replacement(const Settings& settings, const Calibrations& others) const;

private:
    Sizes sizes_;
    Calibrations in_use_, cameras_in_use_;
    std::string problem_, camera_problem_;
};

}  // namespace followspot
