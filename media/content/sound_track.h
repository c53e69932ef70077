#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <span>

#include "media/codec/decoder.h"
#include "media/codec/play_range.h"
#include "media/content/play_clock.h"

namespace followspot {

/// The sound of one playhead, kept in step with its picture. A sound card's clock is never quite the computer's, so the
/// sound is played a touch faster or slower, and jumps only when the picture does. It is silent on the way back.
/// Reads no clock. One thread may call `fill` while another calls `mix`.
class SoundTrack {
public:
    /// `open` is called by the first `fill`.
    SoundTrack(std::function<std::unique_ptr<SoundDecoder>()> open, const PlayRange& range, Duration travel = {});

    /// Decodes a little more. False if enough is in hand. Blocks, and throws if the file is damaged.
    bool fill();

    /// Adds to stereo samples whose first will be heard at `heard`. Never waits for the file.
    void mix(std::span<float> samples, TimePoint heard, const PlayClock& clock);

private:
    // Places count pairs of samples: along the travel, or along the clip.
    void read_travel(std::int64_t place, std::span<float> samples);
    void read_clip(std::int64_t place, std::span<float> samples);
    void want_from(std::int64_t place);
    float sample_at(double place, int channel) const;

    // Of `fill`.
    std::function<std::unique_ptr<SoundDecoder>()> open_;
    PlayRange range_;
    std::unique_ptr<SoundDecoder> decoder_;
    std::vector<float> block_;
    std::optional<std::int64_t> block_start_, clip_place_;

    std::mutex mutex_;
    std::deque<float> ahead_;
    std::int64_t ahead_start_ = 0;

    // Of `mix`.
    double place_ = 0;
    double mean_lag_s_ = 0;
    float gain_ = 0;
};

}  // namespace followspot
