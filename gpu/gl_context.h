#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gpu/displays.h"

namespace followspot {

/// An OpenGL 4.5 core context that shares its objects with all others of its system.
/// Created and destroyed on the main thread, and current on one thread at a time.
class GlContext {
public:
    GlContext() = default;
    GlContext(const GlContext&) = delete;
    GlContext& operator=(const GlContext&) = delete;
    virtual ~GlContext() = default;

    virtual void make_current() = 0;
    virtual void release() = 0;

    // The rest concerns a window, and any thread may ask.
    virtual bool has_window() const { return false; }
    virtual Size window_size() const { return {}; }
    virtual bool wants_to_close() const { return false; }
    /// It is hidden because its display is unplugged or off.
    virtual bool is_away() const { return false; }
    virtual unsigned long x_window() const { return 0; }
    /// What the window's display is set to; zero if that is not known.
    virtual int refresh_hz() const { return 0; }

    /// On the thread where the context is current.
    virtual void set_swap_interval(int /*refreshes*/) {}
    virtual void swap() {}
    /// Returns when the display has taken every frame that was swapped, where the driver can tell.
    virtual void wait_until_shown() {}
    /// The driver has reset the GPU, and every context of this system must be made anew.
    virtual bool is_lost() const;
};

/// The current context's oldest error, which is then cleared; zero if there is none.
unsigned take_gl_error();

/// One of those, in words.
std::string describe_gl_error(unsigned error);

/// Keeps a context current on this thread for a scope.
class CurrentContext {
public:
    explicit CurrentContext(GlContext& context) : context_(context) { context.make_current(); }
    CurrentContext(const CurrentContext&) = delete;
    CurrentContext& operator=(const CurrentContext&) = delete;
    ~CurrentContext() { context_.release(); }

private:
    GlContext& context_;
};

/// A family of contexts round a hidden root, which outlives every window. Main thread only.
class GlSystem {
public:
    GlSystem() = default;
    GlSystem(const GlSystem&) = delete;
    GlSystem& operator=(const GlSystem&) = delete;
    virtual ~GlSystem() = default;

    virtual std::unique_ptr<GlContext> make_hidden_context() = 0;

    /// The context of one of the projectors, for a picture of this size.
    virtual std::unique_ptr<GlContext> make_output(Size size, std::size_t output = 0) = 0;

    /// The size of a projector's display, if there is one; otherwise full HD.
    virtual Size natural_size([[maybe_unused]] std::size_t output = 0) const { return {1920, 1080}; }

    /// Also hides an output while its display is away, and puts it back.
    virtual void poll_events() {}

    /// The keys pressed in the outputs' windows since the last call, spelt as "B", "Space", "Escape", "F1" or "Ctrl+S".
    virtual std::vector<std::string> take_keys() { return {}; }

    /// Every output is hidden because its display is unplugged or off.
    virtual bool waits_for_display() const { return false; }

    /// What draws, as OpenGL names it.
    const std::string& renderer() const { return renderer_; }
    const std::string& version() const { return version_; }  ///< Of OpenGL and its driver.
    virtual bool draws_in_software() const;

protected:
    using Loader = void (*(*)(const char*))();

    /// Loads OpenGL's functions through the root context.
    void start(GlContext& root, Loader loader);

private:
    std::string renderer_, version_;
};

/// EGL with no display, on an NVIDIA GPU if there is one. Throws if there is no usable OpenGL.
std::unique_ptr<GlSystem> make_headless_gl();

struct DesktopOptions {
    std::string display;  ///< As `pick_projector` takes it. If it is empty and there is one display: a window.
    bool prime_offload = true;
    bool escape_closes = true;      ///< Otherwise Escape is a key like any other.
    bool wait_for_devices = false;  ///< Wait for a display that is absent at the start, in place of failing.
    unsigned long parent = 0;       ///< An X window to draw inside. It gets the keys, and its owner places it.
    std::function<std::vector<DisplayInfo>()> displays;  ///< In place of the X server's.
    /// Those of the second output and on. They never draw inside `parent`. With any, an absent display is waited for.
    std::vector<std::string> further_displays;
};

/// GLFW on X11. One may follow or overlap another. Throws if there is no display or no usable OpenGL, or if two outputs
/// name one display.
std::unique_ptr<GlSystem> make_desktop_gl(const DesktopOptions& options);

}  // namespace followspot
