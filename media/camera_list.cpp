#include "media/camera_list.h"

#include <fcntl.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/descriptor.h"
#include "core/error.h"
#include "core/text.h"
#include "media/gst_support.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> entries_of(const fs::path& folder) {
    std::error_code absent;
    return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

/// Empty for a link that leads nowhere.
fs::path target_of(const fs::path& link) {
    std::error_code dangling;
    return fs::canonical(link, dangling);
}

std::string link_to(const fs::path& device, const fs::path& folder) {
    const std::set<fs::path> links = entries_of(folder);
    const auto found = std::ranges::find(links, target_of(device), target_of);
    return found == links.end() ? "" : found->string();
}

/// The links by port to each part of a device's camera, in the order of their USB interfaces. Those of one camera
/// differ only after the last colon: usb-0:3:1.0-video-index0 and usb-0:3:1.2-video-index0.
std::vector<fs::path> parts_with(const fs::path& device, const fs::path& devices) {
    const auto without_interface = [](const fs::path& link) {
        std::string name = link.filename();
        const std::size_t colon = name.rfind(':'), ending = name.rfind("-video-index");
        return name.find("-usb") != std::string::npos && colon < ending ? name.erase(colon, ending - colon) : name;
    };
    const std::string own = without_interface(link_to(device, devices / "v4l/by-path"));
    std::vector<fs::path> parts;
    for (const fs::path& link : entries_of(devices / "v4l/by-path")) {
        if (without_interface(link) == own && !target_of(link).empty()) parts.push_back(link);
    }
    return parts;
}

/// udev gives all parts of a camera the same link by serial number, and whichever is ready last gets it.
fs::path steadied(const fs::path& link, const fs::path& devices) {
    if (link.parent_path().filename() != "by-id") return link;
    const std::vector<fs::path> parts = parts_with(link, devices);
    return parts.size() > 1 ? parts.front() : link;
}

std::vector<CameraMode> fastest_of_each_size(const std::vector<CameraMode>& modes) {
    std::map<std::pair<int, int>, std::vector<CameraMode>, std::greater<>> by_size;
    for (const CameraMode& mode : modes) by_size[{mode.size.width, mode.size.height}].push_back(mode);
    std::vector<CameraMode> fastest;
    fastest.reserve(by_size.size());
    for (const auto& entry : by_size) fastest.push_back(*choose_mode(entry.second, Size()));
    return fastest;
}

/// udev writes an underscore for a space.
std::string folded(std::string_view name) {
    std::string result = lower_case(name);
    std::ranges::replace(result, ' ', '_');
    return result;
}

}  // namespace

std::optional<CameraInfo> probe_v4l2(const std::string& device) {
    if (Descriptor(open(device.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK)).get() < 0)
        return CameraInfo{.name = device,
                          .problem = errno == EACCES ? "no permission: join the group 'video'" : system_cause()};
    gst_init(nullptr, nullptr);
    GstElement* made = gst_element_factory_make("v4l2src", nullptr);
    if (made == nullptr)
        return CameraInfo{.name = device, .problem = "GStreamer has no v4l2src: install gstreamer1.0-plugins-good"};
    const GstOwner<GstElement> element(GST_ELEMENT(gst_object_ref_sink(made)));
    g_object_set(element.get(), "device", device.c_str(), nullptr);
    // A USB camera has a second device for its metadata, which fails here.
    if (gst_element_set_state(element.get(), GST_STATE_READY) == GST_STATE_CHANGE_FAILURE) return std::nullopt;
    gchar* name = nullptr;
    g_object_get(element.get(), "device-name", &name, nullptr);
    CameraInfo camera{.name = name != nullptr ? name : device,
                      .modes = modes_offered_by(element.get(), {max_image_side, max_image_side}),
                      .controls = describe_controls(*open_v4l2_controls(device))};
    g_free(name);
    gst_element_set_state(element.get(), GST_STATE_NULL);
    if (camera.modes.empty()) camera.problem = "it offers no raw, Bayer or MJPEG video";
    return camera;
}

std::vector<CameraInfo> list_cameras(const fs::path& devices, const CameraProbe& probe) {
    std::vector<CameraInfo> cameras;
    for (const fs::path& device : entries_of(devices)) {
        std::optional<CameraInfo> camera =
            device.filename().string().starts_with("video") ? probe(device) : std::nullopt;
        if (!camera) continue;
        camera->device = device;
        camera->by_serial = link_to(device, devices / "v4l/by-id");
        camera->by_port = link_to(device, devices / "v4l/by-path");
        if (const std::vector<fs::path> parts = parts_with(device, devices); parts.size() > 1) {
            camera->by_serial.clear();
            for (const fs::path& part : parts) {
                if (target_of(device) == target_of(parts.front()) && camera->by_serial.empty())
                    camera->by_serial = link_to(part, devices / "v4l/by-id");
            }
        }
        camera->all_modes = camera->modes;
        camera->modes = fastest_of_each_size(camera->modes);
        cameras.push_back(std::move(*camera));
    }
    for (CameraInfo& camera : cameras) {
        // Twins with one serial number share one link, which goes to whichever was plugged in last.
        const bool ambiguous = std::ranges::any_of(
            cameras, [&](const CameraInfo& other) { return other.name == camera.name && other.by_serial.empty(); });
        const bool has_parts = parts_with(camera.device, devices).size() > 1;
        camera.identity = !ambiguous && !has_parts  ? camera.by_serial
                          : !camera.by_port.empty() ? camera.by_port
                                                    : camera.device;
    }
    return cameras;
}

std::string find_camera(const std::string& source, const fs::path& devices) {
    if (!source.starts_with(camera_prefix)) return steadied(source, devices);
    const std::string wanted = folded(trimmed(source.substr(camera_prefix.size())));
    std::map<fs::path, fs::path> fitting;  // A link to each device.
    for (const char* folder : {"v4l/by-id", "v4l/by-path"}) {
        for (const fs::path& link : entries_of(devices / folder)) {
            const std::string name = folded(link.filename().string());
            if (name.ends_with("-video-index0") && name.find(wanted) != std::string::npos)
                fitting.emplace(target_of(steadied(link, devices)), steadied(link, devices));
        }
    }
    fitting.erase(fs::path());
    if (fitting.empty()) fail("no camera is connected that has this text in its name, serial number or port");
    if (fitting.size() > 1)
        fail(fitting.size(), " cameras match; name one, such as ", fitting.begin()->second.string());
    return fitting.begin()->second;
}

}  // namespace followspot
