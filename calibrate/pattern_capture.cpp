#include "calibrate/pattern_capture.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>
#include <utility>

#include "calibrate/fitting.h"
#include "world/projections.h"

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
    make_bands(normal, last_frame_);
    for (int swap = 0; swap < initial_swaps; ++swap) swap_stripes();
    delay_ = estimate_delay();
    dim_if_clipped();
}

Frame PatternCapture::next_grey_frame() {
    Frame frame = to_grey(rig_.next_frame());
    if (last_frame_.pixels && frame.size != last_frame_.size)
        refuse("the camera's resolution changed during the calibration: start again");
    constexpr double jitter_memory = 30;
    const TimePoint stamp = frame.exposure;
    frame.exposure = stamps_.smooth(stamp);
    jitter_variance_ms2_ += (std::pow(to_ms(stamp - frame.exposure), 2) - jitter_variance_ms2_) / jitter_memory;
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

void PatternCapture::make_bands(const Frame& normal, const Frame& inverse) {
    constexpr int most_bands = 8;
    constexpr std::size_t min_probes = 15;
    const int width = normal.size.width, top = std::min(probe_pixels_[0].front(), probe_pixels_[1].front()) / width,
              rows = std::max(probe_pixels_[0].back(), probe_pixels_[1].back()) / width + 1 - top;
    for (int count = most_bands; bands_.empty(); count /= 2) {
        bands_.resize(count);
        for (const int set : {0, 1}) {
            for (const int pixel : probe_pixels_[set]) {
                bands_[(pixel / width - top) * count / rows].probes[set].push_back(
                    {pixel, linear_light(normal.pixels.get()[pixel]) + linear_light(inverse.pixels.get()[pixel])});
            }
        }
        std::erase_if(bands_, [](const Band& band) {
            return std::min(band.probes[0].size(), band.probes[1].size()) < min_probes;
        });
    }
    for (Band& band : bands_) {
        for (const std::vector<Band::Probe>& probes : band.probes) {
            const int median_row = probes[probes.size() / 2].pixel / width;
            band.row += (median_row + 0.5) / normal.size.height / 2;
        }
    }
}

/// For each band, from 1 under the stripes to -1 under their inverse, or less in a lit room. The camera's gain cancels,
/// and medians ignore whoever walks through.
std::vector<double> PatternCapture::balances(const Frame& frame) const {
    const auto lit = [&](const std::vector<Band::Probe>& probes) {
        std::vector<double> shares(probes.size());
        std::ranges::transform(probes, shares.begin(), [&](const Band::Probe& probe) {
            return linear_light(frame.pixels.get()[probe.pixel]) / probe.light;
        });
        return quantile(std::move(shares), 0.5) + 1e-6;
    };
    std::vector<double> result;
    for (const Band& band : bands_) {
        const double stripes = lit(band.probes[0]), gaps = lit(band.probes[1]);
        result.push_back((stripes - gaps) / (stripes + gaps));
    }
    return result;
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

/// Watches until the picture has stopped changing. A long exposure, a slow panel or a camera's noise reduction can
/// each draw that out over several frames.
void PatternCapture::swap_stripes() {
    constexpr double settled_step = 0.01, min_swing = 0.05;
    struct Reading {
        TimePoint time;
        std::vector<double> balances;
        double total() const { return std::reduce(balances.begin(), balances.end()); }
    };
    const Reading before{last_frame_.exposure, balances(last_frame_)};
    stripes_.inverse = !stripes_.inverse;
    const TimePoint vblank = rig_.project(stripes_);
    std::vector<Reading> readings;
    std::optional<TimePoint> first_change;
    Frame frame;
    const auto read = [&] {
        frame = next_grey_frame();
        readings.push_back({frame.exposure, balances(frame)});
    };
    while (!first_change || shows_inverse(frame) != stripes_.inverse) {
        read();
        first_change = has_changed(frame) ? first_change.value_or(frame.exposure) : std::optional<TimePoint>();
        if (frame.exposure > vblank + 3 * max_delay)
            refuse(
                "the camera does not see the patterns change: check that the projector is on and in view, and "
                "dim the room. An infrared camera must be calibrated by hand");
    }
    const TimePoint end = frame.exposure + settling_time;
    for (bool settled = false; !settled && frame.exposure < end;) {
        const double last = readings.back().total();
        read();
        settled = (readings.back().total() - last) / (last - before.total()) < settled_step;
    }
    last_frame_ = frame;
    transitions_ms_.push_back(to_ms(readings[readings.size() - 2].time - *first_change));
    for (std::size_t band = 0; band < bands_.size(); ++band) {
        const double old = before.balances[band], swing = readings.back().balances[band] - old;
        if (std::abs(swing) < min_swing) continue;
        for (const Reading& reading : readings)
            delay_samples_.push_back({reading.time - vblank, bands_[band].row, (reading.balances[band] - old) / swing});
    }
}

DelayMeasurement PatternCapture::estimate_delay() const {
    // Smoothing leaves about a quarter of the jitter.
    constexpr double two_sigmas = 0.5;
    if (delay_samples_.empty()) refuse("the stripes are too faint for the camera: dim the room");
    return fit_delay(delay_samples_, frame_interval_, from_ms(two_sigmas * std::sqrt(jitter_variance_ms2_)));
}

DelayMeasurement PatternCapture::measure_delay(double progress_fraction) {
    constexpr Duration max_duration = 8s, target_uncertainty = 1500us, least_gain = 50us;
    constexpr int min_swaps = 12;
    const TimePoint start = last_frame_.exposure;
    bool is_done = false;
    for (int swap = 1, next_fit = min_swaps;; ++swap) {
        rig_.progress(progress_fraction * std::min(1.0, ratio(last_frame_.exposure - start, max_duration)),
                      "Measuring the projector's delay");
        // So that the swaps fall at every phase of the camera's frames.
        rig_.idle(scaled(frame_interval_, std::fmod(swap * std::numbers::phi, 1)));
        swap_stripes();
        const bool is_last = last_frame_.exposure >= start + max_duration;
        if (!is_done && (is_last || swap >= next_fit)) {
            const Duration before = std::exchange(delay_, estimate_delay()).uncertainty;
            // A camera that keeps step sees the same at every swap.
            const bool is_stuck = swap > min_swaps && abs(before - delay_.uncertainty) < least_gain;
            is_done = is_last || is_stuck || delay_.uncertainty <= target_uncertainty;
            next_fit *= 2;
        }
        if (!rig_.any_camera(!is_done)) return delay_;
    }
}

void PatternCapture::dim_if_clipped() {
    constexpr int clipped = 250;
    constexpr float step = 0.75F, min_level = 0.3F;
    while (stripes_.level * step > min_level) {
        const std::vector<int>& bright = probe_pixels_[stripes_.inverse ? 1 : 0];
        const auto is_clipped = [&](int pixel) { return last_frame_.pixels.get()[pixel] >= clipped; };
        if (!rig_.any_camera(2 * std::ranges::count_if(bright, is_clipped) >= std::ssize(bright))) return;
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
    const TimePoint due = rig_.project(pattern) + delay_.time;
    Frame frame = next_grey_frame();
    while (frame.exposure < due || (!has_changed(frame) && frame.exposure < due + timeout)) frame = next_grey_frame();
    // The first changed frame may have been exposed during the transition, even if none of the swaps' was.
    const TimePoint settled = frame.exposure + from_ms(quantile(transitions_ms_, 0.8)) - frame_interval_ / 2;
    last_frame_ = next_grey_frame();
    while (last_frame_.exposure < settled) last_frame_ = next_grey_frame();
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
