#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/time.h"

namespace followspot {

struct SoundDeviceName {
    std::string name, description;
};

/// ALSA prints its complaints itself, and we report them once.
void quieten_alsa();

/// Those that can play, as ALSA lists them. PipeWire and PulseAudio are among them where they run.
std::vector<SoundDeviceName> sound_devices();

/// Plays stereo at `sound_rate_hz`. Any one thread but the render thread. Calls throw once the device has gone.
class SoundDevice {
public:
    /// One of `sound_devices`, or the system's default if `name` is empty.
    explicit SoundDevice(const std::string& name);
    SoundDevice(const SoundDevice&) = delete;
    SoundDevice& operator=(const SoundDevice&) = delete;
    ~SoundDevice();

    /// Waits until there is room for this many samples, and says when the first of them will be heard.
    TimePoint wait_for_room(std::size_t samples);

    /// Clips what lies outside -1 to 1.
    void write(std::span<const float> samples);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace followspot
