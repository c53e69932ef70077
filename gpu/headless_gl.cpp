#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "core/error.h"
#include "gpu/software_gl.h"

namespace followspot {
namespace {

EGLContext create_context(EGLDisplay display, EGLContext share) {
    // clang-format off
    constexpr std::array<EGLint, 9> attributes{
        EGL_CONTEXT_MAJOR_VERSION, 4,
        EGL_CONTEXT_MINOR_VERSION, 5,
        EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET,
        EGL_NONE};
    // clang-format on
    eglBindAPI(EGL_OPENGL_API);
    return eglCreateContext(display, EGL_NO_CONFIG_KHR, share, attributes.data());
}

class EglContext final : public GlContext {
public:
    EglContext(EGLDisplay display, EGLContext context) : display_(display), context_(context) {
        if (context == EGL_NO_CONTEXT)
            fail("no usable OpenGL: EGL error 0x", std::hex, eglGetError(), " while creating a context");
    }
    ~EglContext() override { eglDestroyContext(display_, context_); }

    void make_current() override {
        eglBindAPI(EGL_OPENGL_API);
        if (eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_FALSE)
            fail("no usable OpenGL: EGL error 0x", std::hex, eglGetError(), " while starting a context");
    }
    void release() override { eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT); }

    std::unique_ptr<GlContext> make_sharer() const {
        return std::make_unique<EglContext>(display_, create_context(display_, context_));
    }

private:
    EGLDisplay display_;
    EGLContext context_;
};

/// NVIDIA's first, then other hardware, then software.
std::vector<EGLDeviceEXT> devices_by_preference(bool software_only) {
    const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    const auto query = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(eglGetProcAddress("eglQueryDeviceStringEXT"));
    std::vector<EGLDeviceEXT> devices(32);
    EGLint count = 0;
    if (list == nullptr || query == nullptr ||
        list(static_cast<EGLint>(devices.size()), devices.data(), &count) == EGL_FALSE)
        return {};
    devices.resize(count);
    const auto rank = [&](EGLDeviceEXT device) {
        const char* listed = query(device, EGL_EXTENSIONS);
        const auto has = [&](const char* name) {
            return listed != nullptr && std::string_view(listed).find(name) != std::string_view::npos;
        };
        return has("EGL_NV_device_cuda") ? 0 : has("EGL_MESA_device_software") ? 2 : 1;
    };
    if (software_only) std::erase_if(devices, [&](EGLDeviceEXT device) { return rank(device) != 2; });
    std::ranges::sort(devices, {}, [&](EGLDeviceEXT device) { return std::pair(rank(device), device); });
    return devices;
}

class HeadlessGl final : public GlSystem {
public:
    // A display is the process's own and is never terminated, since that would end the contexts of other systems too.
    explicit HeadlessGl(bool software_only) {
        for (EGLDeviceEXT device : devices_by_preference(software_only)) {
            EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
            if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE) continue;
            EGLContext context = create_context(display, EGL_NO_CONTEXT);
            if (context == EGL_NO_CONTEXT) continue;
            root_ = std::make_unique<EglContext>(display, context);
            start(*root_, eglGetProcAddress);
            return;
        }
        fail("no usable OpenGL: no EGL device offers version 4.5; install the GPU's driver, or libegl-mesa0");
    }

    std::unique_ptr<GlContext> make_hidden_context() override { return root_->make_sharer(); }
    std::unique_ptr<GlContext> make_output(Size /*size*/, std::size_t /*output*/) override {
        return root_->make_sharer();
    }

private:
    std::unique_ptr<EglContext> root_;
};

}  // namespace

std::unique_ptr<GlSystem> make_headless_gl() {
    return std::make_unique<HeadlessGl>(false);
}

std::unique_ptr<GlSystem> make_software_gl() {
    return std::make_unique<HeadlessGl>(true);
}

}  // namespace followspot
