#include "gpu/full_screen.h"

#include <X11/Xatom.h>
#include <X11/Xutil.h>
#include <X11/extensions/scrnsaver.h>

#include <utility>

namespace followspot {
namespace {

/// A window manager may learn of a new display after we do, and put the window elsewhere. One that insists is not
/// fought for ever, since each try blinks.
constexpr int tries = 4;
constexpr Duration check_interval = 700ms;

}  // namespace

void FullScreen::follow(const std::optional<DisplayInfo>& display, TimePoint now) {
    const std::optional<Place> place =
        display ? std::optional(Place{display->left, display->top, display->size}) : std::nullopt;
    const bool changed = std::exchange(wanted_, place) != place;
    if (!changed && now < next_check_) return;
    next_check_ = now + check_interval;
    if (!place) {
        hide();
        return;
    }
    XResetScreenSaver(server_.get());  // A desktop's own saver goes by the idle time.
    const bool in_place = actual_place() == place;
    if (changed || in_place) tries_left_ = tries;
    if (in_place || tries_left_ == 0) return;
    --tries_left_;
    hide();
    show(*place);
}

void FullScreen::hide() {
    if (!std::exchange(shown_, false)) return;
    XWithdrawWindow(server_.get(), window_, XDefaultScreen(server_.get()));
    XScreenSaverSuspend(server_.get(), False);
    XSync(server_.get(), False);
}

void FullScreen::show(const Place& place) {
    Display* connection = server_.get();
    const auto set = [&](const char* property, Atom type, unsigned long value) {
        XChangeProperty(connection, window_, server_.atom(property), type, 32, PropModeReplace,
                        reinterpret_cast<const unsigned char*>(&value), 1);
    };
    const Atom full_screen = server_.atom("_NET_WM_STATE_FULLSCREEN");
    set("_NET_WM_STATE", XA_ATOM, full_screen);
    set("_NET_WM_BYPASS_COMPOSITOR", XA_CARDINAL, 1);
    XSizeHints hints{.flags = USPosition | USSize | PWinGravity, .win_gravity = StaticGravity};
    XSetWMNormalHints(connection, window_, &hints);
    XMoveResizeWindow(connection, window_, place.left, place.top, place.size.width, place.size.height);
    XMapRaised(connection, window_);

    // The window manager may have wiped the property on seeing the window withdrawn just now.
    constexpr long add = 1;
    XEvent request{.xclient = {.type = ClientMessage,
                               .window = window_,
                               .message_type = server_.atom("_NET_WM_STATE"),
                               .format = 32,
                               .data = {.l = {add, static_cast<long>(full_screen)}}}};
    XSendEvent(connection, server_.root(), False, SubstructureNotifyMask | SubstructureRedirectMask, &request);
    XScreenSaverSuspend(connection, True);
    XSync(connection, False);
    shown_ = true;
}

std::optional<FullScreen::Place> FullScreen::actual_place() const {
    XWindowAttributes window{};
    if (XGetWindowAttributes(server_.get(), window_, &window) == 0 || window.map_state != IsViewable)
        return std::nullopt;
    Place place{.size = {window.width, window.height}};
    Window child = None;
    XTranslateCoordinates(server_.get(), window_, server_.root(), 0, 0, &place.left, &place.top, &child);
    return place;
}

}  // namespace followspot
