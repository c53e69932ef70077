#include "media/content/sound_track.h"

#include <cmath>

namespace followspot {
namespace {

std::int64_t pairs_in(Duration time) {
    return std::llround(to_seconds(time) * sound_rate_hz);
}

template <typename Samples>
std::int64_t pairs_of(const Samples& samples) {
    return std::ssize(samples) / sound_channels;
}

}  // namespace

SoundTrack::SoundTrack(std::function<std::unique_ptr<SoundDecoder>()> open, const PlayRange& range, Duration travel)
    : open_(std::move(open)), range_(range), ahead_start_(pairs_in(travel)) {}

void SoundTrack::read_clip(std::int64_t place, std::span<float> samples) {
    // Stamps are rounded, so blocks are joined end to end unless there is a real gap.
    const std::int64_t slack = pairs_in(4ms), end = place + pairs_of(samples);
    if (clip_place_ != place) {
        decoder_->seek(from_seconds(static_cast<double>(place) / sound_rate_hz));
        block_.clear();
        block_start_.reset();
    }
    clip_place_ = end;
    for (;;) {
        const std::int64_t start = block_start_.value_or(place), block_end = start + pairs_of(block_);
        const std::int64_t from = std::max(start, place), to = std::min(block_end, end);
        if (from < to)
            std::copy_n(block_.begin() + sound_channels * (from - start), sound_channels * (to - from),
                        samples.begin() + sound_channels * (from - place));
        std::optional<SoundBlock> next = block_end < end ? decoder_->next() : std::nullopt;
        if (!next) return;
        const std::int64_t stamped = pairs_in(next->time);
        block_start_ = block_start_ && std::abs(stamped - block_end) < slack ? block_end : stamped;
        block_ = std::move(next->samples);
    }
}

void SoundTrack::read_travel(std::int64_t place, std::span<float> samples) {
    while (!samples.empty()) {
        // Each lap's start is rounded afresh, so that no error adds up.
        const Duration travel = from_seconds((static_cast<double>(place) + 0.5) / sound_rate_hz);
        const Duration lap_start = range_.repeats() ? travel - travel % range_.lap() : Duration::zero();
        const std::int64_t audible = pairs_in(lap_start + range_.length()) - place;
        const std::int64_t left = audible > 0        ? audible
                                  : range_.repeats() ? pairs_in(lap_start + range_.lap()) - place
                                                     : pairs_of(samples);
        const std::int64_t count = std::clamp<std::int64_t>(left, 1, pairs_of(samples));
        if (audible > 0)
            read_clip(pairs_in(range_.in) + place - pairs_in(lap_start), samples.first(sound_channels * count));
        samples = samples.subspan(sound_channels * count);
        place += count;
    }
}

bool SoundTrack::fill() {
    std::unique_lock lock(mutex_);
    if (pairs_of(ahead_) >= pairs_in(2s)) return false;
    const std::int64_t place = ahead_start_ + pairs_of(ahead_);
    lock.unlock();
    if (!decoder_) decoder_ = open_();
    std::vector<float> samples(sound_channels * pairs_in(100ms));
    read_travel(place, samples);
    lock.lock();
    if (place == ahead_start_ + pairs_of(ahead_)) ahead_.insert(ahead_.end(), samples.begin(), samples.end());
    return true;
}

void SoundTrack::want_from(std::int64_t place) {
    // The decoder is quick, and a seek is not, so it is left to catch up with what is only a little ahead.
    const std::int64_t held = pairs_of(ahead_), step = place - ahead_start_, history = pairs_in(100ms);
    if (step < 0 || step > held + pairs_in(2s)) {
        ahead_.clear();
        ahead_start_ = std::max<std::int64_t>(place - history / 2, 0);
    } else if (const std::int64_t stale = std::min(step - history, held); stale > 0) {
        ahead_.erase(ahead_.begin(), ahead_.begin() + sound_channels * stale);
        ahead_start_ += stale;
    }
}

/// On a Catmull-Rom spline: straight lines would dull the treble as the place slides between samples.
float SoundTrack::sample_at(double place, int channel) const {
    const double whole = std::floor(place);
    const std::int64_t first = static_cast<std::int64_t>(whole) - 1 - ahead_start_;
    if (first < 0 || first + 4 > pairs_of(ahead_)) return 0;
    const auto at = [&](int i) { return ahead_[sound_channels * (first + i) + channel]; };
    const float a = at(0), b = at(1), c = at(2), d = at(3), t = static_cast<float>(place - whole);
    return b + 0.5F * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

void SoundTrack::mix(std::span<float> samples, TimePoint heard, const PlayClock& clock) {
    // A device reports its delay roughly, so only a large lag is believed at once. The trim is too small to be heard.
    constexpr double largest_lag_s = 0.04, largest_mean_lag_s = 0.01, mean_over_s = 0.25, catch_up_s = 1.5;
    constexpr double largest_trim = 0.004;
    const std::int64_t count = pairs_of(samples);
    const double wanted = (to_seconds(clock.travel) + clock.speed * to_seconds(heard - clock.photon)) * sound_rate_hz;
    const bool plays = clock.speed > 0;
    if (gain_ == 0) {
        place_ = wanted;
        mean_lag_s_ = 0;
    }
    const double lag_s = plays ? (wanted - place_) / (clock.speed * sound_rate_hz) : 0;
    mean_lag_s_ += (lag_s - mean_lag_s_) * std::min(static_cast<double>(count) / sound_rate_hz / mean_over_s, 1.0);
    // To stop or to jump, it fades out over one block, and so makes no click.
    const bool in_step = std::abs(lag_s) < largest_lag_s && std::abs(mean_lag_s_) < largest_mean_lag_s;
    const float gain = plays && in_step ? clock.gain : 0;
    const double step =
        (plays ? clock.speed : 1) * (1 + std::clamp(mean_lag_s_ / catch_up_s, -largest_trim, largest_trim));

    const std::lock_guard lock(mutex_);
    want_from(std::max<std::int64_t>(std::llround(place_), 0));
    for (std::int64_t i = 0; i < count && (gain > 0 || gain_ > 0); ++i, place_ += step) {
        const float level = std::lerp(gain_, gain, static_cast<float>(i) / static_cast<float>(count));
        for (int channel = 0; channel < sound_channels; ++channel)
            samples[sound_channels * i + channel] += level * sample_at(place_, channel);
    }
    gain_ = gain;
}

}  // namespace followspot
