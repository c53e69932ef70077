#include "render/shader/shader_file.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "render/shader/isf_header.h"
#include "render/shader/translate.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t file_limit_mib = 1;
constexpr std::size_t max_textures = 32;

GlslSource read_stage(const fs::path& file, std::string_view content, bool is_vertex) {
    return about(file.string(), [&] { return GlslSource(content, is_vertex); });
}

void add_channels(const GlslSource& source, ShaderFile& file) {
    for (const std::string name : {"iChannel0", "iChannel1", "iChannel2", "iChannel3"}) {
        const auto same = [&](const ShaderInput& input) { return input.parameter.name == name; };
        if (source.mentions(name) && std::ranges::none_of(file.inputs, same) &&
            std::ranges::count(file.imported, name, &ImportedImage::name) == 0) {
            file.inputs.push_back(
                {ShaderInput::Type::image,
                 {.name = name, .kind = Parameter::Kind::file, .help = name, .fallback = std::string()}});
        }
    }
}

}  // namespace

std::vector<Parameter> ShaderFile::parameters() const {
    std::vector<Parameter> result;
    for (const ShaderInput& input : inputs) {
        if (input.type <= ShaderInput::Type::image) result.push_back(input.parameter);
    }
    return result;
}

bool ShaderFile::is_filter() const {
    return std::ranges::count(inputs, ShaderInput::Type::image, &ShaderInput::type) > 0;
}

std::vector<fs::path> ShaderFile::files_to_watch() const {
    std::vector<fs::path> files{path, vertex_file_of(path)};
    files.reserve(files.size() + imported.size());
    for (const ImportedImage& image : imported) files.push_back(image.file);
    return files;
}

fs::path vertex_file_of(const fs::path& file) {
    const auto with = [&](const char* extension) { return fs::path(file).replace_extension(extension); };
    std::error_code ignored;
    for (const char* extension : {".vs", ".VS", ".vert"}) {
        if (fs::exists(with(extension), ignored)) return with(extension);
    }
    return with(file.extension() == ".frag" ? ".vert" : ".vs");
}

ShaderFile read_shader(const fs::path& file) {
    return shader_from_text(file, read_file(file, file_limit_mib));
}

ShaderFile shader_from_text(const fs::path& file, std::string_view content) {
    ShaderFile shader{file};
    const GlslSource fragment = read_stage(file, content, false);
    const bool has_header = fragment.header().line > 0;
    shader.shadertoy = fragment.mentions("mainImage") && !fragment.defines_function(safe_name("main"));
    if (has_header) read_isf_header(fragment.header(), shader);
    if (!has_header && !shader.shadertoy)
        fail(file.string(), ": not a shader: it has neither ISF's /*{ JSON header }*/ nor Shadertoy's mainImage");
    if (shader.shadertoy) add_channels(fragment, shader);
    if (shader.passes.empty()) shader.passes = {-1};
    const std::size_t samplers = std::ranges::count_if(shader.inputs, &ShaderInput::is_texture);
    if (samplers + shader.imported.size() + shader.buffers.size() > max_textures)
        fail(file.string(), ": more than the limit of ", max_textures, " images and buffers");

    std::error_code ignored;
    const fs::path vertex_file = vertex_file_of(file);
    const bool has_vertex = has_header && fs::exists(vertex_file, ignored);
    const GlslSource vertex =
        read_stage(vertex_file, has_vertex ? read_file(vertex_file, file_limit_mib) : "void main() {}", true);
    shader.lacks_vertex_file = has_header && !has_vertex && fragment.has_varyings();
    const auto mentions = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::any_of(names, [&](auto name) { return fragment.mentions(name) || vertex.mentions(name); });
    };
    shader.per_object = shader.passes.back() < 0 && mentions({"OBJECT_POSITION", "OBJECT_VELOCITY", "OBJECT_SIZE",
                                                              "OBJECT_AGE", "OBJECT_ID", "OBJECT_INDEX"});
    shader.reads_bodies = !body_functions(shader, vertex).empty() || !body_functions(shader, fragment).empty();
    shader.assumes_output_size = mentions({"IMG_PIXEL"}) && mentions({"isf_FragCoord", "RENDERSIZE"}) &&
                                 !mentions({"IMG_SIZE", "_inputImage_imgRect", "_inputImage_imgSize"});
    shader.translations = translate(shader, vertex, fragment);
    return shader;
}

}  // namespace followspot
