#include <algorithm>
#include <deque>

#include "render/assets/frame_feeder.h"
#include "show/transport.h"

namespace followspot {
namespace {

template <typename Choice>
Choice choice_of(std::string_view field, const std::string& word) {
    const auto& choices = std::ranges::find(transport_fields(), field, &Parameter::name)->choices;
    return static_cast<Choice>(std::ranges::find(choices, word) - choices.begin());
}

PlayRange range_of(const std::string& file, const Clip& clip, const Transport& transport) {
    return about(file, [&] {
        return play_range(clip.info(), choice_of<PlayRange::Mode>("play", transport.play), from_seconds(transport.in_s),
                          from_seconds(transport.out_s));
    });
}

/// A picture that fills the output is seldom drawn much smaller than it is.
bool needs_mipmaps(const Layer& layer) {
    return layer.shape != "output";
}

/// Opening a file can take longer than decoding many frames, so the first playhead gets the decoder that looked at it.
std::function<std::unique_ptr<Clip>()> opener_from(std::unique_ptr<Clip> clip) {
    const auto open = clip->opener();
    const auto first = std::make_shared<Guarded<std::unique_ptr<Clip>>>();
    first->with([&](std::unique_ptr<Clip>& kept) { kept = std::move(clip); });
    return [first, open] {
        std::unique_ptr<Clip> kept = first->with([](std::unique_ptr<Clip>& one) { return std::move(one); });
        return kept ? std::move(kept) : open();
    };
}

class VideoAsset final : public Asset {
public:
    VideoAsset(const Layer& layer, LoaderContext& context)
        : Asset(context, {layer.file}),
          file_(layer.file),
          transport_(transport_of(layer)),
          needs_mipmaps_(needs_mipmaps(layer)) {}
    VideoAsset(const VideoAsset&) = delete;
    VideoAsset& operator=(const VideoAsset&) = delete;
    ~VideoAsset() override {
        if (opening_.valid()) context_.retire(std::make_shared<decltype(opening_)>(std::move(opening_)));
    }

    const LayerMedia& media_for(const Layer& layer) override {
        transport_ = transport_of(layer);
        media_.controls = {transport_.paused ? 0 : transport_.speed, from_seconds(transport_.seek_s),
                           static_cast<float>(transport_.volume), layer.chase};
        return media_;
    }

    void set_standing(Standing standing) override { standing_ = standing; }

    void note_cue() override {
        if (media_.video) media_.video->note_cue();
    }

    void update(TimePoint now) override {
        if (playing_) feed(*playing_, now, false);
        if (coming_) feed(*coming_, now, true);
    }

private:
    struct Run {
        OpenedClip clip;
        std::deque<FrameFeeder> feeders;
    };

    void feed(Run& run, TimePoint now, bool is_loading) {
        run.clip.start = run.clip.range.travel_to(from_seconds(transport_.seek_s));
        run.clip.has_volume = transport_.volume > 0;
        // Those that play come first, so clips that only wait may have half of the decoders.
        const bool has_room = context_.open_clips <= max_open_clips / 2;
        const FrameFeeder& first = run.feeders.front();
        bool needs_spare = is_loading || first.is_on() || !first.is_ready() || standing_ == Standing::current ||
                           (standing_ == Standing::next && has_room);
        for (FrameFeeder& feeder : run.feeders) {
            const bool was_started = feeder.has_started();
            feeder.update(now, needs_spare);
            needs_spare = needs_spare && was_started;
        }
    }

    /// If a file that was saved anew cannot be played, what was opened before plays on, or holds its last frame.
    bool do_load_step() override {
        if (coming_) {
            if (!coming_->feeders.front().is_ready()) return false;
            playing_ = std::move(coming_);
            media_.video = playing_->clip.playheads;
            return true;
        }
        if (!opening_.valid()) {
            opening_ = std::async(std::launch::async, [file = file_, fps = transport_.sequence_fps] {
                return std::make_unique<Clip>(file, DecodeOptions{.sequence_fps = fps});
            });
        }
        if (opening_.wait_for(0s) != std::future_status::ready) return false;
        std::unique_ptr<Clip> clip = opening_.get();
        const ClipInfo info = clip->info();
        const PlayRange range = range_of(file_, *clip, transport_);
        const auto playheads =
            std::make_shared<Playheads>(range, choice_of<Playheads::Start>("start", transport_.start));
        coming_ = std::make_unique<Run>(Run{{file_,
                                             info,
                                             range,
                                             opener_from(std::move(clip)),
                                             playheads,
                                             {context_.uploader, context_.video_program, info, needs_mipmaps_}}});
        for (std::size_t i = 0; i < playheads->size(); ++i)
            coming_->feeders.emplace_back(coming_->clip, playheads->link(i), context_);
        return false;
    }

    std::string file_;
    Transport transport_;
    bool needs_mipmaps_;
    Standing standing_ = Standing::far;
    std::future<std::unique_ptr<Clip>> opening_;
    std::unique_ptr<Run> coming_, playing_;
};

}  // namespace

std::string video_key(const Layer& layer, const AssetUse& use) {
    const Transport transport = transport_of(layer);
    // Otherwise a clip plays on through every cue that has it in the same way.
    const bool is_own = transport.start != "visible" || !layer.name.empty();
    return text(is_own ? use.owner : text(use.earlier_uses), "\n", transport.play, " ", transport.start, " ",
                value_text(transport.in_s), " ", value_text(transport.out_s), " ", transport.sequence_fps, " ",
                needs_mipmaps(layer), "\n");
}

std::shared_ptr<Asset> make_video_asset(const Layer& layer, LoaderContext& context) {
    return std::make_shared<VideoAsset>(layer, context);
}

}  // namespace followspot
