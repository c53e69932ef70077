#pragma once

#include "render/shader/glsl_source.h"
#include "render/shader/shader_file.h"

namespace followspot {

/// Generated code is numbered from here, so that its lines can be told from the user's in a driver's log.
inline constexpr int first_generated_line = 9'000'000;

/// Joins a file's stages to the declarations that they need. Input i is `isf_values[i]`; images take texture
/// units in the order of inputs, imported images and buffers.
std::vector<ShaderFile::Code> translate(const ShaderFile& file, GlslSource vertex, GlslSource fragment);

/// The GLSL of those functions for reading the bodies that a stage names, unless it has its own use for the name.
std::string body_functions(const ShaderFile& file, const GlslSource& source);

}  // namespace followspot
