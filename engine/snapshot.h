#pragma once

#include "core/quality_policy.h"
#include "engine/pending_change.h"
#include "engine/status.h"
#include "show/settings.h"

namespace followspot {

class LiveShow;

/// How one part is doing, and if not well, what to do about it.
struct Health {
    enum class Level { good, doubtful, bad };

    Level level = Level::good;
    std::string words;
};

/// All that the console shows of a running show, as plain values.
struct Snapshot {
    EngineStatus status;
    RunStatistics period;  ///< Since the operator's last reset.
    RecentTiming recent;
    Frame sensor, output;
    Size output_size;
    std::optional<Calibration> calibration;  ///< In use.
    Duration light_delay{};
    std::string calibration_problem;
    std::vector<PendingChange> pending;
    bool waits_for_display = false;
    Quality quality;

    const CameraStatus& camera() const { return status.cameras.front(); }
    bool is_loading_model() const;

    /// Between the sensor's image and the output, both from (0, 0) to (1, 1), at the calibration's own height.
    Vec2 sensor_to_output(Vec2 place) const;
    Vec2 output_to_sensor(Vec2 place) const;

    /// Between the sensor's image and the same turned and mirrored.
    Vec2 sensor_to_turned(Vec2 place) const;
    Vec2 turned_to_sensor(Vec2 place) const;

    /// In words, whatever the track's class.
    std::string name_of(const Track& track) const;
};

/// How far back `recent` goes.
inline constexpr Duration snapshot_history = 10s;

Snapshot take_snapshot(LiveShow& live);

Health camera_health(const Snapshot& snapshot);
Health detector_health(const Snapshot& snapshot);
Health projector_health(const Snapshot& snapshot, const Settings& settings);

}  // namespace followspot
