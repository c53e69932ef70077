#include "media/content/sound_device.h"

#include <alsa/asoundlib.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <thread>

#include "core/error.h"
#include "core/text.h"
#include "media/codec/decoder.h"

namespace followspot {
namespace {

/// Sound follows the picture, so a clip's start loses about this much, less the time for which a frame is drawn ahead.
constexpr std::chrono::microseconds buffer_length = 40ms;
constexpr Duration longest_stall = 1s;

void ignore_complaint(const char* /*file*/, int /*line*/, const char* /*function*/, int /*error*/,
                      const char* /*format*/, ...) {}

std::string hint_of(const void* hint, const char* key) {
    const std::unique_ptr<char, decltype(&std::free)> value(snd_device_name_get_hint(hint, key), std::free);
    return value ? value.get() : "";
}

}  // namespace

void quieten_alsa() {
    static std::once_flag once;
    std::call_once(once, snd_lib_error_set_handler, ignore_complaint);
}

std::vector<SoundDeviceName> sound_devices() {
    quieten_alsa();
    std::vector<SoundDeviceName> devices;
    void** hints = nullptr;
    if (snd_device_name_hint(-1, "pcm", &hints) < 0) return devices;
    for (void** hint = hints; *hint != nullptr; ++hint) {
        std::string description = hint_of(*hint, "DESC");
        std::ranges::replace(description, '\n', ' ');
        if (hint_of(*hint, "IOID") != "Input") devices.push_back({hint_of(*hint, "NAME"), description});
    }
    snd_device_name_free_hint(hints);
    return devices;
}

struct SoundDevice::State {
    std::string subject;
    std::unique_ptr<snd_pcm_t, decltype(&snd_pcm_close)> pcm{nullptr, snd_pcm_close};
    std::vector<std::int16_t> words;

    void check(long status) const {
        if (status < 0) fail(subject, ": ", snd_strerror(static_cast<int>(status)));
    }

    /// Running dry is no failure: the device starts again.
    void recover(long status) const {
        if (status < 0 && status != -EAGAIN) check(snd_pcm_recover(pcm.get(), static_cast<int>(status), 1));
    }
};

SoundDevice::SoundDevice(const std::string& name) : state_(std::make_unique<State>()) {
    quieten_alsa();
    state_->subject = name.empty() ? "the default sound device" : "the sound device " + excerpt(name);
    // ALSA takes names that write files and start programs, which a show from elsewhere must not be able to give.
    if (!name.empty() && std::ranges::count(sound_devices(), name, &SoundDeviceName::name) == 0)
        fail(state_->subject, " is not connected; 'followspot doctor' lists those that are");
    snd_pcm_t* pcm = nullptr;
    state_->check(
        snd_pcm_open(&pcm, name.empty() ? "default" : name.c_str(), SND_PCM_STREAM_PLAYBACK, SND_PCM_NONBLOCK));
    state_->pcm.reset(pcm);
    state_->check(snd_pcm_set_params(pcm, SND_PCM_FORMAT_S16, SND_PCM_ACCESS_RW_INTERLEAVED, sound_channels,
                                     sound_rate_hz, 1, buffer_length.count()));
}

SoundDevice::~SoundDevice() = default;

TimePoint SoundDevice::wait_for_room(std::size_t samples) {
    snd_pcm_t* pcm = state_->pcm.get();
    for (const TimePoint end = Clock::now() + longest_stall;;) {
        // Some devices always have room, and must not be fed flat out.
        std::this_thread::sleep_for(1ms);
        const snd_pcm_sframes_t room = snd_pcm_avail(pcm);
        state_->recover(room);
        if (room * sound_channels >= static_cast<long>(samples)) break;
        // It starts by itself only when it is quite full, which blocks of our size may never make it.
        if (room >= 0 && snd_pcm_state(pcm) == SND_PCM_STATE_PREPARED) state_->check(snd_pcm_start(pcm));
        if (Clock::now() > end) fail(state_->subject, " has stopped playing");
    }
    snd_pcm_sframes_t queued = 0;
    state_->recover(snd_pcm_delay(pcm, &queued));
    return Clock::now() + from_seconds(std::max(static_cast<double>(queued), 0.0) / sound_rate_hz);
}

void SoundDevice::write(std::span<const float> samples) {
    state_->words.resize(samples.size());
    std::ranges::transform(samples, state_->words.begin(), [](float sample) {
        return static_cast<std::int16_t>(std::lrint(std::clamp(sample, -1.0F, 1.0F) * INT16_MAX));
    });
    state_->recover(snd_pcm_writei(state_->pcm.get(), state_->words.data(), samples.size() / sound_channels));
}

}  // namespace followspot
