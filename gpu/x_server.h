#pragma once

// Xlib's macros take common names, so this header is for gpu/ alone.

#include <X11/Xlib.h>

#include <memory>

#include "gpu/displays.h"

namespace followspot {

/// A connection to the X server. One thread at a time. Errors in requests are ignored, since a display or a window
/// may go between any two of them.
class XServer {
public:
    /// Throws if there is none.
    XServer();

    Display* get() const { return connection_.get(); }
    Window root() const { return XDefaultRootWindow(get()); }
    Atom atom(const std::string& name) const { return XInternAtom(get(), name.c_str(), False); }

    /// As they are now. The server is asked only after it has told of a change; this takes the connection's events.
    const std::vector<DisplayInfo>& displays();

private:
    std::unique_ptr<Display, decltype(&XCloseDisplay)> connection_;
    std::optional<std::vector<DisplayInfo>> displays_;
};

}  // namespace followspot
