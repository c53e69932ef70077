#pragma once

#include "calibrate/aim_correction.h"
#include "engine/telemetry.h"
#include "media/source.h"
#include "world/observer.h"
#include "world/world_state.h"

namespace followspot {

/// Its name is empty while its thread has no observer.
struct ObserverReport : ObserverStatus {
    std::string failure;  ///< What it has thrown since its last observation.
    Duration silence{};   ///< Since its thread last took a step. It grows while the observer hangs.
};

struct CameraStatus {
    SourceStatus source;
    std::vector<ObserverReport> observers{1};  ///< Never empty.
    Frame frame;                               ///< Of the newest observation.
};

struct OutputStatus {
    RunStatistics run;
    bool is_away = false;  ///< Its display is unplugged or off.
    SelfAimStatus self_aim;
};

struct EngineStatus {
    std::vector<CameraStatus> cameras{1};
    SharedWorld world = std::make_shared<const WorldState>();
    std::uint32_t tracks_seen = 0;
    std::uint32_t locked = 0;
    RunStatistics run;
    std::string tracking_failure, output_failure;  ///< Within the last second.
    SelfAimStatus self_aim;
    std::vector<OutputStatus> outputs;  ///< `run` and `self_aim` are the first's.

    const ObserverReport& first_observer() const { return cameras.front().observers.front(); }

    /// Of all observers.
    Duration longest_silence() const;
    bool gpu_failed() const;

    /// Such as "camera 2: it is unplugged", for the first of several cameras or projectors that has failed; else empty.
    std::string failed_camera() const;
    std::string failed_projector() const;

    /// Why objects are not being found or followed; empty if they are.
    std::string detection_failure() const;
};

}  // namespace followspot
