#pragma once

#include <deque>
#include <filesystem>
#include <stop_token>

#include "media/codec/decoder.h"
#include "world/frame.h"

namespace followspot {

/// Matroska and others round their time stamps to this.
inline constexpr Duration stamp_rounding = 1ms;

/// A video file of any kind, read frame by frame. Any one thread but the render thread. Every call blocks, and throws
/// with the file's name and the cause.
class Clip {
public:
    /// Decodes the first frame, so a file that cannot be played is refused here.
    explicit Clip(const std::filesystem::path& file, const DecodeOptions& options = {});

    const ClipInfo& info() const { return decoder_->info(); }

    /// Never in the layout `hap`. Nothing after the last.
    std::optional<VideoFrame> next();

    /// The next frame will be the one that is showing at `time`, unless it is asked to stop first.
    void seek(Duration time, const std::stop_token& stop = {});

    /// The same file at its start, without measuring it again.
    std::function<std::unique_ptr<Clip>()> opener() const;

private:
    /// False if the clip has fewer frames left.
    bool look_ahead(std::size_t count);

    std::string file_;
    DecodeOptions options_;
    std::unique_ptr<Decoder> decoder_;
    Duration length_{};
    std::deque<VideoFrame> ahead_;  ///< A frame ends where the next begins, so one is kept in hand.
};

/// Of a frame that was decoded `as_rgb`.
Frame to_frame(const VideoFrame& frame);

}  // namespace followspot
