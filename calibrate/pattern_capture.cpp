#include "calibrate/pattern_capture.h"

#include <algorithm>
#include <bit>
#include <numbers>

#include "calibrate/fitting.h"

namespace followspot {
namespace {

constexpr Duration max_delay = 600ms, settling_time = 1s;

double mean_at(const Frame& frame, const std::vector<int>& pixels) {
    double sum = 0;
    for (const int pixel : pixels) sum += frame.pixels.get()[pixel];
    return sum / static_cast<double>(pixels.size());
}

}  // namespace

PatternCapture::PatternCapture(Rig& rig) : rig_(rig) {
    constexpr int initial_swaps = 3, stripes_bits = 5;
    rig.progress(0, "Looking for the projector's light");
    const auto bits = static_cast<int>(std::bit_width(static_cast<unsigned>(rig.output_size().width - 1)));
    stripes_ = {Pattern::Kind::columns, std::max(0, bits - stripes_bits)};
    wait_until(rig.project(stripes_) + settling_time);
    exposure_locked_ = rig.lock_exposure();
    const Frame normal = last_frame_ = next_grey_frame();
    stripes_.inverse = true;
    last_frame_ = wait_until(rig.project(stripes_) + max_delay);
    find_probe_pixels(normal, last_frame_);
    for (int swap = 0; swap < initial_swaps; ++swap) swap_stripes();
    delay_ = estimate_delay().time;
    dim_if_clipped();
}

Frame PatternCapture::next_grey_frame() {
    Frame frame = to_grey(rig_.next_frame());
    if (last_frame_.pixels && frame.size != last_frame_.size)
        refuse("the camera's resolution changed during the calibration: start again");
    return frame;
}

Frame PatternCapture::wait_until(TimePoint time) {
    const Frame first = next_grey_frame();
    Frame frame = next_grey_frame();
    int count = 1;
    for (; frame.exposure < time; ++count) frame = next_grey_frame();
    frame_interval_ = (frame.exposure - first.exposure) / count;
    return frame;
}

void PatternCapture::find_probe_pixels(const Frame& normal, const Frame& inverse) {
    constexpr int min_difference = 14, max_probes = 20000;
    constexpr std::size_t min_probes = 40;
    const int count = normal.size.width * normal.size.height, step = count / max_probes | 1;
    std::vector<double> contrasts;
    for (int pixel = 0; pixel < count; pixel += step) {
        const int difference = normal.pixels.get()[pixel] - inverse.pixels.get()[pixel];
        if (std::abs(difference) < min_difference) continue;
        probe_pixels_[difference > 0 ? 0 : 1].push_back(pixel);
        contrasts.push_back(std::abs(difference));
    }
    if (std::min(probe_pixels_[0].size(), probe_pixels_[1].size()) < min_probes)
        refuse(
            "the camera sees no projected light: check that the projector is on and in view, dim the room, and "
            "adjust the camera's exposure. An infrared camera must be calibrated by hand");
    contrast_ = quantile(contrasts, 0.5);
}

bool PatternCapture::shows_inverse(const Frame& frame) const {
    return mean_at(frame, probe_pixels_[1]) > mean_at(frame, probe_pixels_[0]);
}

/// Consecutive patterns differ in at least half of the lit pixels. Moving objects change far fewer.
bool PatternCapture::has_changed(const Frame& frame) const {
    constexpr double min_changed_fraction = 0.3, min_change = 0.25;
    double changed = 0;
    for (const std::vector<int>& pixels : probe_pixels_) {
        changed += static_cast<double>(std::ranges::count_if(pixels, [&](int pixel) {
            return std::abs(frame.pixels.get()[pixel] - last_frame_.pixels.get()[pixel]) > min_change * contrast_;
        }));
    }
    return changed > min_changed_fraction * static_cast<double>(probe_pixels_[0].size() + probe_pixels_[1].size());
}

void PatternCapture::swap_stripes() {
    stripes_.inverse = !stripes_.inverse;
    const TimePoint vblank = rig_.project(stripes_);
    for (bool changed = false; !changed;) {
        const Frame frame = next_grey_frame();
        changed = shows_inverse(frame) == stripes_.inverse && has_changed(frame);
        delay_samples_.push_back({frame.exposure - vblank, shows_inverse(frame) == stripes_.inverse});
        if (!changed && frame.exposure > vblank + 3 * max_delay)
            refuse(
                "the camera does not see the patterns change: check that the projector is on and in view, and "
                "dim the room. An infrared camera must be calibrated by hand");
    }
    last_frame_ = next_grey_frame();
}

/// The interval of delays that the fewest samples contradict.
PatternCapture::Delay PatternCapture::estimate_delay() const {
    std::vector<DelaySample> sorted = delay_samples_;
    std::ranges::sort(sorted, {}, &DelaySample::since_vblank);
    Duration earliest = sorted[0].since_vblank - frame_interval_, latest = sorted[0].since_vblank;
    int contradictions = 0, min_contradictions = 0;
    for (std::size_t i = 0; i + 1 < sorted.size(); ++i) {
        contradictions += sorted[i].changed ? 1 : -1;
        if (contradictions < min_contradictions) earliest = sorted[i].since_vblank;
        if (contradictions <= min_contradictions) latest = sorted[i + 1].since_vblank;
        min_contradictions = std::min(min_contradictions, contradictions);
    }
    return {(earliest + latest) / 2, (latest - earliest) / 2};
}

PatternCapture::Delay PatternCapture::measure_delay(double progress_fraction) {
    constexpr Duration max_duration = 8s, target_uncertainty = 700us;
    constexpr int min_swaps = 12;
    const TimePoint start = last_frame_.exposure;
    for (int swap = 0; last_frame_.exposure < start + max_duration &&
                       (swap < min_swaps || estimate_delay().uncertainty > target_uncertainty);
         ++swap) {
        rig_.progress(progress_fraction * ratio(last_frame_.exposure - start, max_duration),
                      "Measuring the projector's delay");
        // So that the swaps fall at every phase of the camera's frames.
        rig_.idle(scaled(frame_interval_, std::fmod(swap * std::numbers::phi, 1)));
        swap_stripes();
    }
    delay_ = estimate_delay().time;
    return estimate_delay();
}

void PatternCapture::dim_if_clipped() {
    constexpr int clipped = 250;
    constexpr float step = 0.75F, min_level = 0.3F;
    while (stripes_.level * step > min_level) {
        const std::vector<int>& bright = probe_pixels_[stripes_.inverse ? 1 : 0];
        const auto is_clipped = [&](int pixel) { return last_frame_.pixels.get()[pixel] >= clipped; };
        if (2 * std::ranges::count_if(bright, is_clipped) < std::ssize(bright)) return;
        stripes_.level *= step;
        stripes_.inverse = !stripes_.inverse;
        capture(stripes_);
        contrast_ = std::min(contrast_,
                             std::abs(mean_at(last_frame_, probe_pixels_[0]) - mean_at(last_frame_, probe_pixels_[1])));
    }
}

Frame PatternCapture::capture(Pattern pattern) {
    // The wait for a change needs a timeout: stripes that are too fine for the camera change nothing in its image.
    constexpr Duration timeout = 250ms;
    pattern.level = stripes_.level;
    const TimePoint due = rig_.project(pattern) + delay_;
    Frame frame = next_grey_frame();
    while (frame.exposure < due || (!has_changed(frame) && frame.exposure < due + timeout)) frame = next_grey_frame();
    // The first changed frame may have been exposed during the transition.
    last_frame_ = next_grey_frame();
    return last_frame_;
}

Matches PatternCapture::capture_gray_codes(double progress_fraction) {
    constexpr double end = 0.95;
    const std::vector<Pattern> patterns = gray_codes(rig_.output_size());
    std::vector<Frame> captures;
    captures.reserve(patterns.size());
    for (const Pattern& pattern : patterns) {
        rig_.progress(std::lerp(progress_fraction, end,
                                static_cast<double>(captures.size()) / static_cast<double>(patterns.size())),
                      "Projecting stripes");
        captures.push_back(capture(pattern));
    }
    rig_.progress(end, "Computing the calibration");
    return decode_gray_codes(captures, rig_.output_size());
}

}  // namespace followspot
