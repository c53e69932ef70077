#include "io/ltc_input.h"

#include <alsa/asoundlib.h>

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "core/worker.h"
#include "io/timecode_follower.h"
#include "media/content/sound_device.h"

namespace followspot {
namespace {

constexpr int rate_hz = 48000, block = 240;

/// One channel of a sound input.
class SoundInput {
public:
    SoundInput(const std::string& device, int channel) : channel_(channel - 1), channels_(std::max(channel, 2)) {
        constexpr unsigned buffer_us = 40'000;
        snd_pcm_t* opened = nullptr;
        check(snd_pcm_open(&opened, device.c_str(), SND_PCM_STREAM_CAPTURE, SND_PCM_NONBLOCK));
        pcm_ = {opened, snd_pcm_close};
        // Asked for one channel, ALSA would mix both of a stereo input.
        check(snd_pcm_set_params(opened, SND_PCM_FORMAT_S16, SND_PCM_ACCESS_RW_INTERLEAVED, channels_, rate_hz, 1,
                                 buffer_us));
        check(snd_pcm_start(opened));
    }

    /// Waits only a moment. `end` is set to when the last of them was heard.
    std::vector<std::int16_t> read(TimePoint& end) {
        constexpr int patience_ms = 50;
        std::vector<std::int16_t> all(static_cast<std::size_t>(block) * channels_), own;
        snd_pcm_wait(pcm_.get(), patience_ms);
        const snd_pcm_sframes_t count = snd_pcm_readi(pcm_.get(), all.data(), block);
        if (count < 0 && count != -EAGAIN) {
            check(snd_pcm_recover(pcm_.get(), static_cast<int>(count), 1));
            snd_pcm_start(pcm_.get());
        }
        snd_pcm_sframes_t waiting = 0;
        snd_pcm_delay(pcm_.get(), &waiting);
        end = Clock::now() - from_seconds(static_cast<double>(waiting) / rate_hz);
        for (long i = 0; i < count; ++i) own.push_back(all[i * channels_ + channel_]);
        return own;
    }

private:
    static void check(int status) {
        if (status < 0) fail(snd_strerror(status));
    }

    int channel_, channels_;
    std::shared_ptr<snd_pcm_t> pcm_;
};

class LtcInput final : public Input {
public:
    LtcInput(const TimecodeSettings& settings, Notify notify)
        : settings_(settings),
          notify_(std::move(notify)),
          sound_(std::in_place, settings.device, settings.channel),
          thread_("ltc", [this] { receive(); }) {}

    std::vector<Command> take(const Show& show, const ShaderInputs& /*shader_inputs*/, TimePoint now) override {
        const std::lock_guard lock(mutex_);
        follower_.advance(show.settings.timecode, now);
        return {};
    }

    std::optional<TimecodeReading> timecode() const override {
        const std::lock_guard lock(mutex_);
        return follower_.reading();
    }

    Connections connections() const override {
        const std::lock_guard lock(mutex_);
        Connection connection = follower_.connection();
        if (!fault_.empty()) connection.fault = fault_;
        return {connection};
    }

private:
    void receive() {
        try {
            if (!sound_) sound_.emplace(settings_.device, settings_.channel);
            TimePoint end;
            std::vector<std::int16_t> samples = sound_->read(end);
            const std::vector<TimecodeFrame> frames = decoder_.receive(samples, end);
            const std::lock_guard lock(mutex_);
            fault_.clear();
            for (const TimecodeFrame& frame : frames) follower_.receive(frame, Clock::now());
        } catch (const Error& error) {
            sound_.reset();
            std::unique_lock lock(mutex_);
            const bool is_news = std::exchange(fault_, error.what()).empty();
            lock.unlock();
            if (is_news) notify_(Severity::warning, text("LTC: ", error.what(), "; waiting for the sound input"));
            std::this_thread::sleep_for(250ms);
        }
    }

    TimecodeSettings settings_;
    Notify notify_;
    std::optional<SoundInput> sound_;
    LtcDecoder decoder_{rate_hz};

    mutable std::mutex mutex_;
    TimecodeFollower follower_{"LTC"};
    std::string fault_;

    Worker thread_;
};

}  // namespace

std::unique_ptr<Input> listen_for_ltc(const TimecodeSettings& settings, const Notify& notify) {
    quieten_alsa();
    auto input = about(text("LTC: the sound input ", excerpt(settings.device)),
                       [&] { return std::make_unique<LtcInput>(settings, notify); });
    notify(Severity::info, text("Listening for LTC on channel ", settings.channel, " of ", settings.device));
    return input;
}

}  // namespace followspot
