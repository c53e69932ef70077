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

constexpr const char *full_screen_state = "_NET_WM_STATE_FULLSCREEN", *above_state = "_NET_WM_STATE_ABOVE";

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
    if (const bool above = leaves_room(*place); std::exchange(above_, above) != above && shown_)
        ask_for_state(above_state, above);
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
    const auto set = [&](const char* property, Atom type, const std::vector<unsigned long>& values) {
        XChangeProperty(connection, window_, server_.atom(property), type, 32, PropModeReplace,
                        reinterpret_cast<const unsigned char*>(values.data()), static_cast<int>(values.size()));
    };
    std::vector<Atom> states{server_.atom(full_screen_state)};
    if (above_) states.push_back(server_.atom(above_state));
    set("_NET_WM_STATE", XA_ATOM, states);
    set("_NET_WM_BYPASS_COMPOSITOR", XA_CARDINAL, {1});
    XSizeHints hints{.flags = USPosition | USSize | PWinGravity, .win_gravity = StaticGravity};
    XSetWMNormalHints(connection, window_, &hints);
    XMoveResizeWindow(connection, window_, place.left, place.top, place.size.width, place.size.height);
    XMapRaised(connection, window_);

    // The window manager may have wiped the property on seeing the window withdrawn just now.
    ask_for_state(full_screen_state, true);
    ask_for_state(above_state, above_);
    XScreenSaverSuspend(connection, True);
    XSync(connection, False);
    shown_ = true;
}

void FullScreen::ask_for_state(const char* state, bool wanted) const {
    XEvent request{.xclient = {.type = ClientMessage,
                               .window = window_,
                               .message_type = server_.atom("_NET_WM_STATE"),
                               .format = 32,
                               .data = {.l = {wanted ? 1 : 0, static_cast<long>(server_.atom(state))}}}};
    XSendEvent(server_.get(), server_.root(), False, SubstructureNotifyMask | SubstructureRedirectMask, &request);
}

/// On the only display, a window that stays above would shut the operator out of the console.
bool FullScreen::leaves_room(const Place& place) const {
    XWindowAttributes screen{};
    XGetWindowAttributes(server_.get(), server_.root(), &screen);
    return screen.width > place.size.width || screen.height > place.size.height;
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
