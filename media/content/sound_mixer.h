#pragma once

#include "core/worker.h"
#include "media/content/sound_device.h"
#include "media/content/sound_track.h"

namespace followspot {

struct Voice {
    Voice(const std::string& file, const ClipInfo& info, const PlayRange& range, Duration travel,
          std::shared_ptr<Mailbox<PlayClock>> playhead);

    std::string name;
    SoundTrack track;
    std::shared_ptr<Mailbox<PlayClock>> clock;  ///< Only the mixer reads it.
    std::atomic<Duration> rest;                 ///< The travel at which it waits while its look is off.
    bool broken = false;                        ///< The mixer's own.
};

/// Plays voices on one device, which it holds only while it has some. A device that fails is tried again, and the
/// picture is never held up. Any thread but the render thread.
class SoundMixer {
public:
    SoundMixer();

    /// It plays for as long as the caller keeps it.
    void add(const std::shared_ptr<Voice>& voice);

    /// As `SoundDevice` takes it.
    void set_device(const std::string& name);

    /// Why a voice or the device has just failed; empty if none has.
    std::string problem() const;

private:
    std::vector<std::shared_ptr<Voice>> voices();
    void feed();
    void play();

    Guarded<std::vector<std::weak_ptr<Voice>>> voices_;
    Guarded<std::string> wanted_device_;

    // Of the playing thread.
    std::string device_name_;
    std::optional<SoundDevice> device_;
    TimePoint retry_at_;

    Worker feeder_, player_;
};

}  // namespace followspot
