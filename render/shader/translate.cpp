#include "render/shader/translate.h"

#include <algorithm>

#include "core/error.h"

namespace followspot {
namespace {

constexpr std::string_view common_code =
#include "shaders/isf_common.glsl.inc"
    ;
constexpr std::string_view bodies_code =
#include "shaders/isf_bodies.glsl.inc"
    ;
constexpr std::string_view vertex_code =
#include "shaders/isf.vert.inc"
    ;
constexpr std::string_view fragment_code =
#include "shaders/isf.frag.inc"
    ;

// Shadertoy shows every pixel as opaque.
constexpr std::string_view shadertoy_main =
    "void main_isf() { mainImage(isf_FragColor, isf_FragCoord.xy); isf_FragColor.a = 1.0; }\n";

/// A variable, not a uniform, because some shaders assign to their inputs.
struct Variable {
    std::string type, name, value;
};

std::vector<std::string> texture_names(const ShaderFile& file) {
    std::vector<std::string> names;
    names.reserve(file.inputs.size() + file.imported.size() + file.buffers.size());
    for (const ShaderInput& input : file.inputs) {
        if (input.is_texture()) names.push_back(input.parameter.name);
    }
    for (const ImportedImage& image : file.imported) names.push_back(image.name);
    for (const ShaderBuffer& buffer : file.buffers) names.push_back(buffer.name);
    return names;
}

Variable variable_for(const ShaderInput& input, std::size_t index) {
    using enum ShaderInput::Type;
    const char* type = input.type == integer  ? "int"
                       : input.type == number ? "float"
                       : input.type == point  ? "vec2"
                       : input.type == colour ? "vec4"
                                              : "bool";
    return {type, safe_name(input.parameter.name), text(type, "(isf_values[", index, "])")};
}

std::string channel_sizes(const std::vector<std::string>& samplers) {
    std::string sizes;
    for (const std::string channel : {"iChannel0", "iChannel1", "iChannel2", "iChannel3"}) {
        const bool exists = std::ranges::find(samplers, channel) != samplers.end();
        sizes += text(sizes.empty() ? "" : ", ", exists ? "vec3(IMG_SIZE(" + channel + "), 1)" : "vec3(0)");
    }
    return "vec3[4](" + sizes + ")";
}

/// Inputs come first, since one may take the name of anything else.
std::vector<Variable> variables_of(const ShaderFile& file, const std::vector<std::string>& samplers) {
    std::vector<Variable> given;
    for (std::size_t i = 0; i < file.inputs.size(); ++i) {
        if (!file.inputs[i].is_texture()) given.push_back(variable_for(file.inputs[i], i));
    }
    for (const std::string& sampler : samplers) {
        const std::string size = "IMG_SIZE(" + safe_name(sampler) + ")";
        given.insert(given.end(), {{"vec4", text("_", sampler, "_imgRect"), text("vec4(0, 0, ", size, ")")},
                                   {"vec2", text("_", sampler, "_imgSize"), size},
                                   {"bool", text("_", sampler, "_flip"), "false"}});
    }
    given.insert(given.end(), {{"vec2", "RENDERSIZE", "isf_size"},
                               {"int", "PASSINDEX", "isf_pass.x"},
                               {"float", "TIME", "isf_clock.x"},
                               {"float", "TIMEDELTA", "isf_clock.y"},
                               {"vec4", "DATE", "isf_date"},
                               {"int", "FRAMEINDEX", "isf_counts.x"},
                               {"int", "OBJECT_COUNT", "isf_counts.y"},
                               {"vec2", "OBJECT_POSITION", "isf_objects[isf_index].position"},
                               {"vec2", "OBJECT_VELOCITY", "isf_objects[isf_index].velocity"},
                               {"vec2", "OBJECT_SIZE", "isf_objects[isf_index].size"},
                               {"float", "OBJECT_AGE", "isf_objects[isf_index].age"},
                               {"int", "OBJECT_INDEX", "isf_index"},
                               {"int", "OBJECT_ID", "isf_objects[isf_index].id"}});
    if (!file.shadertoy) return given;
    given.insert(given.end(),
                 {{"vec3", "iResolution", "vec3(isf_size, 1)"},
                  {"float", "iTime", "isf_clock.x"},
                  {"float", "iGlobalTime", "isf_clock.x"},
                  {"float", "iTimeDelta", "isf_clock.y"},
                  {"float", "iFrameRate", "isf_clock.y > 0.0 ? 1.0 / isf_clock.y : 60.0"},
                  {"int", "iFrame", "isf_counts.x"},
                  {"vec4", "iMouse", "vec4(0)"},
                  {"vec4", "iDate", "isf_date - vec4(0, 1, 0, 0)"},  // Its months count from zero.
                  {"float", "iSampleRate", "44100.0"},
                  {"float[4]", "iChannelTime", "float[4](isf_clock.x, isf_clock.x, isf_clock.x, isf_clock.x)"},
                  {"vec3[4]", "iChannelResolution", channel_sizes(samplers)}});
    return given;
}

/// What goes between our code and the user's. Only what the stage names is declared.
std::string declarations(const ShaderFile& file, GlslSource& source) {
    const std::vector<std::string> samplers = texture_names(file);
    const std::vector<Variable> variables = variables_of(file, samplers);
    Names given{"isf_FragNormCoord"};
    for (const std::string& sampler : samplers) given.insert(safe_name(sampler));
    for (const Variable& variable : variables) given.insert(variable.name);
    source.remove_declarations_of(given);

    std::string code = text("uniform vec4 isf_values[", file.inputs.size() + 1, "];\n");
    for (std::size_t unit = 0; unit < samplers.size(); ++unit)
        code += text("layout(binding = ", unit, ") uniform sampler2D ", safe_name(samplers[unit]), ";\n");
    for (const Variable& variable : variables) {
        if (source.mentions(variable.name) && !source.defines_variable(variable.name) && given.erase(variable.name) > 0)
            code += text(variable.type, " ", variable.name, " = ", variable.value, ";\n");
    }
    if (const std::string functions = body_functions(file, source); !functions.empty())
        code += text("#define isf_body_unit ", first_body_unit, "\n", bodies_code, functions);
    return code + (source.defines_variable("OBJECTS") ? "" : "#define OBJECTS isf_objects\n");
}

}  // namespace

std::string body_functions(const ShaderFile& file, const GlslSource& source) {
    struct Function {
        std::string_view name, result, parameters, body;
    };
    constexpr auto functions = std::to_array<Function>({
        {"BODY_MASK", "float", "vec2 at", "isf_body_mask(at)"},
        {"BODY_DISTANCE", "float", "vec2 at", "isf_body(at).x"},
        {"BODY_MOTION", "vec2", "vec2 at", "isf_body(at).yz"},
        {"BODY_JOINT", "vec3", "int object, int joint", "isf_body_joint(object, joint)"},
    });
    std::string code;
    for (const auto& [name, result, parameters, body] : functions) {
        const bool is_own =
            source.defines_function(name) || source.defines_variable(name) ||
            std::ranges::count(file.inputs, name,
                               [](const ShaderInput& input) -> std::string_view { return input.parameter.name; }) > 0 ||
            std::ranges::count(texture_names(file), name) > 0;
        if (source.mentions(name) && !is_own)
            code += text(result, " ", name, "(", parameters, ") { return ", body, "; }\n");
    }
    return code;
}

std::vector<ShaderFile::Code> translate(const ShaderFile& file, GlslSource vertex, GlslSource fragment) {
    const auto opening = [&](std::string_view stage_code, GlslSource& source) {
        return text("#version 450 core\n#line ", first_generated_line, "\n", common_code, stage_code,
                    declarations(file, source), "#line 1\n");
    };
    const std::string before_vertex = opening(vertex_code, vertex), before_fragment = opening(fragment_code, fragment);
    const std::string ending = file.shadertoy ? text("#line ", first_generated_line, "\n", shadertoy_main) : "";
    const auto joined = [&](bool hide_built_ins) -> ShaderFile::Code {
        return {before_vertex + vertex.code(hide_built_ins), before_fragment + fragment.code(hide_built_ins) + ending};
    };
    return {joined(false), joined(true)};
}

}  // namespace followspot
