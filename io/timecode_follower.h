#pragma once

// Timecode as it arrives, with no devices. Nothing here reads a clock.

#include <array>
#include <memory>
#include <span>

#include "io/connection.h"
#include "show/theatre_settings.h"
#include "show/timecode.h"

struct LTCDecoder;

namespace followspot {

struct TimecodeFrame {
    Timecode timecode;
    TimecodeRate rate = TimecodeRate::ebu;
    TimePoint began;
    bool is_locate = false;  ///< The source stands there, and is not playing.
};

/// Makes a steady clock of frames that jitter, drop out, are misread or jump.
class TimecodeFollower {
public:
    explicit TimecodeFollower(std::string name) : connection_{std::move(name)} {}

    void receive(const TimecodeFrame& frame, TimePoint now);

    /// Stops the clock when the frames have been missing for too long.
    void advance(const TimecodeSettings& settings, TimePoint now);

    /// Nothing before the first frames.
    std::optional<TimecodeReading> reading() const;
    Connection connection() const;

private:
    std::optional<TimecodeReading> reading_;
    std::optional<ShowClock> doubted_;  ///< What the last frame said, if that was not believed.
    TimePoint heard_;
    Duration offset_{};
    Connection connection_;
};

/// MIDI timecode: quarter frames and full frames.
class MtcDecoder {
public:
    static bool is_mtc(std::string_view message);

    std::optional<TimecodeFrame> receive(std::string_view message, TimePoint arrival);

private:
    std::array<int, 4> numbers_{};  ///< Frames, seconds, minutes, and hours with the rate.
    int next_piece_ = 0;
};

/// Linear timecode in sound.
class LtcDecoder {
public:
    explicit LtcDecoder(int rate_hz);

    /// `end` is when the last of these samples was heard.
    std::vector<TimecodeFrame> receive(std::span<std::int16_t> samples, TimePoint end);

private:
    int rate_hz_;
    std::shared_ptr<LTCDecoder> decoder_;
    std::int64_t samples_ = 0;
};

}  // namespace followspot
