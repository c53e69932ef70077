#include "media/source_watch.h"

#include <algorithm>
#include <string_view>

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

/// A camera's noise is clipped away in the dark, so a blackout gives identical frames.
bool is_black(const Frame& frame) {
    constexpr int row_step = 8, darkest_light = 24;
    for (int y = 0; y < frame.size.height; y += row_step) {
        if (*std::max_element(frame.row(y), frame.row(y) + frame.size.width * frame.channels) >= darkest_light)
            return false;
    }
    return true;
}

}  // namespace

void SourceWatch::restart(double nominal_fps, TimePoint now) {
    nominal_fps_ = nominal_fps;
    measured_fps_ = 0;
    window_start_ = last_accepted_ = now;
    window_frames_ = -1;
}

Duration SourceWatch::patience() const {
    return std::max<Duration>(700ms, nominal_fps_ > 0 ? from_seconds(2.5 / nominal_fps_) : 0s);
}

bool SourceWatch::accept(const Frame& frame, TimePoint now) {
    if (live_pixels_) {
        if (const std::size_t fingerprint = fingerprint_of(frame); fingerprint != fingerprint_) {
            fingerprint_ = fingerprint;
            last_change_ = now;
            changes_ = std::min(changes_ + 1, changes_of_a_live_picture);
        }
        frozen_ = changes_ == changes_of_a_live_picture && now - last_change_ > patience() && !is_black(frame);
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

SourceStatus SourceWatch::status(TimePoint now) const {
    if (frozen_) return {"the picture has frozen"};
    if (silence(now) > patience()) return {"no frames are arriving"};
    return {"", measured_fps_};
}

}  // namespace followspot
