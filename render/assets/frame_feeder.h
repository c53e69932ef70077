#pragma once

#include "media/codec/clip_player.h"
#include "media/content/sound_mixer.h"
#include "render/assets/asset.h"
#include "render/assets/video_uploader.h"

namespace followspot {

/// What the playheads of one clip share.
struct OpenedClip {
    std::string file;
    ClipInfo info;
    PlayRange range;
    std::function<std::unique_ptr<Clip>()> open;
    std::shared_ptr<Playheads> playheads;
    VideoUploader uploader;
    Duration start{};  ///< The travel from which it will next play.
    bool has_volume = false;
};

/// Keeps one playhead supplied with frames and sound. While its look is off it holds the frame that it will start with.
/// Loader thread only.
class FrameFeeder {
public:
    /// The references must outlive it.
    FrameFeeder(OpenedClip& clip, PlayheadLink& link, LoaderContext& context);
    FrameFeeder(const FrameFeeder&) = delete;
    FrameFeeder& operator=(const FrameFeeder&) = delete;
    ~FrameFeeder();

    /// One that `stands_by` keeps its decoder open before it plays. A file that breaks is reported, and the playhead
    /// keeps its last frame until it next starts or jumps.
    void update(TimePoint now, bool stands_by);

    /// As of the last `update`.
    bool is_on() const { return is_on_; }
    bool has_started() const { return has_started_; }

    /// True once it has given a frame from where it last jumped to, or has failed to.
    bool is_ready() const { return has_frame_ || failed_; }

private:
    void follow(const PlayClock& clock);
    void jump(Duration travel);
    void open();
    void close();
    void feed();
    bool finish_upload(bool wait);
    void update_sound();

    OpenedClip& clip_;
    PlayheadLink& link_;
    LoaderContext& context_;
    std::unique_ptr<ClipPlayer> player_;
    std::shared_ptr<Voice> voice_;

    Duration travel_{};
    std::uint32_t jumps_ = 0;
    bool is_on_ = false, has_started_ = false;
    bool is_cued_ = false;  ///< It waits at `travel_` for its look.
    bool has_frame_ = false, failed_ = false;

    FrameSlot* uploading_ = nullptr;
    void* fence_ = nullptr;
};

}  // namespace followspot
