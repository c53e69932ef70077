#include "media/content/video_clip.h"
#include "render/assets/asset.h"

namespace followspot {
namespace {

/// While no look shows it, it waits at its first frame, and so it starts from the top at its cue.
class Video final : public Asset {
public:
    Video(const std::string& file, LoaderTools& tools) : Asset(tools, {file}), file_(file) {
        media_.video = std::make_shared<VideoTextures>();
    }

    void keep_up(TimePoint now) override {
        constexpr Duration patience = 1s;
        if (media_.video->wanted.exchange(false)) wanted_until_ = now + patience;
        const bool wanted = now < wanted_until_;
        if (!started_ || failed_) return;
        try {
            if (std::exchange(playing_, wanted) && !wanted) {
                clip_.reset();
                has_frame_ = false;
            }
            if (wanted || !has_frame_) play();
        } catch (const std::exception& error) {
            warn(error.what());
            failed_ = true;
            clip_.reset();
            media_.video->frames.draft() = {};
            media_.video->frames.publish();
        }
    }

private:
    bool load_part() override {
        if (!opening_) {
            clip_.reset();
            started_ = true;
            failed_ = has_frame_ = false;
        }
        opening_ = !failed_ && !has_frame_;
        return !opening_;
    }

    void play() {
        if (!clip_) clip_.emplace(file_);
        const std::optional<Frame> frame = clip_->poll();
        if (!frame) return;
        Picture& picture = media_.video->frames.draft();
        if (picture.size != frame->size) picture = tools_.uploader.make_picture(frame->size);
        tools_.uploader.send_whole(*frame, picture);
        media_.video->frames.publish();
        has_frame_ = true;
        if (!playing_) clip_.reset();
    }

    std::string file_;
    std::optional<VideoClip> clip_;
    TimePoint wanted_until_ = TimePoint::min();
    bool started_ = false, opening_ = false, failed_ = false, playing_ = false;
    bool has_frame_ = false;  ///< Since it was last sent back to its start.
};

}  // namespace

std::shared_ptr<Asset> make_video(const std::string& file, LoaderTools& tools) {
    return std::make_shared<Video>(file, tools);
}

}  // namespace followspot
