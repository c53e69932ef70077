#pragma once

// What reads one kind of file. Any one thread but the render thread. Calls throw with the cause, and do not name the
// file.

#include <algorithm>
#include <optional>
#include <vector>

#include "media/codec/video_frame.h"

namespace followspot {

/// After this many frames in a row that cannot be decoded, a clip counts as broken.
inline constexpr int max_damaged_frames = 50;

struct DecodeOptions {
    /// Upright RGB at `ClipInfo::shown`, for the observers. Otherwise the codec's own planes, for a shader.
    bool as_rgb = false;
    /// Reads the file's end to find `ClipInfo::length`, which headers often get wrong by a frame or two.
    bool measure = true;
    /// If it is above zero, a numbered still stands for the sequence that it starts.
    double sequence_fps = 0;
};

class Decoder {
public:
    Decoder() = default;
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    virtual ~Decoder() = default;

    const ClipInfo& info() const { return info_; }

    /// In the order of display, with no `end`. Nothing after the last.
    virtual std::optional<VideoFrame> next() = 0;

    /// Afterwards either the next frame or the last one that was given is at or before `time`, and no frame from there
    /// on is left out.
    virtual void seek(Duration time) = 0;

protected:
    ClipInfo info_;
};

inline constexpr int sound_rate_hz = 48000, sound_channels = 2;

struct SoundBlock {
    Duration time{};             ///< On the clock of the clip's frames.
    std::vector<float> samples;  ///< Left and right in turn.
};

class SoundDecoder {
public:
    SoundDecoder() = default;
    SoundDecoder(const SoundDecoder&) = delete;
    SoundDecoder& operator=(const SoundDecoder&) = delete;
    virtual ~SoundDecoder() = default;

    virtual std::optional<SoundBlock> next() = 0;

    /// Goes to `time` or somewhat before.
    virtual void seek(Duration time) = 0;
};

/// Files that differ only in a number, which counts up from `first`.
struct NumberedFiles {
    std::string before, after;
    int digits = 1;  ///< Shorter numbers are padded with zeros.
    int first = 0;
    int count = 0;

    std::string name(int index) const {
        const std::string number = std::to_string(first + index);
        return before + std::string(std::max<long>(digits - std::ssize(number), 0), '0') + number + after;
    }
};

}  // namespace followspot
