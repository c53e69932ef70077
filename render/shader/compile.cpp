#include "render/shader/compile.h"

#include <glad/gl.h>

#include <regex>

#include "core/error.h"
#include "core/text.h"
#include "render/shader/translate.h"

namespace followspot {
namespace {

constexpr std::size_t longest_cause = 300;

struct Failure {
    std::filesystem::path file;
    CompilerMessage message;
};

/// An object's first error, unless its status is good.
std::optional<CompilerMessage> error_of(GLuint object, GLenum status, PFNGLGETSHADERIVPROC get_parameter,
                                        PFNGLGETSHADERINFOLOGPROC read_log) {
    GLint good = GL_FALSE, length = 0;
    get_parameter(object, status, &good);
    if (good != GL_FALSE) return std::nullopt;
    get_parameter(object, GL_INFO_LOG_LENGTH, &length);
    std::vector<char> log(length + 1);
    read_log(object, length, nullptr, log.data());
    return first_error(log.data());
}

std::optional<Failure> add_stage(GLuint program, GLenum stage, const std::string& code,
                                 const std::filesystem::path& file) {
    const GlObject shader(glCreateShader(stage), glDeleteShader);
    const char* characters = code.c_str();
    glShaderSource(shader.name(), 1, &characters, nullptr);
    glCompileShader(shader.name());
    glAttachShader(program, shader.name());
    const auto error = error_of(shader.name(), GL_COMPILE_STATUS, glGetShaderiv, glGetShaderInfoLog);
    return error ? std::optional(Failure{file, *error}) : std::nullopt;
}

std::optional<Failure> build(GLuint program, const ShaderFile::Code& code, const ShaderFile& shader) {
    const std::filesystem::path &file = shader.path, vertex_file = vertex_file_of(file);
    if (auto failure = add_stage(program, GL_FRAGMENT_SHADER, code.fragment, file)) return failure;
    if (auto failure = add_stage(program, GL_VERTEX_SHADER, code.vertex, vertex_file)) return failure;
    glLinkProgram(program);
    auto error = error_of(program, GL_LINK_STATUS, glGetProgramiv, glGetProgramInfoLog);
    if (error && shader.lacks_vertex_file)
        error->cause += text("; it may need ", vertex_file.filename().string(), " in the same folder");
    return error ? std::optional(Failure{file, *error}) : std::nullopt;
}

std::string with_original_names(std::string cause) {
    cause = std::regex_replace(cause, std::regex(text(renamed_suffix, "\\b|isf_(?=pow\\b)")), "");
    return std::regex_replace(cause, std::regex("isf_Frag(Color|Coord|Data)"), "gl_Frag$1");
}

}  // namespace

CompilerMessage first_error(std::string_view log) {
    const std::regex error(R"((?:\d+:(\d+)\(\d+\): (?:preprocessor )?error)"  // Mesa
                           R"(|\d*\((\d+)\) ?: (?:fatal )?error \w+)"         // NVIDIA
                           R"(|ERROR: \d+:(\d+)|error(?: \w+)?): *(.*))");    // AMD, and linkers
    for (const Line& line : lines_of(log)) {
        const std::string start(line.text.substr(0, longest_cause));
        std::smatch parts;
        if (!std::regex_match(start, parts, error)) continue;
        const double number = parse_number(text(parts[1], parts[2], parts[3])).value_or(0);
        return {number < first_generated_line ? static_cast<int>(number) : 0, with_original_names(parts[4])};
    }
    return {0, "the graphics driver cannot compile it: " + excerpt(trimmed(log))};
}

GlObject compile_program(const ShaderFile& file) {
    std::optional<Failure> furthest;
    for (const ShaderFile::Code& code : file.translations) {
        GlObject program(glCreateProgram(), glDeleteProgram);
        const std::optional<Failure> failure = build(program.name(), code, file);
        if (!failure) return program;
        if (!furthest || failure->message.line > furthest->message.line) furthest = failure;
    }
    const CompilerMessage& message = furthest->message;
    fail(furthest->file.string(), message.line > 0 ? text(":", message.line) : "", ": ", message.cause);
}

}  // namespace followspot
