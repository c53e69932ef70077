#pragma once

// An ISF or Shadertoy file, read and translated with no OpenGL.

#include <filesystem>
#include <string>
#include <vector>

#include "show/parameter.h"

namespace followspot {

/// Of the body field's three textures. A user's shader may take all the units below.
inline constexpr int first_body_unit = 32;

struct ShaderInput {
    enum class Type { event, toggle, integer, number, point, colour, image, audio, spectrum };

    Type type = Type::number;
    Parameter parameter;         ///< For an image, a file to use in place of the layers below.
    std::vector<double> values;  ///< What each of the parameter's choices means to the shader.

    bool is_texture() const { return type >= Type::image; }
};

struct ImportedImage {
    std::string name;
    std::filesystem::path file;
};

/// An intermediate render target of the passes.
struct ShaderBuffer {
    std::string name;
    std::string width = "$WIDTH", height = "$HEIGHT";  ///< Expressions.
    bool persistent = false;
    bool floating = false;
};

struct ShaderFile {
    std::filesystem::path path;
    std::vector<ShaderInput> inputs;
    std::vector<ImportedImage> imported;
    std::vector<ShaderBuffer> buffers;
    std::vector<int> passes;  ///< The buffer that each draws into, or -1 for the output. There is at least one.
    bool shadertoy = false;
    bool per_object = false;           ///< Its last pass is drawn for each object.
    bool reads_bodies = false;         ///< It calls one of `body_functions`.
    bool assumes_output_size = false;  ///< It reads images by the pixel, and never queries their size.
    bool lacks_vertex_file = false;    ///< It has varyings, and nothing to set them.

    /// GLSL 4.50.
    struct Code {
        std::string vertex, fragment;
    };
    /// Translations, of which the first that the driver accepts is to be used.
    std::vector<Code> translations;

    /// What a user can set.
    std::vector<Parameter> parameters() const;

    /// True if it has an image input.
    bool is_filter() const;

    /// Itself, its optional vertex shader, and the images that it imports.
    std::vector<std::filesystem::path> files_to_watch() const;
};

/// Throws, naming the file and, where there is one, the line.
ShaderFile read_shader(const std::filesystem::path& file);

/// The same for a file's content that is already in memory.
ShaderFile shader_from_text(const std::filesystem::path& file, std::string_view content);

/// Where a shader's vertex shader is, or else would be.
std::filesystem::path vertex_file_of(const std::filesystem::path& file);

}  // namespace followspot
