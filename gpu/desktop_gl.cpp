#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>
#include <atomic>
#include <span>

#include "core/error.h"
#include "core/time.h"
#include "gpu/driver_environment.h"
#include "gpu/gl_context.h"

namespace followspot {
namespace {

std::string last_error() {
    const char* description = nullptr;
    glfwGetError(&description);
    return description != nullptr ? description : "no reason given";
}

std::span<GLFWmonitor*> monitors() {
    int count = 0;
    GLFWmonitor** first = glfwGetMonitors(&count);
    return {first, static_cast<std::size_t>(count)};
}

/// Null if no display has this name.
GLFWmonitor* monitor_named(const std::string& name) {
    const std::span<GLFWmonitor*> all = monitors();
    const auto found =
        std::ranges::find_if(all, [&](GLFWmonitor* monitor) { return name == glfwGetMonitorName(monitor); });
    return found == all.end() ? nullptr : *found;
}

/// Empty if the picture goes to an ordinary window.
std::string choose_display(const std::string& wanted) {
    // GLFW lists the primary first.
    if (wanted.empty()) return monitors().size() > 1 ? glfwGetMonitorName(monitors().back()) : "";
    if (monitor_named(wanted) != nullptr) return wanted;
    std::string names;
    for (GLFWmonitor* monitor : monitors()) names += text(" ", glfwGetMonitorName(monitor));
    fail("there is no display named ", wanted, "; there is:", names);
}

class GlfwContext final : public GlContext {
public:
    GlfwContext(const GlfwContext* share, bool visible, Size size, GLFWmonitor* full_screen)
        : visible_(visible), size_(size) {
        glfwDefaultWindowHints();
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
        glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
        glfwWindowHint(GLFW_DEPTH_BITS, 0);
        glfwWindowHint(GLFW_STENCIL_BITS, 0);
        glfwWindowHint(GLFW_VISIBLE, visible ? GLFW_TRUE : GLFW_FALSE);
        // The operator works in another window, and the projector must stay as it is.
        glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
        glfwWindowHint(GLFW_FOCUS_ON_SHOW, GLFW_FALSE);
        glfwWindowHint(GLFW_CENTER_CURSOR, GLFW_FALSE);
        if (full_screen != nullptr) glfwWindowHint(GLFW_REFRESH_RATE, glfwGetVideoMode(full_screen)->refreshRate);
        window_ = glfwCreateWindow(size.width, size.height, "Followspot projector", full_screen,
                                   share != nullptr ? share->window_ : nullptr);
        if (window_ == nullptr) fail("no usable OpenGL 4.5: ", last_error());
        if (full_screen != nullptr) glfwSetInputMode(window_, GLFW_CURSOR, GLFW_CURSOR_HIDDEN);
        if (visible && full_screen == nullptr) glfwSetWindowAspectRatio(window_, size.width, size.height);
        glfwSetWindowUserPointer(window_, this);
        glfwSetFramebufferSizeCallback(
            window_, [](GLFWwindow* window, int width, int height) { of(window).size_ = {width, height}; });
        glfwSetWindowCloseCallback(window_, [](GLFWwindow* window) { of(window).closing_ = true; });
        glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int, int, int) {
            if (key == GLFW_KEY_ESCAPE) of(window).closing_ = true;
        });
    }
    ~GlfwContext() override { glfwDestroyWindow(window_); }

    void make_current() override { glfwMakeContextCurrent(window_); }
    void release() override { glfwMakeContextCurrent(nullptr); }
    bool has_window() const override { return visible_; }
    Size window_size() const override { return size_; }
    bool wants_to_close() const override { return closing_; }
    int refresh_hz() const override { return refresh_hz_ != nullptr ? refresh_hz_->load() : 0; }
    void set_swap_interval(int refreshes) override { glfwSwapInterval(refreshes); }
    void swap() override { glfwSwapBuffers(window_); }

    void follow_refresh(const std::atomic<int>& hz) { refresh_hz_ = &hz; }

private:
    static GlfwContext& of(GLFWwindow* window) { return *static_cast<GlfwContext*>(glfwGetWindowUserPointer(window)); }

    GLFWwindow* window_ = nullptr;
    bool visible_;
    std::atomic<Size> size_;
    std::atomic<bool> closing_ = false;
    const std::atomic<int>* refresh_hz_ = nullptr;
};

class GlfwLibrary {
public:
    GlfwLibrary() {
        if (glfwInit() == GLFW_FALSE)
            fail("cannot open a window: ", last_error(), "; use --headless where there is no display");
    }
    GlfwLibrary(const GlfwLibrary&) = delete;
    GlfwLibrary& operator=(const GlfwLibrary&) = delete;
    ~GlfwLibrary() { glfwTerminate(); }
};

class DesktopGl final : public GlSystem {
public:
    explicit DesktopGl(const DesktopOptions& options) : display_(choose_display(options.display)) {
        // GLFW loads the driver with the first context, not before.
        GLFWmonitor* synced = monitor();
        set_driver_environment(synced != nullptr ? glfwGetMonitorName(synced) : "",
                               options.prime_offload && has_nvidia_offload_gpu());
        root_ = std::make_unique<GlfwContext>(nullptr, false, Size{1, 1}, nullptr);
        start(*root_, glfwGetProcAddress);
        read_refresh();
    }

    std::unique_ptr<GlContext> make_hidden_context() override {
        return std::make_unique<GlfwContext>(root_.get(), false, Size{1, 1}, nullptr);
    }

    std::unique_ptr<GlContext> make_output(Size size) override {
        GLFWmonitor* projector = monitor_named(display_);
        // A window is a preview, so it leaves room for the console.
        const Size screen = mode_size(monitor());
        const double shrink = std::min({1.0, 0.5 * screen.width / size.width, 0.9 * screen.height / size.height});
        const Size shrunk{std::max(1, static_cast<int>(size.width * shrink)),
                          std::max(1, static_cast<int>(size.height * shrink))};
        auto output =
            std::make_unique<GlfwContext>(root_.get(), true, projector != nullptr ? screen : shrunk, projector);
        output->follow_refresh(refresh_hz_);
        return output;
    }

    Size natural_size() const override { return mode_size(monitor_named(display_)); }

    void poll_events() override {
        glfwPollEvents();
        if (Clock::now() > next_refresh_check_) read_refresh();
    }

private:
    GLFWmonitor* monitor() const { return display_.empty() ? glfwGetPrimaryMonitor() : monitor_named(display_); }

    Size mode_size(GLFWmonitor* monitor) const {
        const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
        return mode != nullptr ? Size{mode->width, mode->height} : GlSystem::natural_size();
    }

    void read_refresh() {
        const GLFWvidmode* mode = monitor() != nullptr ? glfwGetVideoMode(monitor()) : nullptr;
        refresh_hz_ = mode != nullptr ? std::max(0, mode->refreshRate) : 0;
        next_refresh_check_ = Clock::now() + 2s;
    }

    GlfwLibrary library_;
    std::string display_;
    std::unique_ptr<GlfwContext> root_;
    std::atomic<int> refresh_hz_ = 0;
    TimePoint next_refresh_check_;
};

}  // namespace

std::unique_ptr<GlSystem> make_desktop_gl(const DesktopOptions& options) {
    return std::make_unique<DesktopGl>(options);
}

}  // namespace followspot
