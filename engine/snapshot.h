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

/// One of a show's cameras and one of its outputs, counted from 0.
struct DevicePair {
    std::size_t camera = 0, output = 0;

    bool operator==(const DevicePair&) const = default;
};

/// All that the console shows of a running show, as plain values.
struct Snapshot {
    EngineStatus status;
    std::size_t worst_output = 0;  ///< The one whose frames the next two tell of.
    RunStatistics period;          ///< Since the operator's last reset.
    RecentTiming recent;           ///< Its work and latency are always the first camera's.
    DevicePair devices;            ///< Those that the pictures, the size and the calibration are of.
    Frame sensor, output;
    Size output_size;
    std::optional<Calibration> calibration;  ///< In use.
    Duration light_delay{};
    std::string calibration_problem;
    std::vector<PendingChange> pending;
    bool waits_for_display = false;
    Quality quality;

    const CameraStatus& camera() const { return status.cameras[devices.camera]; }
    const Beam& beam() const { return status.world->venue->beams[devices.output]; }
    /// Of the worst output.
    Duration refresh_period() const { return status.outputs[worst_output].run.period; }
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

/// A device that is not running yet, or no longer, gives way to the last one that is.
Snapshot take_snapshot(LiveShow& live, DevicePair devices = {});

/// From this many refreshes on, a frame has missed one.
inline constexpr double late_periods = 1.5;

struct OutputTiming {
    Duration refresh_period{}, slowest_in_minute{};
    std::uint64_t missed = 0;
};

/// The one with the latest frame of the last minute, in its own refreshes. If none was late, the one that has missed
/// most, and of those the one with the lowest minimum FPS.
std::size_t worst_of(std::span<const OutputTiming> outputs);

Health camera_health(const Snapshot& snapshot);
Health detector_health(const Snapshot& snapshot);
Health projector_health(const Snapshot& snapshot, const Settings& settings);

}  // namespace followspot
