#include "gpu/x_server.h"

#include <X11/Xatom.h>
#include <X11/extensions/Xcomposite.h>
#include <X11/extensions/Xrandr.h>

#include <algorithm>
#include <cstdlib>

#include "core/error.h"

namespace followspot {
namespace {

template <typename Thing>
auto owned(Thing* thing, void (*release)(Thing*)) {
    return std::unique_ptr<Thing, void (*)(Thing*)>(thing, release);
}

double rate_of(const XRRModeInfo& mode) {
    const double dots = 1.0 * mode.hTotal * mode.vTotal;
    return dots > 0 ? static_cast<double>(mode.dotClock) / dots : 0;
}

Edid edid_of(const XServer& server, RROutput output) {
    Atom type = None;
    int format = 0;
    unsigned long count = 0, more = 0;
    unsigned char* bytes = nullptr;
    constexpr long words = 64;
    XRRGetOutputProperty(server.get(), output, server.atom("EDID"), 0, words, False, False, AnyPropertyType, &type,
                         &format, &count, &more, &bytes);
    Edid edid = format == 8 ? parse_edid({bytes, count}) : Edid();
    XFree(bytes);
    return edid;
}

/// NVIDIA's driver names a laptop's own screen as it does any other, such as DP-0, and tells them apart only here.
bool is_panel(const XServer& server, RROutput output) {
    Atom type = None;
    int format = 0;
    unsigned long count = 0, more = 0;
    unsigned char* bytes = nullptr;
    XRRGetOutputProperty(server.get(), output, server.atom(RR_PROPERTY_CONNECTOR_TYPE), 0, 1, False, False, XA_ATOM,
                         &type, &format, &count, &more, &bytes);
    const bool panel = format == 32 && count == 1 && *reinterpret_cast<const Atom*>(bytes) == server.atom("Panel");
    XFree(bytes);
    return panel;
}

std::optional<DisplayInfo> display_on(const XServer& server, XRRScreenResources& screen, RROutput id) {
    const auto output = owned(XRRGetOutputInfo(server.get(), &screen, id), XRRFreeOutputInfo);
    if (!output || (output->connection != RR_Connected && (output->connection == RR_Disconnected || output->crtc == 0)))
        return std::nullopt;
    const auto crtc =
        owned(output->crtc != 0 ? XRRGetCrtcInfo(server.get(), &screen, output->crtc) : nullptr, XRRFreeCrtcInfo);
    DisplayInfo display{.connector = output->name,
                        .edid = edid_of(server, id),
                        .on = crtc && crtc->mode != 0,
                        .primary = XRRGetOutputPrimary(server.get(), server.root()) == id,
                        .panel = is_panel(server, id)};
    const std::span modes(screen.modes, screen.nmode);
    const std::span own_modes(output->modes, output->nmode);  // Those that it prefers come first.
    const RRMode first = own_modes.empty() ? 0 : own_modes[0];
    const auto mode = std::ranges::find(modes, display.on ? crtc->mode : first, &XRRModeInfo::id);
    if (mode == modes.end()) return std::nullopt;
    for (const XRRModeInfo& other : modes) {
        if (other.width == mode->width && other.height == mode->height && std::ranges::count(own_modes, other.id) > 0)
            display.fastest_hz = std::max(display.fastest_hz, rate_of(other));
    }
    display.size = {static_cast<int>(mode->width), static_cast<int>(mode->height)};
    if (!display.on) return display;
    display.left = crtc->x;
    display.top = crtc->y;
    display.size = {static_cast<int>(crtc->width), static_cast<int>(crtc->height)};  // Turned and scaled.
    display.refresh_hz = rate_of(*mode);
    return display;
}

std::vector<DisplayInfo> read_displays(const XServer& server) {
    std::vector<DisplayInfo> displays;
    // "Current" does not probe the connectors, which would freeze every display for a moment.
    const auto screen = owned(XRRGetScreenResourcesCurrent(server.get(), server.root()), XRRFreeScreenResources);
    if (!screen) return displays;
    for (const RROutput output : std::span(screen->outputs, screen->noutput)) {
        if (auto display = display_on(server, *screen, output)) displays.push_back(std::move(*display));
    }
    return displays;
}

}  // namespace

XServer::XServer() : connection_(XOpenDisplay(nullptr), XCloseDisplay) {
    if (!connection_)
        fail(
            "cannot open a window: ",
            *XDisplayName(nullptr) == 0 ? "DISPLAY is not set" : text("no X server answers at ", XDisplayName(nullptr)),
            "; use --headless where there is no display");
    // A bare server resets when its last client leaves, and meanwhile refuses the next.
    [[maybe_unused]] static const Display* const kept_open = XOpenDisplay(nullptr);
    XSetErrorHandler([](Display*, XErrorEvent*) { return 0; });
}

const std::vector<DisplayInfo>& XServer::displays() {
    if (!displays_)
        XRRSelectInput(
            get(), root(),
            RRScreenChangeNotifyMask | RRCrtcChangeNotifyMask | RROutputChangeNotifyMask | RROutputPropertyNotifyMask);
    bool changed = !displays_;
    for (XEvent event; XPending(get()) > 0; changed = true) XNextEvent(get(), &event);
    if (changed) displays_ = read_displays(*this);
    return *displays_;
}

std::vector<DisplayInfo> list_displays() {
    return read_displays(XServer());
}

bool has_window_manager() {
    const XServer server;
    XWindowAttributes root{};
    XGetWindowAttributes(server.get(), server.root(), &root);
    return (root.all_event_masks & SubstructureRedirectMask) != 0;
}

bool has_compositor() {
    const XServer server;
    return XGetSelectionOwner(server.get(), server.atom(text("_NET_WM_CM_S", XDefaultScreen(server.get())))) != None;
}

bool is_composited(unsigned long window) {
    const XServer server;
    int events = 0, errors = 0, major = 0, minor = 0;
    if (XCompositeQueryExtension(server.get(), &events, &errors) == 0) return false;
    XCompositeQueryVersion(server.get(), &major, &minor);
    // Only a window that is redirected has a pixmap to name. That may be a window manager's frame round ours.
    while (window != None && window != server.root()) {
        Window root = None, parent = None, *children = nullptr;
        int place = 0;
        unsigned length = 0;
        const Pixmap pixmap = XCompositeNameWindowPixmap(server.get(), window);
        if (XGetGeometry(server.get(), pixmap, &root, &place, &place, &length, &length, &length, &length) != 0)
            return true;
        XQueryTree(server.get(), window, &root, &parent, &children, &length);
        XFree(children);
        window = parent;
    }
    return false;
}

}  // namespace followspot
