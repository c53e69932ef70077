#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/geometry.h"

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
    /// What the window's display is set to; zero if that is not known.
    virtual int refresh_hz() const { return 0; }

    /// On the thread where the context is current.
    virtual void set_swap_interval(int /*refreshes*/) {}
    virtual void swap() {}
};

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

    /// The projector's context, for a picture of this size.
    virtual std::unique_ptr<GlContext> make_output(Size size) = 0;

    /// The size of the projector's display, if there is one; otherwise full HD.
    virtual Size natural_size() const { return {1920, 1080}; }

    virtual void poll_events() {}

    /// What draws, as OpenGL names it.
    const std::string& renderer() const { return renderer_; }
    bool draws_in_software() const { return renderer_.starts_with("llvmpipe") || renderer_.starts_with("softpipe"); }

protected:
    using Loader = void (*(*)(const char*))();

    /// Loads OpenGL's functions through the root context.
    void start(GlContext& root, Loader loader);

private:
    std::string renderer_;
};

/// EGL with no display, on an NVIDIA GPU if there is one. Throws if there is no usable OpenGL.
std::unique_ptr<GlSystem> make_headless_gl();

struct DesktopOptions {
    std::string display;  ///< The projector's connector. Empty: the last display that is not the primary, or a window.
    bool prime_offload = true;
};

/// GLFW on X11. Only one may exist at a time. Throws if there is no display or no usable OpenGL.
std::unique_ptr<GlSystem> make_desktop_gl(const DesktopOptions& options);

}  // namespace followspot
