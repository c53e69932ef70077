#include "render/assets/frame_feeder.h"

#include <glad/gl.h>

#include "gpu/software_turn.h"

namespace followspot {
namespace {

using enum FrameSlot::State;

/// A playhead that has not moved for this long is taken to be off.
constexpr Duration longest_gap = 1s;

}  // namespace

FrameFeeder::FrameFeeder(OpenedClip& clip, PlayheadLink& link, LoaderContext& context)
    : clip_(clip), link_(link), context_(context) {}

FrameFeeder::~FrameFeeder() {
    finish_upload(true);
    close();
}

void FrameFeeder::open() {
    if (context_.open_clips == max_open_clips)
        fail(clip_.file, ": not played, because the limit is ", max_open_clips, " clips at once");
    player_ = std::make_unique<ClipPlayer>(clip_.open, clip_.range, travel_);
    ++context_.open_clips;
}

void FrameFeeder::close() {
    voice_.reset();
    if (!player_) return;
    --context_.open_clips;
    context_.retire(std::move(player_));
}

void FrameFeeder::jump(Duration travel) {
    finish_upload(true);
    for (FrameSlot& slot : link_.slots) slot.claim(free);
    if (player_) player_->jump(travel);
    travel_ = travel;
    has_frame_ = failed_ = false;
}

void FrameFeeder::follow(const PlayClock& clock) {
    if (!is_on_) {
        if (!std::exchange(is_cued_, true) || travel_ != clip_.start) jump(clip_.start);
        has_started_ = false;
        return;
    }
    const bool begins_as_cued = is_cued_ && clock.jumps == jumps_ + 1 && clock.jumped_to == travel_;
    const bool has_jumped = std::exchange(jumps_, clock.jumps) != clock.jumps;
    if ((std::exchange(is_cued_, false) || has_jumped) && (!begins_as_cued || failed_)) jump(clock.travel);
    travel_ = clock.travel;
    has_started_ = clock.speed > 0 || clock.travel != clock.jumped_to;
}

/// False while the GPU is still at it.
bool FrameFeeder::finish_upload(bool wait) {
    if (uploading_ == nullptr) return true;
    auto* fence = static_cast<GLsync>(fence_);
    if (wait) finish_gl(Clock::now());
    if (!wait && glClientWaitSync(fence, 0, 0) == GL_TIMEOUT_EXPIRED) return false;
    glDeleteSync(fence);
    std::exchange(uploading_, nullptr)->state = ready;
    has_frame_ = true;
    return true;
}

void FrameFeeder::feed() {
    for (FrameSlot& slot : link_.slots) {
        if (slot.state != free) continue;
        const std::optional<TimedFrame> next = player_->take(travel_ + frame_lead, context_.is_stepped);
        failed_ = !next && !has_frame_ && player_->has_ended();
        if (!next) return;
        const SoftwareTurn turn(SoftwareTurn::Among::outputs);
        clip_.uploader.upload(next->frame, slot.image);
        ++context_.video_frames;
        slot.start = next->start;
        uploading_ = &slot;
        fence_ = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        glFlush();
        if (context_.is_stepped || draws_in_software()) finish_upload(true);
        if (!context_.is_stepped) return;
    }
}

void FrameFeeder::update_sound() {
    if (!player_ || !context_.plays_sound || !clip_.has_volume || !clip_.info.has_sound) {
        voice_.reset();
        return;
    }
    if (!voice_) {
        voice_ = std::make_shared<Voice>(clip_.file, clip_.info, clip_.range, travel_, link_.for_sound);
        context_.mixer().add(voice_);
    }
    voice_->rest = clip_.start;
}

void FrameFeeder::update(TimePoint now, bool stands_by) {
    const PlayClock& clock = link_.for_loader.read();
    is_on_ = clock.photon > now - longest_gap;
    follow(clock);
    if (!finish_upload(false)) return;
    try {
        const bool is_wanted = stands_by || has_started_;
        if (!is_wanted && player_) {
            close();
            for (FrameSlot& slot : link_.slots) {
                if (slot.state == free) slot.image = {};
            }
        }
        if (is_wanted && !player_ && !failed_) open();
        if (player_ && context_.may_upload_video) feed();
    } catch (const std::exception& error) {
        context_.notify(Severity::warning, error.what());
        failed_ = true;
        close();
    }
    update_sound();
}

}  // namespace followspot
