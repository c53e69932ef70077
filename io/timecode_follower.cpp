#include "io/timecode_follower.h"

#include <ltc.h>

#include <utility>

#include "core/error.h"

namespace followspot {
namespace {

constexpr char quarter_frame = '\xF1';

bool is_full_frame(std::string_view message) {
    return message.size() == 10 && message.starts_with("\xF0\x7F") && message.substr(3, 2) == "\x01\x01";
}

TimecodeFrame mtc_frame(const std::array<int, 4>& numbers) {
    return {{numbers[3] & 0x1F, numbers[2] & 0x3F, numbers[1] & 0x3F, numbers[0] & 0x1F},
            static_cast<TimecodeRate>(numbers[3] >> 5 & 3)};
}

}  // namespace

void TimecodeFollower::receive(const TimecodeFrame& frame, TimePoint now) {
    constexpr Duration jitter = 30ms, start_up = 250ms;
    constexpr int smoothing = 8;
    if (!exists(frame.timecode, frame.rate)) {
        ++connection_.dropped;
        return;
    }
    const ShowClock said{frame.began, time_of(frame.timecode, frame.rate), !frame.is_locate};
    const auto error_of = [&](const ShowClock& clock) { return said.time - clock.read(said.at); };
    const bool has_rate = reading_ && reading_->rate == frame.rate;
    const Duration error = has_rate ? error_of(reading_->clock) : Duration::max();
    const std::optional<ShowClock> doubted = std::exchange(doubted_, std::nullopt);
    const bool is_confirmed = doubted && std::chrono::abs(error_of(*doubted)) < jitter;
    if (has_rate && reading_->clock.running && std::chrono::abs(error) < (frame.is_locate ? 3 : 1) * jitter) {
        // Some sources send full frames while they play. Those are too coarse to steer by.
        if (!frame.is_locate) reading_->clock = {said.at, said.time - error + error / smoothing};
    } else if (frame.is_locate || is_confirmed) {
        // A source that only wavers, or plays on from where it stood, must not fire a cue again.
        const bool goes_on = !frame.is_locate && has_rate && std::chrono::abs(error) < start_up;
        const bool stays = frame.is_locate && has_rate && error == Duration::zero();
        reading_ = {said, frame.rate, (reading_ ? reading_->jumps : 0) + (goes_on || stays ? 0 : 1)};
    } else {
        // One frame may have been misread. A jump is believed when the next agrees.
        doubted_ = said;
        return;
    }
    heard_ = now;
    connection_.note(text(timecode_text(frame.timecode), " at ", rate_name(frame.rate)), now);
}

void TimecodeFollower::advance(const TimecodeSettings& settings, TimePoint now) {
    offset_ = from_ms(settings.offset_ms);
    const TimePoint end = heard_ + from_seconds(settings.freewheel_s);
    if (reading_ && reading_->clock.running && now > end) reading_->clock = {end, reading_->clock.read(end), false};
}

std::optional<TimecodeReading> TimecodeFollower::reading() const {
    std::optional<TimecodeReading> shifted = reading_;
    if (shifted) shifted->clock.time += offset_;
    return shifted;
}

Connection TimecodeFollower::connection() const {
    Connection connection = connection_;
    if (!reading_) connection.fault = "no timecode";
    if (reading_ && !reading_->clock.running) connection.last_message += ", stopped";
    return connection;
}

bool MtcDecoder::is_mtc(std::string_view message) {
    return (message.size() == 2 && message[0] == quarter_frame) || is_full_frame(message);
}

std::optional<TimecodeFrame> MtcDecoder::receive(std::string_view message, TimePoint arrival) {
    constexpr int pieces = 8;
    if (is_full_frame(message)) {
        next_piece_ = 0;
        TimecodeFrame frame = mtc_frame({message[8], message[7], message[6], message[5]});
        frame.began = arrival;
        frame.is_locate = true;
        return frame;
    }
    if (!is_mtc(message)) return std::nullopt;
    const int piece = message[1] >> 4 & 7, nibble = message[1] & 0xF;
    // With a piece missing, or backwards, there is no whole number.
    next_piece_ = piece == 0 || piece == next_piece_ ? piece + 1 : 0;
    int& number = numbers_[piece / 2];
    number = piece % 2 == 0 ? nibble : (number & 0xF) | nibble << 4;
    if (next_piece_ != pieces) return std::nullopt;
    TimecodeFrame frame = mtc_frame(numbers_);
    // The number is that of the frame that began with the first piece.
    frame.began = arrival - frame_length(frame.rate) * (pieces - 1) / 4;
    return frame;
}

LtcDecoder::LtcDecoder(int rate_hz)
    : rate_hz_(rate_hz), decoder_(ltc_decoder_create(rate_hz / 25, 32), ltc_decoder_free) {}

std::vector<TimecodeFrame> LtcDecoder::receive(std::span<std::int16_t> samples, TimePoint end) {
    ltc_decoder_write_s16(decoder_.get(), samples.data(), samples.size(), samples_);
    samples_ += std::ssize(samples);
    std::vector<TimecodeFrame> frames;
    for (LTCFrameExt read{}; ltc_decoder_read(decoder_.get(), &read) != 0;) {
        if (read.reverse != 0 || read.off_end <= read.off_start) continue;
        SMPTETimecode label{};
        ltc_frame_to_time(&label, &read.ltc, 0);
        // LTC does not say its rate, so that is measured.
        const double fps = rate_hz_ / static_cast<double>(read.off_end - read.off_start + 1);
        using enum TimecodeRate;
        const TimecodeRate rate = read.ltc.dfbit != 0 ? drop_frame : fps < 24.5 ? film : fps < 27.5 ? ebu : smpte;
        frames.push_back({{label.hours, label.mins, label.secs, label.frame},
                          rate,
                          end - from_seconds(static_cast<double>(samples_ - read.off_start) / rate_hz_)});
    }
    return frames;
}

}  // namespace followspot
