#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_X11
#define GLFW_EXPOSE_NATIVE_GLX
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "gpu/driver_environment.h"
#include "gpu/full_screen.h"
#include "gpu/gl_context.h"

namespace followspot {
namespace {

constexpr std::size_t most_waiting_keys = 64;

std::string last_error() {
    const char* description = nullptr;
    glfwGetError(&description);
    return description != nullptr ? description : "no reason given";
}

/// Empty for a key that has no name here.
std::string key_name(int key, int modifiers) {
    static const std::map<int, std::string> names{
        {GLFW_KEY_ESCAPE, "Escape"}, {GLFW_KEY_SPACE, "Space"},  {GLFW_KEY_ENTER, "Return"},    {GLFW_KEY_TAB, "Tab"},
        {GLFW_KEY_LEFT, "Left"},     {GLFW_KEY_RIGHT, "Right"},  {GLFW_KEY_UP, "Up"},           {GLFW_KEY_DOWN, "Down"},
        {GLFW_KEY_HOME, "Home"},     {GLFW_KEY_PAGE_UP, "PgUp"}, {GLFW_KEY_PAGE_DOWN, "PgDown"}};
    const char* printed = key == GLFW_KEY_UNKNOWN ? nullptr : glfwGetKeyName(key, 0);
    std::string name = names.contains(key) ? names.at(key) : printed != nullptr ? printed : "";
    if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F25) name = text("F", key - GLFW_KEY_F1 + 1);
    if (name.empty()) return name;
    name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
    const auto held = [&](int modifier, const char* word) { return (modifiers & modifier) != 0 ? word : ""; };
    return text(held(GLFW_MOD_CONTROL, "Ctrl+"), held(GLFW_MOD_ALT, "Alt+"), held(GLFW_MOD_SHIFT, "Shift+"), name);
}

/// GLFW is one for the process, and stays up while anything holds it.
class GlfwLibrary {
public:
    GlfwLibrary() {
        if (glfwInit() == GLFW_FALSE) fail("cannot open a window: ", last_error());
        // GLFW must not follow the displays: it does not survive one that goes while it asks about it.
        XRRSelectInput(glfwGetX11Display(), XDefaultRootWindow(glfwGetX11Display()), 0);
        ++holders;
    }
    GlfwLibrary(const GlfwLibrary&) = delete;
    GlfwLibrary& operator=(const GlfwLibrary&) = delete;
    ~GlfwLibrary() {
        if (--holders == 0) glfwTerminate();
    }

private:
    static inline int holders = 0;
};

/// With a window that is never shown.
class GlfwContext : public GlContext {
public:
    explicit GlfwContext(const GlfwContext* share, Size size = {1, 1}) {
        glfwDefaultWindowHints();
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
        glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
        glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, GLFW_LOSE_CONTEXT_ON_RESET);
        glfwWindowHint(GLFW_DEPTH_BITS, 0);
        glfwWindowHint(GLFW_STENCIL_BITS, 0);
        glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
        glfwWindowHint(GLFW_FOCUS_ON_SHOW, GLFW_FALSE);  // The operator works in another window.
        glfwWindowHintString(GLFW_X11_CLASS_NAME, "followspot");
        window_ = glfwCreateWindow(size.width, size.height, "", nullptr, share != nullptr ? share->window_ : nullptr);
        if (window_ == nullptr) fail("no usable OpenGL 4.5: ", last_error());
    }
    ~GlfwContext() override { glfwDestroyWindow(window_); }

    void make_current() override { glfwMakeContextCurrent(window_); }
    void release() override { glfwMakeContextCurrent(nullptr); }

protected:
    GLFWwindow* window() const { return window_; }

private:
    GlfwLibrary library_;
    GLFWwindow* window_ = nullptr;
};

/// What a system and its outputs share.
struct Desktop {
    DesktopOptions options;
    std::vector<std::string> assigned;  ///< By output, as `assign_displays` gives them.
    XServer server;
    std::vector<std::string> keys;
    std::vector<class GlfwOutput*> outputs;

    std::vector<DisplayInfo> displays() { return options.displays ? options.displays() : server.displays(); }

