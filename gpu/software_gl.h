#pragma once

#include "gpu/gl_context.h"

namespace followspot {

/// OpenGL on the CPU, for pictures that must take no time on the projector's GPU. Unlike other systems it may be made
/// and used on any one thread. Throws if Mesa is not installed.
std::unique_ptr<GlSystem> make_software_gl();

}  // namespace followspot
