#pragma once

// Measures a rig while its show runs. `judge_rig` says what the figures mean.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "calibrate/rig.h"
#include "core/records.h"
#include "media/source.h"
#include "world/observer.h"

namespace followspot {

/// What the running show's threads have to tell, which a Rig does not.
struct ShowReadings {
    std::vector<FrameRecord> frames;  ///< The projector's, oldest first.
    Duration camera_delay{};          ///< From a frame's time stamp until it arrives.
    Duration assumed_delay{};         ///< From vblank to photon, as the show believes it.
    SourceStatus source;
    ObserverStatus observer;
    std::string detection_failure;
    Duration inference{};  ///< For one frame.
    std::string renderer;
    bool draws_in_software = false;
    bool has_window = false, composited = false, wayland = false;
};

/// Gives the readings, with the projector's frames of this much of the recent past.
using ReadShow = std::function<ShowReadings(Duration)>;

struct ProjectorTiming {
    int frames = 0, missed = 0;
    int slow_draws = 0;      ///< Frames whose drawing alone took most of a refresh.
    double vsync_share = 0;  ///< Of the frames, those that were timed by the display.
    double rate_hz = 0, mode_hz = 0;
    Duration draw{};  ///< The median.
    Duration lead{};  ///< From the start of drawing to vblank.
};

struct CameraTiming {
    int frames = 0;
    double fps = 0;     ///< As delivered.
    Duration period{};  ///< The usual time between two frames.
    Duration jitter{};  ///< The RMS distance of a time stamp from that beat.
};

/// The mean level of the camera's image, from 0 to 255, as the projector goes from black to white.
struct BrightnessStep {
    double dark = 0, peak = 0, settled = 0;
};

struct RigMeasurements {
    ShowReadings show;
    ProjectorTiming projector;
    CameraTiming camera;
    BrightnessStep step;
    std::optional<Duration> light_delay;  ///< From vblank to the time stamp of the frame that sees it.
    Duration delay_uncertainty{};
    std::string camera_problem, delay_problem;  ///< Why these could not be measured.
    Frame dark_picture, lit_picture;
};

ProjectorTiming projector_timing(const std::vector<FrameRecord>& frames);

/// Watches the show for `watch`, times the camera, and projects black, white and stripes. A camera that fails or sees
/// nothing is a result. It throws only what the rig's `progress` does.
RigMeasurements measure_rig(Rig& rig, const ReadShow& read, Duration watch);

}  // namespace followspot
