#pragma once

#include "render/shader/glsl_source.h"
#include "render/shader/shader_file.h"

namespace followspot {

/// Fills in the inputs, imported images, buffers and passes from the JSON of ISF 1 or 2, as people write it.
/// Throws, naming the file.
void read_isf_header(const GlslSource::Comment& header, ShaderFile& file);

}  // namespace followspot
