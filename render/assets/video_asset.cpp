#include "media/content/video_clip.h"
#include "render/assets/asset.h"

namespace followspot {
namespace {

/// While no look shows it, it waits at its first frame, so it starts from the beginning at its cue.
class VideoAsset final : public Asset {
public:
    VideoAsset(const std::string& file, LoaderContext& context) : Asset(context, {file}), file_(file) {
        media_.video = std::make_shared<VideoTextures>();
    }

    void update(TimePoint now) override {
        constexpr Duration rewind_delay = 1s;
        if (media_.video->wanted.exchange(false)) wanted_until_ = now + rewind_delay;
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
    bool do_load_step() override {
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
        ImageTexture& image = media_.video->frames.draft();
        if (image.size != frame->size) image = context_.uploader.make_image(frame->size);
        context_.uploader.upload(*frame, image);
        media_.video->frames.publish();
        has_frame_ = true;
        if (!playing_) clip_.reset();
    }

    std::string file_;
    std::optional<VideoClip> clip_;
    TimePoint wanted_until_ = TimePoint::min();
    bool started_ = false, opening_ = false, failed_ = false, playing_ = false;
    bool has_frame_ = false;  ///< Since the last rewind.
};

}  // namespace

std::shared_ptr<Asset> make_video_asset(const std::string& file, LoaderContext& context) {
    return std::make_shared<VideoAsset>(file, context);
}

}  // namespace followspot
