#include "media/source_watch.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

namespace followspot {
namespace {

constexpr Duration rate_window = 2s;
constexpr int changes_of_a_live_picture = 5;  // A test card never changes, and has not frozen.

std::size_t fingerprint_of(const Frame& frame) {
    constexpr int row_step = 8;
    std::size_t hash = 0;
    for (int y = 0; y < frame.size.height; y += row_step) {
        hash = hash * 31 + std::hash<std::string_view>()({reinterpret_cast<const char*>(frame.row(y)),
                                                          static_cast<std::size_t>(frame.size.width) * frame.channels});
    }
    return hash;
}

/// A camera's noise is clipped away in black and in white, so a blackout gives identical frames, and so do bright
/// markers at rest in the dark.
bool shows_noise(const Frame& frame) {
    constexpr int row_step = 8, darkest = 24, brightest = 230;
    constexpr double least_share = 0.01;
    const long length = static_cast<long>(frame.size.width) * frame.channels;
    double between = 0, all = 0;
    for (int y = 0; y < frame.size.height; y += row_step) {
        between += static_cast<double>(std::count_if(frame.row(y), frame.row(y) + length, [](std::uint8_t value) {
            return value >= darkest && value <= brightest;
        }));
        all += static_cast<double>(length);
    }
    return between > least_share * all;
}

}  // namespace

void SourceWatch::restart(double nominal_fps, TimePoint now) {
    nominal_fps_ = nominal_fps;
    measured_fps_ = 0;
    window_start_ = last_accepted_ = now;
    window_frames_ = -1;
    stamps_.clear();
}

Duration SourceWatch::patience() const {
    return std::max<Duration>(700ms, nominal_fps_ > 0 ? from_seconds(2.5 / nominal_fps_) : 0s);
}

bool SourceWatch::accept(const Frame& frame, TimePoint now) {
    if (live_pixels_) {
        if (const std::size_t fingerprint = fingerprint_of(picture_of(frame)); fingerprint != fingerprint_) {
            fingerprint_ = fingerprint;
            last_change_ = now;
            changes_ = std::min(changes_ + 1, changes_of_a_live_picture);
        }
        frozen_ =
            changes_ == changes_of_a_live_picture && now - last_change_ > patience() && shows_noise(picture_of(frame));
        if (frozen_) return false;
    }
    if (silence(now) > patience()) restart(nominal_fps_, now);
    last_accepted_ = now;
    if (++window_frames_ == 0) window_start_ = now;
    if (now - window_start_ >= rate_window) {
        measured_fps_ = window_frames_ / to_seconds(now - window_start_);
        window_start_ = now;
        window_frames_ = 0;
    }
    return true;
}

void SourceWatch::note_stamp(TimePoint stamp) {
    constexpr std::size_t window = 90, least = 10;
    stamps_.push_back(stamp);
    if (stamps_.size() > window) stamps_.pop_front();
    if (stamps_.size() < least) return;
    std::vector<double> intervals;
    for (std::size_t i = 1; i < stamps_.size(); ++i) intervals.push_back(to_seconds(stamps_[i] - stamps_[i - 1]));
    std::ranges::sort(intervals);
    const double median = intervals[intervals.size() / 2];
    if (median <= 0) return;
    // A frame that was lost leaves a gap of whole beats.
    double beats = 0, squares = 0;
    for (const double interval : intervals) beats += std::round(interval / median);
    const double period = to_seconds(stamps_.back() - stamps_.front()) / beats;
    if (!(period > 0)) return;
    for (const double interval : intervals) squares += std::pow(std::remainder(interval, period), 2);
    // Each interval has the errors of two stamps.
    jitter_ = from_seconds(std::sqrt(squares / 2 / static_cast<double>(intervals.size())));
}

SourceStatus SourceWatch::status(TimePoint now) const {
    if (frozen_) return {"the picture has frozen"};
    if (silence(now) > patience()) return {"no frames are arriving"};
    return {.fps = measured_fps_, .nominal_fps = nominal_fps_, .jitter = jitter_};
}

}  // namespace followspot
