#include "app/kiosk/doctor.h"

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <iostream>

#include "app/run/json.h"
#include "core/text.h"
#include "gpu/cuda_device.h"
#include "gpu/driver_environment.h"
#include "gpu/interop_ring.h"
#include "gpu/nvidia_driver.h"
#include "media/camera_list.h"
#include "media/codec/modules.h"
#include "media/content/sound_device.h"
#include "media/gst_support.h"
#include "show/settings.h"

namespace followspot {
namespace {

using Findings = std::vector<Finding>;

constexpr const char* nvidia_remedy =
    "install NVIDIA's driver (nvidia-driver on Debian, 'ubuntu-drivers install' on Ubuntu) and restart";

/// The first line of a file of the kernel's; empty if there is none.
std::string kernel_says(const std::filesystem::path& file) {
    std::string line;
    std::getline(std::ifstream(file), line);
    return line;
}

bool has_nvidia_card() {
    std::error_code missing;
    return std::ranges::any_of(std::filesystem::directory_iterator("/sys/bus/pci/devices", missing),
                               [](const auto& device) { return kernel_says(device.path() / "vendor") == "0x10de"; });
}

/// Returns whether CUDA works.
bool examine_gpu(Findings& findings) {
    std::optional<CudaDevice> device;
    std::string cuda_problem;
    try {
        device = use_cuda_device(0);
    } catch (const Error& error) {
        cuda_problem = error.what();
    }
    const bool card = device || has_nvidia_card();
    const std::string driver = nvidia_driver_version();
    findings.push_back(card ? Finding{"GPU", device ? device->name : "an NVIDIA card"}
                            : Finding{"GPU", "no NVIDIA card, so detection runs on the CPU",
                                      "use a small model such as yolox_nano, or fit an NVIDIA card"});
    findings.push_back(device || !driver.empty() ? Finding{"driver", std::string(trimmed("NVIDIA " + driver))}
                                                 : Finding{"driver", "NVIDIA's driver is not loaded",
                                                           text(card ? "" : "with an NVIDIA card, ", nvidia_remedy)});
    findings.push_back(
        device ? Finding{"CUDA", text("up to ", device->driver_version / 1000, ".", device->driver_version % 1000 / 10,
                                      ", compute capability ", fixed(device->capability / 10.0, 1))}
               : Finding{"CUDA", cuda_problem, cuda_advice(driver)});
    return device.has_value();
}

/// Returns whether there is an X server.
bool examine_desktop(Findings& findings) {
    std::vector<DisplayInfo> displays;
    try {
        displays = list_displays();
    } catch (const Error&) {
        findings.push_back({"displays", "no X server answers", "run it from a desktop; --headless needs none"});
        findings.push_back({"compositor", "not known without an X server"});
        return false;
    }
    for (const DisplayInfo& display : displays) {
        if (is_ghost(display) && displays.size() > 1) {
            findings.push_back({"display", display.connector + " is left over from the boot screen, and shows nothing",
                                display.on ? "xrandr --output " + display.connector + " --off" : ""});
            continue;
        }
        const std::string rate = fixed(display.fastest_hz, 0);
        findings.push_back(
            {"display",
             text(describe(display), display.refresh_hz > 0 || !display.on ? "" : ", rate unknown",
                  display.primary ? ", primary" : "", "; --display '", identity_of(display, displays), "'"),
             display.fastest_hz < display.refresh_hz + 1
                 ? ""
                 : text("it can do ", rate, " Hz: xrandr --output ", display.connector, " --mode ", display.size.width,
                        "x", display.size.height, " --rate ", rate)});
    }
    const std::optional<DisplayInfo> projector = pick_projector(displays, "");
    findings.push_back(projector ? Finding{"projector", "by default " + projector->connector}
                                 : Finding{"projector", "no second display, so the picture is a window",
                                           "connect one and extend the desktop onto it, or use --kiosk"});
    findings.push_back(
        is_wayland_session() ? Finding{"compositor", "Wayland, where frame timing is not exact",
                                       "choose an Xorg session at the login screen"}
        : has_compositor()
            ? Finding{"compositor", "running; Followspot asks it to bypass the projector's window",
                      "'followspot doctor --rig' tells whether it does; if not, turn it off or use the kiosk"}
            : Finding{"compositor", "none"});
    return true;
}

void examine_opengl(Findings& findings, bool desktop, bool cuda) {
    constexpr const char* remedy =
        "install the GPU's driver; for Intel and AMD that is libgl1-mesa-dri and libegl-mesa0";
    try {
        const std::unique_ptr<GlSystem> gl = desktop ? make_desktop_gl({}) : make_headless_gl();
        findings.push_back(
            {"OpenGL", text(gl->renderer(), ", ", gl->version(), gl->draws_in_software() ? "; drawn by the CPU" : ""),
             gl->draws_in_software() ? remedy : ""});
        const std::unique_ptr<GlContext> context = gl->make_hidden_context();
        const CurrentContext current(*context);
        findings.push_back(cuda && InteropRing().connect_cuda(0)
                               ? Finding{"interop", "CUDA and OpenGL share buffers"}
                               : Finding{"interop", "not available, so detections are copied through the CPU",
                                         cuda ? "plug the projector into the NVIDIA card, or turn PRIME offload on"
                                              : "it needs CUDA"});
    } catch (const Error& error) {
        findings.push_back({"OpenGL", error.what(), remedy});
    }
}

void examine_scheduling(Findings& findings) {
    rlimit limit{};
    getrlimit(RLIMIT_RTPRIO, &limit);
    findings.push_back(
        limit.rlim_cur > 0 || geteuid() == 0
            ? Finding{"priority", "drawing can use real-time priority"}
            : Finding{"priority", "other programs can delay drawing",
                      text("add '", g_get_user_name(), " - rtprio 1' to /etc/security/limits.conf and log in again")});
}

void examine_cameras(Findings& findings) {
    const std::vector<CameraInfo> cameras = list_cameras();
    if (cameras.empty())
        findings.push_back({"cameras", "none", "plug one in; --source also takes a file, a URL or sim"});
    for (const CameraInfo& camera : cameras) {
        const std::optional<CameraMode> mode = choose_mode(camera.modes, CameraSettings().size);
        const std::string state =
            mode ? text(mode->size.width, "x", mode->size.height, " at ", fixed(mode->fps(), 0), " FPS")
                 : "no usable mode";
        findings.push_back({"camera",
                            text(camera.name, ", ", camera.problem.empty() ? state : camera.problem, "; --source '",
                                 camera.identity, "'"),
                            !camera.problem.empty() ? text("check its cable, and that you may use it: sudo adduser ",
                                                           g_get_user_name(), " video")
                            : !mode || mode->fps() < 50
                                ? "light follows better at 60 FPS: try a smaller --camera-size, or a USB 3 port"
                                : ""});
    }
}

void examine_codecs(Findings& findings) {
    struct Need {
        const char *what, *element, *package;
    };
    constexpr std::array needs{Need{"video decoding", "decodebin", "plugins-base"},
                               Need{"cameras", "v4l2src", "plugins-good"},
                               Need{"HTTP", "souphttpsrc", "plugins-good"},
                               Need{"RTSP", "rtspsrc", "plugins-good"},
                               Need{"H.264", "avdec_h264", "libav"},
                               Need{"H.265", "avdec_h265", "libav"}};
    gst_init(nullptr, nullptr);
    std::string present;
    for (const auto& [what, element, package] : needs) {
        if (!GstOwner<GstElementFactory>(gst_element_factory_find(element))) {
            findings.push_back({"codecs", text("no ", what), text("sudo apt-get install gstreamer1.0-", package)});
        } else if (what != needs[0].what) {
            present += text(present.empty() ? "" : ", ", what);
        }
    }
    if (!present.empty()) findings.push_back({"codecs", present});
}

void examine_media(Findings& findings) {
    for (const auto& [what, problem] :
         {std::pair{"video files", video_module_problem()}, {"images", still_module_problem()}})
        findings.push_back({"media", text(what, ": ", problem.empty() ? "can be read" : problem),
                            problem.empty() ? "" : "install Followspot again, with its folder lib/followspot"});
    for (const auto& [name, description] : sound_devices())
        findings.push_back({"sound", text(name, " (", description, ")")});
}

}  // namespace

void run_doctor(bool json) {
    Findings findings;
    const bool cuda = examine_gpu(findings), desktop = examine_desktop(findings);
    examine_opengl(findings, desktop, cuda);
    examine_scheduling(findings);
    examine_cameras(findings);
    examine_codecs(findings);
    examine_media(findings);
    print_findings(findings, json);
}

void print_findings(std::span<const Finding> findings, bool json) {
    Json rows;
    for (const auto& [topic, found, remedy] : findings)
        rows.push_back({{"topic", topic}, {"ok", remedy.empty()}, {"found", found}, {"remedy", remedy}});
    std::cout << (json ? json_text({{"rows", rows}}) + '\n' : findings_text(findings));
}

}  // namespace followspot