    bool is_full_screen(std::size_t output) const {
        return output < assigned.size() && assigned[output] != window_display && assigned[output] != no_display;
    }

    /// An output's projector; for a window, the primary display.
    std::optional<DisplayInfo> display(std::size_t output) {
        const std::vector<DisplayInfo> all = displays();
        if (is_full_screen(output)) return pick_projector(all, assigned[output]);
        const auto best = std::ranges::max_element(
            all, {}, [](const auto& one) { return std::pair(one.on && !is_ghost(one), one.primary); });
        return best != all.end() ? std::optional(*best) : std::nullopt;
    }
};

class GlfwOutput final : public GlfwContext {
public:
    GlfwOutput(const GlfwContext& share, Size size, std::shared_ptr<Desktop> desktop, std::size_t output)
        : GlfwContext(&share, size), desktop_(std::move(desktop)), output_(output), size_(size) {
        glfwSetWindowTitle(window(), text("Followspot projector", output > 0 ? text(' ', output + 1) : "").c_str());
        glfwSetWindowUserPointer(window(), this);
        glfwSetFramebufferSizeCallback(
            window(), [](GLFWwindow* resized, int width, int height) { of(resized).size_ = {width, height}; });
        glfwSetWindowCloseCallback(window(), [](GLFWwindow* closed) {
            of(closed).press(of(closed).desktop_->options.escape_closes ? "Escape" : "Ctrl+Q");
        });
        glfwSetKeyCallback(window(), [](GLFWwindow* focused, int key, int, int action, int modifiers) {
            if (action == GLFW_PRESS) of(focused).press(key_name(key, modifiers));
        });
        open(size);
        follow();
        desktop_->outputs.push_back(this);
    }
    ~GlfwOutput() override { std::erase(desktop_->outputs, this); }

    bool has_window() const override { return true; }
    Size window_size() const override { return size_; }
    bool wants_to_close() const override { return closing_; }
    bool is_away() const override { return away_; }
    unsigned long x_window() const override { return glfwGetX11Window(window()); }
    int refresh_hz() const override { return refresh_hz_; }
    void set_swap_interval(int refreshes) override { glfwSwapInterval(refreshes); }

    void swap() override {
        // Some drivers take a second over each swap of a window that is on no display.
        if (!away_) glfwSwapBuffers(window());
    }

    void wait_until_shown() override {
        if (!wait_for_swaps_) wait_for_swaps_ = find_swap_wait();
        std::int64_t time = 0, refreshes = 0, swaps = 0;
        if (*wait_for_swaps_ != nullptr && !away_)
            (*wait_for_swaps_)(glfwGetX11Display(), glfwGetGLXWindow(window()), 0, &time, &refreshes, &swaps);
    }

    void follow() {
        const std::optional<DisplayInfo> display = desktop_->display(output_);
        away_ = !display && desktop_->is_full_screen(output_);
        refresh_hz_ = display ? static_cast<int>(std::lround(display->refresh_hz)) : 0;
        if (full_screen_) full_screen_->follow(display, Clock::now());
    }

private:
    /// Mesa has it, and needs it: its swaps return while up to two frames still wait for the display.
    static PFNGLXWAITFORSBCOMLPROC find_swap_wait() {
        if (glfwExtensionSupported("GLX_OML_sync_control") == GLFW_FALSE) return nullptr;
        return reinterpret_cast<PFNGLXWAITFORSBCOMLPROC>(glfwGetProcAddress("glXWaitForSbcOML"));
    }

    static GlfwOutput& of(GLFWwindow* window) { return *static_cast<GlfwOutput*>(glfwGetWindowUserPointer(window)); }

    void open(Size size) {
        Display* connection = glfwGetX11Display();
        const Window id = glfwGetX11Window(window());
        if (desktop_->options.parent != 0 && output_ == 0) {
            XSelectInput(connection, id, StructureNotifyMask);  // Keys then pass on to the parent.
            XReparentWindow(connection, id, desktop_->options.parent, 0, 0);
            XMapWindow(connection, id);
        } else if (!desktop_->is_full_screen(output_)) {
            glfwSetWindowAspectRatio(window(), size.width, size.height);
            glfwShowWindow(window());
        } else {
            glfwSetInputMode(window(), GLFW_CURSOR, GLFW_CURSOR_HIDDEN);
            full_screen_.emplace(desktop_->server, id);
        }
        XSync(connection, False);
    }

