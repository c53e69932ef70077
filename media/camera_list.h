#pragma once

// Cameras by serial number and by port. udev keeps a link for each under /dev/v4l, whatever number the device gets.

#include <filesystem>
#include <functional>

#include "media/camera.h"

namespace followspot {

inline constexpr std::string_view camera_prefix = "camera:";

struct CameraInfo {
    std::string name;
    /// What a show should name: `by_serial` if that tells it from the others, or else `by_port`, or else `device`.
    std::string identity;
    std::string by_serial, by_port;  ///< Sources; empty if the system has none.
    std::string device;
    std::vector<CameraMode> modes;  ///< The fastest of each size, the largest first.
    std::vector<CameraMode> all_modes;
    std::vector<ControlInfo> controls;
    std::string problem;  ///< Why it cannot be used; empty if it can.
};

/// Asks a device for its name, modes and controls. Nothing if it is not a camera.
using CameraProbe = std::function<std::optional<CameraInfo>(const std::string& device)>;
std::optional<CameraInfo> probe_v4l2(const std::string& device);

/// Any thread. Opens each camera, one that is in use included, which can take a second.
std::vector<CameraInfo> list_cameras(const std::filesystem::path& devices = "/dev",
                                     const CameraProbe& probe = probe_v4l2);

/// The path to open now for a source that is a device, a link under /dev/v4l, or camera:TEXT with part of one camera's
/// name, serial number or port. Throws if no camera or more than one fits. Opens none.
/// Where the parts of one camera, such as colour and infrared, share a serial number, that means the first part.
std::string find_camera(const std::string& source, const std::filesystem::path& devices = "/dev");

}  // namespace followspot
