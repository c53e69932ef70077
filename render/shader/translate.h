#pragma once

#include "render/shader/glsl_source.h"
#include "render/shader/shader_file.h"

namespace followspot {

/// Our own code is numbered from here, so that a driver's message shows whose line it means.
inline constexpr int first_own_line = 9'000'000;

/// Joins a file's stages to the declarations that they count on. Input i is `isf_values[i]`; pictures take texture
/// units in the order of inputs, imported images and buffers.
std::vector<ShaderFile::Code> translate(const ShaderFile& file, GlslSource vertex, GlslSource fragment);

}  // namespace followspot