    void press(std::string key) {
        if (key == "Escape" && desktop_->options.escape_closes) {
            closing_ = true;
        } else if (!key.empty() && desktop_->keys.size() < most_waiting_keys) {
            desktop_->keys.push_back(std::move(key));
        }
    }

    std::shared_ptr<Desktop> desktop_;
    std::size_t output_;
    std::optional<PFNGLXWAITFORSBCOMLPROC> wait_for_swaps_;  ///< Found with the context current.
    std::optional<FullScreen> full_screen_;
    std::atomic<Size> size_;
    std::atomic<bool> closing_ = false, away_ = false;
    std::atomic<int> refresh_hz_ = 0;
};

std::string names_of(const std::vector<DisplayInfo>& displays) {
    std::string names;
    for (const DisplayInfo& display : displays) {
        if (display.on) names += text(names.empty() ? " " : ", ", identity_of(display, displays));
    }
    return names;
}

class DesktopGl final : public GlSystem {
public:
    explicit DesktopGl(const DesktopOptions& options) {
        desktop_->options = options;
        std::vector<std::string> wanted = options.further_displays;
        wanted.insert(wanted.begin(), options.display);
        desktop_->assigned = assign_displays(desktop_->displays(), wanted, options.parent != 0);
        if (wanted.size() == 1 && !options.wait_for_devices && waits_for_display())
            fail("there is no display named ", options.display, "; there is:", names_of(desktop_->displays()));
        // GLFW loads the driver with the first context, not before.
        set_driver_environment(desktop_->display(0).value_or(DisplayInfo()).connector);
        set_prime_offload(options.prime_offload && has_nvidia_offload_gpu());
        try {
            root_ = std::make_unique<GlfwContext>(nullptr);
        } catch (const Error&) {
            // Under XWayland the NVIDIA driver may not be set up to draw, and the other GPU is better than none.
            if (!set_prime_offload(false)) throw;
            root_ = std::make_unique<GlfwContext>(nullptr);
        }
        start(*root_, glfwGetProcAddress);
    }

    std::unique_ptr<GlContext> make_hidden_context() override { return std::make_unique<GlfwContext>(root_.get()); }

    std::unique_ptr<GlContext> make_output(Size size, std::size_t output) override {
        if (output >= desktop_->assigned.size() || desktop_->assigned[output] == no_display)
            return make_hidden_context();
        const Size screen = display_size(output);
        // A window is a preview, so it leaves room for the console.
        const double shrink = std::min({1.0, 0.5 * screen.width / size.width, 0.9 * screen.height / size.height});
        const Size shrunk{std::max(1, static_cast<int>(size.width * shrink)),
                          std::max(1, static_cast<int>(size.height * shrink))};
        return std::make_unique<GlfwOutput>(*root_, desktop_->is_full_screen(output) ? screen : shrunk, desktop_,
                                            output);
    }

    Size natural_size(std::size_t output) const override {
        return desktop_->is_full_screen(output) ? display_size(output) : GlSystem::natural_size();
    }

    void poll_events() override {
        glfwPollEvents();
        for (GlfwOutput* output : desktop_->outputs) output->follow();
    }

    std::vector<std::string> take_keys() override { return std::exchange(desktop_->keys, {}); }

    bool waits_for_display() const override {
        for (std::size_t output = 0; output < desktop_->assigned.size(); ++output) {
            if (!desktop_->is_full_screen(output) || desktop_->display(output)) return false;
        }
        return true;
    }

private:
    Size display_size(std::size_t output) const {
        const std::optional<DisplayInfo> display = desktop_->display(output);
        return display ? display->size : GlSystem::natural_size();
    }

    std::shared_ptr<Desktop> desktop_ = std::make_shared<Desktop>();
    std::unique_ptr<GlfwContext> root_;
};

}  // namespace

std::unique_ptr<GlSystem> make_desktop_gl(const DesktopOptions& options) {
    return std::make_unique<DesktopGl>(options);
}

}  // namespace followspot
