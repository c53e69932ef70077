#pragma once

#include "engine/setup.h"

namespace followspot {

/// Decides which calibration each output aims through: the stored one or one on trial, fitted to the camera's and the
/// output's present sizes.
class CalibrationSelector {
public:
    struct Sizes {
        Size camera;  ///< Zero while it is not known.
        std::vector<Size> outputs;
        bool operator==(const Sizes&) const = default;
    };

    Calibrations stored;
    std::optional<Calibration> preview;  ///< For the first output.

    /// An output whose calibration does not fit goes without one.
    void fit(const Settings& settings, const Sizes& sizes);

    const Calibrations& in_use() const { return in_use_; }

    /// Why a calibration is not in use; empty if all are.
    const std::string& problem() const { return problem_; }

    /// Throws if one of these, made for other sizes, would replace one that is in use.
    void check_replacement(const Settings& settings, const Calibrations& others) const;

private:
    Sizes sizes_;
    Calibrations in_use_;
    std::string problem_;
};

}  // namespace followspot
