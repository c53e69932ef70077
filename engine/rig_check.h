#pragma once

// `doctor --rig`, and the console's button for it.

#include <filesystem>

#include "calibrate/rig_findings.h"

namespace followspot {

class LiveShow;

inline constexpr Duration default_rig_watch = 20s;
inline constexpr const char* default_rig_report = "followspot-rig.json";

struct RigReport {
    RigMeasurements measured;
    std::vector<Finding> findings;
};

/// Main thread. Gives the check of this show, which runs on any thread with a rig from `LiveShow::make_rig`.
std::function<RigReport(Rig&)> rig_check(LiveShow& live, Duration watch = default_rig_watch);

/// One JSON file for a bug report, with the machine's displays and drivers, and no password of a camera's.
/// `with_pictures` adds the camera's image under black and under white. Throws, naming the file.
void save_rig_report(const std::filesystem::path& file, const RigReport& report, bool with_pictures);

}  // namespace followspot
