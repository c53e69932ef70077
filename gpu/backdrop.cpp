#include "gpu/backdrop.h"

#include <X11/XKBlib.h>
#include <X11/Xutil.h>
#include <X11/extensions/dpms.h>

#include <cstdlib>
#include <utility>

#include "gpu/full_screen.h"

namespace followspot {
namespace {

/// Xlib has one handler for the process, and gives it no data.
std::function<void()> at_server_death;

/// Switches the saver and DPMS off, wakes the displays, and puts the settings back when it goes.
class NoBlanking {
public:
    explicit NoBlanking(Display* connection) : connection_(connection) {
        XGetScreenSaver(connection, &timeout_s_, &interval_s_, &blanking_, &exposures_);
        XSetScreenSaver(connection, 0, interval_s_, blanking_, exposures_);
        XForceScreenSaver(connection, ScreenSaverReset);
        int events = 0, errors = 0;
        CARD16 level = 0;
        if (DPMSQueryExtension(connection, &events, &errors) != 0) DPMSInfo(connection, &level, &dpms_);
        if (dpms_ != 0) DPMSDisable(connection);
    }
    NoBlanking(const NoBlanking&) = delete;
    NoBlanking& operator=(const NoBlanking&) = delete;
    ~NoBlanking() {
        XSetScreenSaver(connection_, timeout_s_, interval_s_, blanking_, exposures_);
        if (dpms_ != 0) DPMSEnable(connection_);
    }

private:
    Display* connection_;
    int timeout_s_ = 0, interval_s_ = 0, blanking_ = 0, exposures_ = 0;
    BOOL dpms_ = 0;
};

Cursor invisible_cursor(const XServer& server) {
    const char nothing = 0;
    const Pixmap empty = XCreateBitmapFromData(server.get(), server.root(), &nothing, 1, 1);
    XColor black{};
    return XCreatePixmapCursor(server.get(), empty, empty, &black, &black, 0, 0);
}

/// It and its cursor go with the connection.
Window black_window(const XServer& server) {
    Display* connection = server.get();
    const Window window = XCreateSimpleWindow(connection, server.root(), 0, 0, 1, 1, 0, 0,
                                              XBlackPixel(connection, XDefaultScreen(connection)));
    XDefineCursor(connection, window, invisible_cursor(server));
    XStoreName(connection, window, "Followspot kiosk");
    std::string name = "followspot";
    XClassHint kind{name.data(), name.data()};
    XSetClassHint(connection, window, &kind);
    Atom closing = server.atom("WM_DELETE_WINDOW");
    XSetWMProtocols(connection, window, &closing, 1);
    XSelectInput(connection, window, KeyPressMask | KeyReleaseMask | StructureNotifyMask | VisibilityChangeMask);
    // On a bare server the keys go to the root while the window is hidden.
    XSelectInput(connection, server.root(), KeyPressMask | KeyReleaseMask);
    XkbSetDetectableAutoRepeat(connection, True, nullptr);
    XSync(connection, False);
    return window;
}

}  // namespace

struct Backdrop::State {
    XServer server;
    XServer capture;  ///< A connection of its own, since watching the displays takes all events.
    NoBlanking no_blanking{server.get()};
    Window window = black_window(server);
    FullScreen full_screen{server, window};
    bool covered = false;
    TimePoint next_raise;
    unsigned held_key = 0;

    void come_forward() const {
        XRaiseWindow(server.get(), window);
        XSetInputFocus(server.get(), window, RevertToPointerRoot, CurrentTime);
    }

    /// The name of the key that this event is a press of, if any.
    const char* handle(XEvent& event) {
        switch (event.type) {
            case KeyPress:
                if (std::exchange(held_key, event.xkey.keycode) == event.xkey.keycode) return nullptr;
                return XKeysymToString(XLookupKeysym(&event.xkey, 0));
            case ClientMessage:
                return static_cast<Atom>(event.xclient.data.l[0]) == server.atom("WM_DELETE_WINDOW") ? "Escape"
                                                                                                     : nullptr;
            case KeyRelease:
            case UnmapNotify: held_key = 0; break;
            case MapNotify: come_forward(); break;
            case VisibilityNotify: covered = event.xvisibility.state != VisibilityUnobscured; break;
            default: break;
        }
        return nullptr;
    }
};

Backdrop::Backdrop(std::function<void()> last_words) : state_(std::make_unique<State>()) {
    at_server_death = std::move(last_words);
    XSetIOErrorHandler([](Display*) -> int {
        if (at_server_death) at_server_death();
        std::_Exit(EXIT_FAILURE);
    });
}

Backdrop::~Backdrop() {
    at_server_death = {};
}

unsigned long Backdrop::window() const {
    return state_->window;
}

std::vector<DisplayInfo> Backdrop::displays() {
    return state_->capture.displays();
}

void Backdrop::follow(const std::optional<DisplayInfo>& display, TimePoint now) {
    state_->full_screen.follow(display, now);
    if (!display || !state_->covered || now < state_->next_raise) return;
    state_->next_raise = now + 1s;
    state_->come_forward();
}

std::vector<std::string> Backdrop::take_keys() {
    std::vector<std::string> keys;
    while (XPending(state_->server.get()) > 0) {
        XEvent event;
        XNextEvent(state_->server.get(), &event);
        if (const char* key = state_->handle(event)) keys.emplace_back(key);
    }
    return keys;
}

}  // namespace followspot
