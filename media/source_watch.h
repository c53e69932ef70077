#pragma once

#include <deque>

#include "media/source.h"

namespace followspot {

/// Judges a source's health from the frames that it delivers. Reads no clock.
class SourceWatch {
public:
    /// `live_pixels`: the frames come from a sensor, so identical ones mean that it has frozen.
    explicit SourceWatch(bool live_pixels) : live_pixels_(live_pixels) {}

    /// The source has been opened, at this rate or zero if it does not say.
    void restart(double nominal_fps, TimePoint now);

    /// False for a frame that only repeats a frozen picture.
    bool accept(const Frame& frame, TimePoint now);

    /// A frame's time stamp as the source gave it.
    void note_stamp(TimePoint stamp);

    SourceStatus status(TimePoint now) const;

    /// How long it is since a frame was accepted.
    Duration silence(TimePoint now) const { return now - last_accepted_; }

    /// Whether it delivers clearly less than its nominal rate.
    bool is_slow() const { return measured_fps_ > 0 && measured_fps_ < 0.9 * nominal_fps_; }
    double nominal_fps() const { return nominal_fps_; }

private:
    Duration patience() const;

    bool live_pixels_;
    double nominal_fps_ = 0;
    double measured_fps_ = 0;
    TimePoint last_accepted_;
    TimePoint last_change_;
    std::size_t fingerprint_ = 0;
    int changes_ = 0;
    bool frozen_ = false;
    TimePoint window_start_;
    int window_frames_ = 0;
    std::deque<TimePoint> stamps_;
    Duration jitter_{};
};

}  // namespace followspot
