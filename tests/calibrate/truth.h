#pragma once

#include "sim/sim_rig.h"

namespace followspot::test {

/// RMS in projector pixels, over all that both lenses see at this height.
inline double error_from_truth(const Calibration& found, const Calibration& truth, double height_m = 0) {
    const Surface surface{.offset_m = height_m};
    const Box output = box_around(Vec2{truth.projector.size.width / 2.0, truth.projector.size.height / 2.0},
                                  {1.0 * truth.projector.size.width, 1.0 * truth.projector.size.height});
    double squares = 0, count = 0;
    for (int y = 0; y < truth.camera.size.height; y += 8) {
        for (int x = 0; x < truth.camera.size.width; x += 8) {
            const Vec2 pixel{x + 0.5, y + 0.5}, wanted = truth.map(pixel, surface);
            if (!output.contains(wanted)) continue;
            squares += std::pow((found.map(pixel, surface) - wanted).length(), 2);
            ++count;
        }
    }
    return std::sqrt(squares / count);
}

/// An empty floor under the table's rig, with half its pixels each way and a slow mono camera, which is quick to run.
inline StageOptions small_stage() {
    StageOptions options{.camera_hz = 30, .exposure = {.mono = true}, .display_delay = 20ms, .lenses = true_lenses({})};
    options.lenses = rescale_calibration(*options.lenses, {320, 240}, {512, 384});
    return options;
}

}  // namespace followspot::test
