#pragma once

// SMPTE timecode as it is written, and the time that it stands for.

#include <cstdint>
#include <string>

#include "show/show_clock.h"

namespace followspot {

/// In the order in which MIDI numbers them.
enum class TimecodeRate : std::uint8_t { film, ebu, drop_frame, smpte };

/// 24, 25, 29.97 drop or 30.
const char* rate_name(TimecodeRate rate);
int frames_per_second(TimecodeRate rate);
Duration frame_length(TimecodeRate rate);

struct Timecode {
    int hours = 0, minutes = 0, seconds = 0, frames = 0;

    bool operator==(const Timecode&) const = default;
};

/// From HH:MM:SS:FF, with a semicolon or a dot before the frames, or with none. Throws.
Timecode parse_timecode(std::string_view typed);
std::string timecode_text(const Timecode& timecode);

/// Whether a source at this rate can send it.
bool exists(const Timecode& timecode, TimecodeRate rate);

/// From 00:00:00:00 until its frame begins. One that does not exist counts as the next that does.
Duration time_of(Timecode timecode, TimecodeRate rate);

/// Of the frame that this time lies in.
Timecode timecode_at(Duration time, TimecodeRate rate);

/// Where the timecode is.
struct TimecodeReading {
    ShowClock clock{.running = false};
    TimecodeRate rate = TimecodeRate::ebu;
    std::uint32_t jumps = 0;  ///< Between two jumps the clock goes back by no more than its jitter.
};

}  // namespace followspot
