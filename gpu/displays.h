#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "world/geometry.h"

namespace followspot {

/// The value of `output.display` that asks for an ordinary window.
inline constexpr std::string_view window_display = "window";

/// The one for which nothing is shown but the console's previews.
inline constexpr std::string_view no_display = "none";

/// What a display says of itself. Either may be empty.
struct Edid {
    std::string name, serial;

    bool operator==(const Edid&) const = default;
};

/// A display that is plugged in.
struct DisplayInfo {
    std::string connector;
    Edid edid;
    bool on = true;  ///< It shows a part of the screen. Otherwise `size` is the one that it prefers.
    int left = 0, top = 0;
    Size size;
    double refresh_hz = 0;  ///< Zero if it is not known.
    double fastest_hz = 0;  ///< Of its modes of this size.
    bool primary = false;
    bool panel = false;  ///< Its driver says that it is built in.

    bool operator==(const DisplayInfo&) const = default;
};

/// Takes any bytes. The texts are printable ASCII.
Edid parse_edid(std::span<const std::uint8_t> bytes);

/// The text for `output.display` that finds this display again. It is NAME#SERIAL, which holds on any connector, if
/// the serial number is its own among `all`. Otherwise it ends in @CONNECTOR, or is the connector alone.
std::string identity_of(const DisplayInfo& display, std::span<const DisplayInfo> all);

/// The boot screen, which the kernel can leave behind as a connector such as None-1-1 with nothing plugged into it.
bool is_ghost(const DisplayInfo& display);

/// The display that is on and that `wanted` names by identity, name or connector, whatever the order of the list.
/// An empty `wanted` takes a second display, and never a laptop's own or a ghost. Nothing if it is absent, or for a
/// window.
std::optional<DisplayInfo> pick_projector(std::span<const DisplayInfo> displays, std::string_view wanted);

/// For each output's setting, what to hold to from now on: a display, `window_display` or `no_display`. Those with an
/// empty setting take the displays that are left, and then windows. Unless `take_all`, one display stays free for the
/// operator. Throws if two settings name one display.
std::vector<std::string> assign_displays(std::span<const DisplayInfo> displays, std::vector<std::string> wanted,
                                         bool take_all);

/// Such as "HDMI-1, EPSON PJ, 1920x1080 at 120 Hz".
std::string describe(const DisplayInfo& display);

/// These ask the X server; any thread. They throw if there is none.
std::vector<DisplayInfo> list_displays();
bool has_window_manager();
bool has_compositor();
/// Whether this window is now drawn off screen, for a compositor to copy.
bool is_composited(unsigned long window);

}  // namespace followspot
