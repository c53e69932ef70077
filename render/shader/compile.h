#pragma once

#include "gpu/gl_objects.h"
#include "render/shader/shader_file.h"

namespace followspot {

struct CompilerMessage {
    int line = 0;  ///< In the user's file; zero if it names none.
    std::string cause;
};

/// The first error in a log of Mesa's, NVIDIA's or AMD's, with the user's own names.
CompilerMessage first_error(std::string_view log);

/// Blocks, with a context current. Throws "FILE:LINE: cause".
GlObject compile_program(const ShaderFile& file);

}  // namespace followspot
