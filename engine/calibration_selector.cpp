#include "engine/calibration_selector.h"

namespace followspot {

void CalibrationSelector::fit(const Settings& settings, const Sizes& sizes) {
    sizes_ = sizes;
    in_use_.assign(stored.size(), std::nullopt);
    problem_.clear();
    for (std::size_t output = 0; output < stored.size(); ++output) {
        const std::optional<Calibration>& chosen = output == 0 && preview ? preview : stored[output];
        try {
            if (chosen)
                in_use_[output] = fitted_calibration(*chosen, settings, output, sizes.camera, sizes.outputs[output]);
        } catch (const Error& error) {
            problem_ = error.what();
        }
    }
}

void CalibrationSelector::check_replacement(const Settings& settings, const Calibrations& others) const {
    for (std::size_t output = 0; output < in_use_.size(); ++output) {
        // A file with lenses alone is a step of calibrating anew.
        if (const std::optional<Calibration>& other = others[output]; in_use_[output] && other && other->maps())
            fitted_calibration(*other, settings, output, sizes_.camera, sizes_.outputs[output]);
    }
}

}  // namespace followspot
