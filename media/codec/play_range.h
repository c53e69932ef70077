#pragma once

#include "media/codec/video_frame.h"

namespace followspot {

/// What part of a clip plays, and what happens at its end. A playhead's *travel* is how much it has played since the in
/// point. Travel only grows, through every loop and turn, so a frame for a given travel can be decoded ahead of time.
struct PlayRange {
    enum class Mode { loop, once, hold, back_and_forth };

    Mode mode = Mode::loop;
    Duration in{}, out{};  ///< On the edges of frames.
    Duration frame_period{};

    Duration length() const { return out - in; }
    bool repeats() const { return mode == Mode::loop || mode == Mode::back_and_forth; }

    /// The travel after which it is back at the in point. The frames at the turns are not shown twice.
    Duration lap() const { return mode == Mode::back_and_forth ? 2 * (length() - frame_period) : length(); }

    /// The travel at which the first frame from this time of the clip on is first shown. Allocates nothing.
    Duration travel_to(Duration time) const;
};

/// The frames that begin from `in` up to but not at `out`, as ffmpeg cuts. An `out` of zero is the clip's end. Throws
/// if that leaves no frame.
PlayRange play_range(const ClipInfo& clip, PlayRange::Mode mode, Duration in = {}, Duration out = {});

}  // namespace followspot
