#pragma once

#include <functional>
#include <memory>

#include "core/time.h"
#include "gpu/displays.h"

namespace followspot {

/// A black window with no cursor that covers one display, stays in front and holds the keyboard, with or without a
/// window manager. It needs no OpenGL, and another process may draw inside it. While it lives the saver and DPMS are
/// switched off. One thread only.
class Backdrop {
public:
    /// Throws if there is no X server. It is hidden until `follow` is given a display. If the server dies, Xlib
    /// allows no way on: `last_words` is called, and the process ends with status 1.
    explicit Backdrop(std::function<void()> last_words = {});
    Backdrop(const Backdrop&) = delete;
    Backdrop& operator=(const Backdrop&) = delete;
    ~Backdrop();

    /// For `DesktopOptions::parent`.
    unsigned long window() const;

    std::vector<DisplayInfo> displays();

    /// Call it often.
    void follow(const std::optional<DisplayInfo>& display, TimePoint now);

    /// The keys pressed since the last call, as X names them: "b", "Escape". Closing the window counts as Escape.
    std::vector<std::string> take_keys();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace followspot
