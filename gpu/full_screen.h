#pragma once

#include "core/time.h"
#include "gpu/x_server.h"

namespace followspot {

/// Keeps a window over the whole of one display, with or without a window manager, and hides it while that display is
/// away. The saver and DPMS are held off while it shows. If the screen has room elsewhere it also stays above all
/// other windows, since GNOME lets only the topmost of the whole screen bypass its compositor.
class FullScreen {
public:
    /// `server` must outlive it. The window may be another connection's.
    FullScreen(const XServer& server, Window window) : server_(server), window_(window) {}
    FullScreen(const FullScreen&) = delete;
    FullScreen& operator=(const FullScreen&) = delete;
    ~FullScreen() { hide(); }

    /// Call it often.
    void follow(const std::optional<DisplayInfo>& display, TimePoint now);

private:
    struct Place {
        int left = 0, top = 0;
        Size size;

        bool operator==(const Place&) const = default;
    };

    void hide();
    void show(const Place& place);
    void ask_for_state(const char* state, bool wanted) const;
    bool leaves_room(const Place& place) const;
    std::optional<Place> actual_place() const;

    const XServer& server_;
    Window window_;
    std::optional<Place> wanted_;
    bool shown_ = false, above_ = false;
    int tries_left_ = 0;
    TimePoint next_check_;
};

}  // namespace followspot
