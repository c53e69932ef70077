#pragma once

#include <string>

#include "app/kiosk/link.h"

namespace followspot {

/// Decides when the kiosk's engine must be restarted, and how soon. Reads no clock.
class Watchdog {
public:
    void started(TimePoint now);
    void feel(const Heartbeat& heartbeat, TimePoint now);

    /// The engine is not to blame for the time until now, as when its display was away.
    void excuse(TimePoint now) { last_frame_ = last_heartbeat_ = now; }

    /// Why the engine must go; empty while it is well.
    std::string complaint(TimePoint now) const;

    /// The engine has died or been killed. Returns when to start the next: later as failures follow each other.
    TimePoint failed(TimePoint now);

    /// Engines in a row that failed before their first frame.
    int false_starts() const { return false_starts_; }

private:
    std::optional<Heartbeat> heartbeat_;
    bool has_drawn_ = false;
    TimePoint start_, last_frame_, last_heartbeat_;
    TimePoint next_gpu_restart_;
    Duration back_off_{};
    int false_starts_ = 0;
};

/// The figures of one hour, through however many engines.
class HourTally {
public:
    void add(const Heartbeat& heartbeat);
    void count_restart() { ++restarts_; }

    /// A line for the log; and starts again.
    std::string take();

private:
    std::uint64_t frames_ = 0, missed_ = 0;
    double output_ms_ = 0, slowest_frame_ms_ = 0;
    int restarts_ = 0;
};

}  // namespace followspot
