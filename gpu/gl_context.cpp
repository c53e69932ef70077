#include "gpu/gl_context.h"

#include <glad/gl.h>

#include "core/error.h"
#include "gpu/software_turn.h"

namespace followspot {

bool GlContext::is_lost() const {
    return glGetGraphicsResetStatus() != GL_NO_ERROR;
}

unsigned take_gl_error() {
    return glGetError();
}

std::string describe_gl_error(unsigned error) {
    if (error == GL_OUT_OF_MEMORY) return "the GPU is out of memory";
    if (error == GL_CONTEXT_LOST) return "the driver has reset the GPU";
    return text("OpenGL reports error 0x", std::hex, error);
}

bool GlSystem::draws_in_software() const {
    return is_software_renderer(renderer_);
}

void GlSystem::start(GlContext& root, Loader loader) {
    const CurrentContext current(root);
    // The functions are the same for every context, and another system's threads may be calling them.
    if (GLAD_GL_VERSION_4_5 == 0 && gladLoadGL(loader) < GLAD_MAKE_VERSION(4, 5))
        fail("no usable OpenGL: version 4.5 is needed; install the GPU's driver, or Mesa");
    renderer_ = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
    version_ = reinterpret_cast<const char*>(glGetString(GL_VERSION));
}

}  // namespace followspot
