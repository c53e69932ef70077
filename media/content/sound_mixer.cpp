#include "media/content/sound_mixer.h"

#include <utility>

#include "core/error.h"
#include "media/codec/modules.h"

namespace followspot {
namespace {

constexpr std::size_t block_samples = sound_channels * sound_rate_hz / 200;

/// A playhead that has not been moved for this long belongs to a look that is no longer on.
constexpr Duration longest_silence = 120ms;

}  // namespace

Voice::Voice(const std::string& file, const ClipInfo& info, const PlayRange& range, Duration travel,
             std::shared_ptr<Mailbox<PlayClock>> playhead)
    : name(file),
      track([file, origin = info.sound_origin] { return video_module().open_sound(file, origin); }, range, travel),
      clock(std::move(playhead)),
      rest(travel) {}

SoundMixer::SoundMixer()
    : feeder_("sound files", [this] { feed(); }),
      player_("sound", Worker::Urgency::real_time,
              [this](const Worker::Repeat& repeat) { repeat([this] { play(); }); }) {}

void SoundMixer::add(const std::shared_ptr<Voice>& voice) {
    voices_.with([&](auto& all) { all.push_back(voice); });
}

void SoundMixer::set_device(const std::string& name) {
    wanted_device_.with([&](std::string& wanted) { wanted = name; });
}

std::string SoundMixer::problem() const {
    const std::string of_device = player_.failure();
    return of_device.empty() ? feeder_.failure() : "no sound: " + of_device;
}

std::vector<std::shared_ptr<Voice>> SoundMixer::voices() {
    return voices_.with([](auto& all) {
        std::erase_if(all, [](const auto& voice) { return voice.expired(); });
        std::vector<std::shared_ptr<Voice>> kept;
        for (const std::weak_ptr<Voice>& voice : all) {
            if (std::shared_ptr<Voice> alive = voice.lock()) kept.push_back(std::move(alive));
        }
        return kept;
    });
}

void SoundMixer::feed() {
    bool has_more = false;
    for (const std::shared_ptr<Voice>& voice : voices()) {
        if (std::exchange(voice->broken, true)) continue;
        has_more = about(voice->name, [&] { return voice->track.fill(); }) || has_more;
        voice->broken = false;
    }
    if (!has_more) std::this_thread::sleep_for(5ms);
}

void SoundMixer::play() {
    const std::vector<std::shared_ptr<Voice>> playing = voices();
    const std::string wanted = wanted_device_.copy();
    if (std::exchange(device_name_, wanted) != wanted || playing.empty()) device_.reset();
    if (playing.empty() || Clock::now() < retry_at_) {
        std::this_thread::sleep_for(5ms);
        return;
    }
    try {
        if (!device_) device_.emplace(wanted);
        const TimePoint heard = device_->wait_for_room(block_samples);
        std::array<float, block_samples> samples{};
        for (const std::shared_ptr<Voice>& voice : playing) {
            const PlayClock& clock = voice->clock->read();
            const bool is_on = clock.photon > Clock::now() - longest_silence;
            voice->track.mix(samples, heard, is_on ? clock : PlayClock{.photon = heard, .travel = voice->rest});
        }
        device_->write(samples);
    } catch (const Error&) {
        device_.reset();
        retry_at_ = Clock::now() + 500ms;
        throw;
    }
}

}  // namespace followspot
