#include "media/exposure_lock.h"

#include <linux/videodev2.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace followspot {
namespace {

/// Of a ratio of pixel values. The calibration only needs the stripes neither lost in the dark nor clipped.
constexpr double tolerance = 0.08;
constexpr int most_trials = 7;

struct Trial {
    int value = 0;
    double excess = 0;  ///< The logarithm of how many times too bright it is.
};

/// Brightness rises with the control, but how fast depends on the camera's curve and on what is clipped.
Trial search(ControlPort& port, std::uint32_t control, ControlRange range, const LightMeter& meter, double wanted) {
    constexpr double usual_gamma = 2.2;
    int value = std::clamp(port.get(control).value_or(range.usual), range.lowest, range.highest);
    std::optional<Trial> best;
    std::optional<int> too_dark, too_bright;
    for (int trial = 0; trial < most_trials; ++trial) {
        port.set(control, value);
        const std::optional<double> level = meter();
        if (!level) break;
        const double excess = std::log((*level + 1) / (wanted + 1));
        if (!best || std::abs(excess) < std::abs(best->excess)) best = {value, excess};
        (excess < 0 ? too_dark : too_bright) = value;
        const int lowest = too_dark ? *too_dark + 1 : range.lowest,
                  highest = too_bright ? *too_bright - 1 : range.highest;
        if (std::abs(excess) < tolerance || lowest > highest) break;
        // Light is in proportion to the exposure time, while a gain's units are the maker's own.
        const double guess = std::round(value * std::exp(-usual_gamma * excess));
        const bool is_new = control == V4L2_CID_EXPOSURE_ABSOLUTE && (!too_dark || guess >= lowest) &&
                            (!too_bright || guess <= highest);
        value = is_new ? static_cast<int>(std::clamp<double>(guess, lowest, highest)) : std::midpoint(lowest, highest);
    }
    const Trial result = best.value_or(Trial{value});
    port.set(control, result.value);
    return result;
}

}  // namespace

CameraControls match_brightness(ControlPort& port, const LightMeter& meter, double wanted, Duration longest,
                                bool may_change_gain) {
    std::optional<ControlRange> range = port.range(V4L2_CID_EXPOSURE_ABSOLUTE);
    if (!range || range->lowest > range->highest) return {};
    range->highest = static_cast<int>(std::clamp<long>(longest / exposure_unit, range->lowest, range->highest));
    const Trial exposure = search(port, V4L2_CID_EXPOSURE_ABSOLUTE, *range, meter, wanted);
    const std::optional<ControlRange> gains = port.range(V4L2_CID_GAIN);
    if (std::abs(exposure.excess) < tolerance || !may_change_gain || !gains || gains->lowest > gains->highest)
        return {.exposure = exposure.value};
    return {.exposure = exposure.value, .gain = search(port, V4L2_CID_GAIN, *gains, meter, wanted).value};
}

double mean_brightness(const Frame& frame) {
    constexpr int rows = 64;
    const Frame& picture = picture_of(frame);
    const int length = picture.size.width * picture.channels;
    double sum = 0;
    for (int row = 0; row < rows; ++row) {
        const std::uint8_t* first = picture.row(row * picture.size.height / rows);
        sum += std::accumulate(first, first + length, 0);
    }
    return sum / rows / length;
}

}  // namespace followspot
