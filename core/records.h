#pragma once

#include <optional>

#include "core/mailbox.h"
#include "core/pacer.h"

namespace followspot {

/// One for each projector frame, from the render thread.
struct FrameRecord {
    TimePoint wake;
    TimePoint draw_end;  ///< When the frame's fence was seen to have passed.
    TimePoint swap_end;
    Presentation presentation;
    Duration lead{};
    Duration period{};
    int nominal_hz = 0;           ///< What the display's mode says; zero if there is none.
    std::optional<Duration> age;  ///< From the exposure of the newest detections to the photon time.
    bool vsync = false;
    std::uint32_t state = 0;  ///< The serial of the render state that it was drawn with.
    unsigned gl_error = 0;    ///< What OpenGL reported after drawing it.
    TimePoint exposure;       ///< Of the newest detections; zero if there are none.
};

/// One for each piece of work on the capture, observer and tracking threads.
struct WorkRecord {
    enum class Kind {
        capture,  ///< From exposure to arrival.
        upload,   ///< Staging a frame for the detector.
        slice,    ///< A launch on the GPU, timed by events. `index` is its number.
        cpu_network,
        inference,  ///< A whole frame, from its start; `length` leaves out the time between gaps.
        hand_over,
        mapping,  ///< Of the next interop slot.
        tracking
    };
    Kind kind = Kind::capture;
    TimePoint start;
    Duration length{};
    std::uint32_t index = 0;
};

/// One for each observation of the first observer, from the tracking thread: when its frame passed each point.
struct LatencyRecord {
    TimePoint exposure, arrival, decoded, taken, staged, inferred, delivered, tracking, tracked;
};

using LatencyRecords = BoundedQueue<LatencyRecord>;
using FrameRecords = BoundedQueue<FrameRecord>;
using WorkRecords = BoundedQueue<WorkRecord>;

}  // namespace followspot
