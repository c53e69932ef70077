#include "gpu/gl_context.h"

#include <glad/gl.h>

#include "core/error.h"

namespace followspot {

void GlSystem::start(GlContext& root, Loader loader) {
    const CurrentContext current(root);
    if (gladLoadGL(loader) < GLAD_MAKE_VERSION(4, 5))
        fail("no usable OpenGL: version 4.5 is needed; install the GPU's driver, or Mesa");
    renderer_ = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
    version_ = reinterpret_cast<const char*>(glGetString(GL_VERSION));
}

}  // namespace followspot
