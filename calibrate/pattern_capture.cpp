#include "calibrate/pattern_capture.h"

#include <algorithm>
#include <bit>
#include <numbers>

#include "calibrate/fitting.h"

namespace followspot {
namespace {

constexpr Duration longest_delay = 600ms, settling_time = 1s;

double mean_at(const Frame& frame, const std::vector<int>& pixels) {
    double sum = 0;
    for (const int pixel : pixels) sum += frame.pixels.get()[pixel];
    return sum / static_cast<double>(pixels.size());
}

}  // namespace

PatternCapture::PatternCapture(Rig& rig) : rig_(rig) {
    constexpr int rough_swaps = 3, stripes_bits = 5;
    rig.progress(0, "Looking for the projector's light");
    const auto bits = static_cast<int>(std::bit_width(static_cast<unsigned>(rig.output_size().width - 1)));
    stripes_ = {Pattern::Kind::columns, std::max(0, bits - stripes_bits)};
    wait_until(rig.project(stripes_) + settling_time);
    locked_ = rig.lock_exposure();
    const Frame plain = last_ = next();
    stripes_.inverse = true;
    last_ = wait_until(rig.project(stripes_) + longest_delay);
    find_stripes(plain, last_);
    for (int swap = 0; swap < rough_swaps; ++swap) swap_stripes();
    delay_ = best_delay().time;
    dim_if_clipped();
}

Frame PatternCapture::next() {
    Frame frame = grey_copy(rig_.next_frame());
    if (last_.pixels && frame.size != last_.size) refuse("the camera's size changed while it was being calibrated");
    return frame;
}

Frame PatternCapture::wait_until(TimePoint time) {
    const Frame first = next();
    Frame frame = next();
    int count = 1;
    for (; frame.exposure < time; ++count) frame = next();
    interval_ = (frame.exposure - first.exposure) / count;
    return frame;
}

void PatternCapture::find_stripes(const Frame& plain, const Frame& inverse) {
    constexpr int clear_difference = 14, watched = 20000;
    constexpr std::size_t least = 40;
    const int count = plain.size.width * plain.size.height, step = count / watched | 1;
    Numbers contrasts;
    for (int pixel = 0; pixel < count; pixel += step) {
        const int difference = plain.pixels.get()[pixel] - inverse.pixels.get()[pixel];
        if (std::abs(difference) < clear_difference) continue;
        lit_[difference > 0 ? 0 : 1].push_back(pixel);
        contrasts.push_back(std::abs(difference));
    }
    if (std::min(lit_[0].size(), lit_[1].size()) < least)
        refuse(
            "the camera sees no projected light: check that the projector is on and in view, dim the room, and "
            "correct the exposure. An infrared camera must be calibrated by hand");
    contrast_ = quantile(contrasts, 0.5);
}

bool PatternCapture::shows_inverse(const Frame& frame) const {
    return mean_at(frame, lit_[1]) > mean_at(frame, lit_[0]);
}

/// Each pattern differs from the one before in half of the light or more, and things that move change far less.
bool PatternCapture::has_changed(const Frame& frame) const {
    constexpr double least_share = 0.3, least_step = 0.25;
    double changed = 0;
    for (const std::vector<int>& pixels : lit_) {
        changed += static_cast<double>(std::ranges::count_if(pixels, [&](int pixel) {
            return std::abs(frame.pixels.get()[pixel] - last_.pixels.get()[pixel]) > least_step * contrast_;
        }));
    }
    return changed > least_share * static_cast<double>(lit_[0].size() + lit_[1].size());
}

void PatternCapture::swap_stripes() {
    stripes_.inverse = !stripes_.inverse;
    const TimePoint vblank = rig_.project(stripes_);
    for (bool changed = false; !changed;) {
        const Frame frame = next();
        changed = shows_inverse(frame) == stripes_.inverse && has_changed(frame);
        sightings_.push_back({frame.exposure - vblank, shows_inverse(frame) == stripes_.inverse});
        if (!changed && frame.exposure > vblank + 3 * longest_delay)
            refuse(
                "the camera does not see the patterns change: check that the projector is on and in view, and "
                "dim the room. An infrared camera must be calibrated by hand");
    }
    last_ = next();
}

/// The time that the fewest sightings contradict.
PatternCapture::Delay PatternCapture::best_delay() const {
    std::vector<Sighting> sorted = sightings_;
    std::ranges::sort(sorted, {}, &Sighting::after);
    Duration earliest = sorted[0].after - interval_, latest = sorted[0].after;
    int wrong = 0, fewest = 0;
    for (std::size_t i = 0; i + 1 < sorted.size(); ++i) {
        wrong += sorted[i].changed ? 1 : -1;
        if (wrong < fewest) earliest = sorted[i].after;
        if (wrong <= fewest) latest = sorted[i + 1].after;
        fewest = std::min(fewest, wrong);
    }
    return {(earliest + latest) / 2, (latest - earliest) / 2};
}

PatternCapture::Delay PatternCapture::measure_delay(double share) {
    constexpr Duration longest = 8s, enough = 700us;
    constexpr int least_swaps = 12;
    const TimePoint start = last_.exposure;
    for (int swap = 0; last_.exposure < start + longest && (swap < least_swaps || best_delay().doubt > enough);
         ++swap) {
        rig_.progress(share * ratio(last_.exposure - start, longest), "Measuring the delay");
        // So that the swaps fall at every phase of the camera's frames.
        rig_.idle(scaled(interval_, std::fmod(swap * std::numbers::phi, 1)));
        swap_stripes();
    }
    delay_ = best_delay().time;
    return best_delay();
}

void PatternCapture::dim_if_clipped() {
    constexpr int clipped = 250;
    constexpr float step = 0.75F, dimmest = 0.3F;
    while (stripes_.level * step > dimmest) {
        const std::vector<int>& bright = lit_[stripes_.inverse ? 1 : 0];
        const auto is_clipped = [&](int pixel) { return last_.pixels.get()[pixel] >= clipped; };
        if (2 * std::ranges::count_if(bright, is_clipped) < std::ssize(bright)) return;
        stripes_.level *= step;
        stripes_.inverse = !stripes_.inverse;
        capture(stripes_);
        contrast_ = std::min(contrast_, std::abs(mean_at(last_, lit_[0]) - mean_at(last_, lit_[1])));
    }
}

Frame PatternCapture::capture(Pattern pattern) {
    // A late frame is waited for, though not for ever: stripes that are too fine to see change nothing.
    constexpr Duration patience = 250ms;
    pattern.level = stripes_.level;
    const TimePoint due = rig_.project(pattern) + delay_;
    Frame frame = next();
    while (frame.exposure < due || (!has_changed(frame) && frame.exposure < due + patience)) frame = next();
    // That one may have been exposed while the light changed.
    last_ = next();
    return last_;
}

Matches PatternCapture::read_codes(double share) {
    constexpr double end = 0.95;
    const std::vector<Pattern> patterns = gray_codes(rig_.output_size());
    std::vector<Frame> captures;
    captures.reserve(patterns.size());
    for (const Pattern& pattern : patterns) {
        rig_.progress(
            std::lerp(share, end, static_cast<double>(captures.size()) / static_cast<double>(patterns.size())),
            "Projecting stripes");
        captures.push_back(capture(pattern));
    }
    rig_.progress(end, "Solving");
    return decode(captures, rig_.output_size());
}

}  // namespace followspot
