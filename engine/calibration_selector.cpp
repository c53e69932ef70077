#include "engine/calibration_selector.h"

namespace followspot {

void CalibrationSelector::fit(const Settings& settings, const Sizes& sizes) {
    sizes_ = sizes;
    in_use_.assign(stored.size(), std::nullopt);
    problem_.clear();
    camera_problem_.clear();
    for (std::size_t output = 0; output < stored.size(); ++output) {
        const std::optional<Calibration>& chosen = output == previewed_output && preview ? preview : stored[output];
        try {
            if (chosen)
                in_use_[output] =
                    fitted_calibration(*chosen, settings, output, sizes.cameras.front(), sizes.outputs[output]);
        } catch (const Error& error) {
            problem_ = error.what();
        }
    }
    cameras_in_use_.assign(stored_cameras.size(), std::nullopt);
    for (std::size_t camera = 1; camera < stored_cameras.size(); ++camera) {
        const std::optional<Calibration>& own = stored_cameras[camera];
        try {
            if (own)
                cameras_in_use_[camera] =
                    fitted_camera_calibration(*own, settings.cameras[camera], sizes.cameras[camera]);
        } catch (const Error& error) {
            camera_problem_ = error.what();
        }
    }
}

void CalibrationSelector::check_replacement(const Settings& settings, const Calibrations& others) const {
    for (std::size_t output = 0; output < std::min(in_use_.size(), others.size()); ++output) {
        // A file with lenses alone is a step of calibrating anew.
        if (const std::optional<Calibration>& other = others[output]; in_use_[output] && other && other->maps())
            fitted_calibration(*other, settings, output, sizes_.cameras.front(), sizes_.outputs[output]);
    }
}

}  // namespace followspot
