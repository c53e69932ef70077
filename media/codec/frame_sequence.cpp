#include "media/codec/frame_sequence.h"

#include <utility>

namespace followspot {
namespace {

using enum PlayRange::Mode;

constexpr std::size_t least_buffered = 3;

}  // namespace

FrameSequence::FrameSequence(std::unique_ptr<Clip> clip, const PlayRange& range, Duration travel, std::stop_token stop)
    : clip_(std::move(clip)), range_(range), stop_(std::move(stop)) {
    seek(travel);
}

std::size_t FrameSequence::frames_to_buffer() const {
    constexpr std::size_t batch_pixels = 64'000'000, most = 64;
    const ClipInfo& info = clip_->info();
    if (range_.mode != back_and_forth || info.seeks_at_once) return least_buffered;
    return std::clamp(batch_pixels / info.shown.width / info.shown.height, least_buffered, most);
}

void FrameSequence::seek(Duration travel) {
    const Duration within =
        range_.repeats() ? travel % range_.lap() : std::min(travel, range_.length() - 2 * stamp_rounding);
    lap_start_ = range_.repeats() ? travel - within : Duration::zero();
    backward_ = within >= range_.length();
    batch_.clear();
    batch_start_ = range_.out - range_.frame_period - (within - range_.length());
    reached_ = range_.in + within;
    if (!backward_) clip_->seek(reached_, stop_);
}

void FrameSequence::prepare_next_lap() {
    constexpr Duration notice = 10s;
    if (range_.mode != loop || clip_->info().seeks_at_once || next_lap_.valid() || range_.out - reached_ > notice)
        return;
    next_lap_ = std::async(std::launch::async,
                           [clip = std::move(spare_), open = clip_->opener(), in = range_.in, stop = stop_]() mutable {
                               if (!clip) clip = open();
                               clip->seek(in, stop);
                               return std::move(clip);
                           });
}

void FrameSequence::begin_lap() {
    lap_start_ += range_.lap();
    reached_ = range_.in;
    backward_ = false;
    if (next_lap_.valid()) {
        spare_ = std::exchange(clip_, next_lap_.get());
    } else {
        clip_->seek(range_.in, stop_);
    }
}

std::optional<TimedFrame> FrameSequence::next_forward() {
    if (reached_ >= range_.out - stamp_rounding) return std::nullopt;
    std::optional<VideoFrame> frame = clip_->next();
    if (!frame || frame->time >= range_.out - stamp_rounding) return std::nullopt;
    reached_ = std::min(frame->end, range_.out);
    prepare_next_lap();
    const Duration origin = lap_start_ - range_.in;
    return TimedFrame{origin + std::max(frame->time, range_.in), origin + reached_, std::move(*frame)};
}

std::optional<TimedFrame> FrameSequence::next_backward() {
    const Duration first = range_.in + range_.frame_period, last = range_.out - range_.frame_period;
    while (batch_.empty() && batch_start_ > first + stamp_rounding && !stop_.stop_requested()) {
        const Duration end = batch_start_;
        batch_start_ = std::max(first, end - range_.frame_period * static_cast<long>(frames_to_buffer()));
        clip_->seek(batch_start_, stop_);
        for (std::optional<VideoFrame> frame; (frame = clip_->next()) && frame->time < end - stamp_rounding;) {
            batch_.push_back(std::move(*frame));
            // Fields, or an uneven rate, can bring more frames than the period suggests.
            if (batch_.size() > frames_to_buffer() + 1) batch_.pop_front();
        }
        if (!batch_.empty()) batch_start_ = batch_.front().time;
    }
    if (batch_.empty()) return std::nullopt;
    VideoFrame frame = std::move(batch_.back());
    batch_.pop_back();
    const Duration mirror = lap_start_ + range_.length() + last;
    return TimedFrame{mirror - std::min(frame.end, last), mirror - std::max(frame.time, first), std::move(frame)};
}

std::optional<TimedFrame> FrameSequence::next() {
    for (int laps = 0; laps < 2 && !stop_.stop_requested(); ++laps) {
        if (!backward_) {
            if (std::optional<TimedFrame> frame = next_forward()) return frame;
            if (!range_.repeats()) break;
            backward_ = range_.mode == back_and_forth;
            batch_start_ = range_.out - range_.frame_period;
        }
        if (std::optional<TimedFrame> frame = backward_ ? next_backward() : std::nullopt) return frame;
        begin_lap();
    }
    return std::nullopt;
}

}  // namespace followspot
