#include "gpu/gl_objects.h"

#include <glad/gl.h>

#include <algorithm>
#include <bit>
#include <string>

#include "core/error.h"
#include "core/text.h"
#include "core/wait.h"

namespace followspot {
namespace {

std::string info_log(GLuint object, PFNGLGETSHADERINFOLOGPROC read) {
    std::string log(4096, '\0');
    GLsizei length = 0;
    read(object, static_cast<GLsizei>(log.size()), &length, log.data());
    return std::string(trimmed(log.substr(0, length)));
}

GlObject compile(GLenum stage, std::initializer_list<std::string_view> parts) {
    std::string source = "#version 450 core\n";
    for (const std::string_view part : parts) source += part;
    GlObject shader(glCreateShader(stage), [](unsigned name) { glDeleteShader(name); });
    const char* characters = source.c_str();
    glShaderSource(shader.name(), 1, &characters, nullptr);
    glCompileShader(shader.name());
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader.name(), GL_COMPILE_STATUS, &compiled);
    if (compiled == GL_FALSE) fail("a shader does not compile: ", info_log(shader.name(), glGetShaderInfoLog));
    return shader;
}

GlObject link(std::initializer_list<GlObject> stages) {
    GlObject program(glCreateProgram(), [](unsigned name) { glDeleteProgram(name); });
    for (const GlObject& stage : stages) glAttachShader(program.name(), stage.name());
    glLinkProgram(program.name());
    GLint linked = GL_FALSE;
    glGetProgramiv(program.name(), GL_LINK_STATUS, &linked);
    if (linked == GL_FALSE) fail("a shader does not link: ", info_log(program.name(), glGetProgramInfoLog));
    return program;
}

}  // namespace

GlObject make_buffer(std::size_t bytes) {
    return make_buffer(bytes, std::string(bytes, '\0').data());
}

GlObject make_buffer(std::size_t bytes, const void* data) {
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, static_cast<GLsizeiptr>(bytes), data, GL_DYNAMIC_STORAGE_BIT);
    return {buffer, [](unsigned name) { glDeleteBuffers(1, &name); }};
}

GlObject make_vertex_array() {
    GLuint array = 0;
    glCreateVertexArrays(1, &array);
    return {array, [](unsigned name) { glDeleteVertexArrays(1, &name); }};
}

GlObject make_framebuffer() {
    GLuint framebuffer = 0;
    glCreateFramebuffers(1, &framebuffer);
    return {framebuffer, [](unsigned name) { glDeleteFramebuffers(1, &name); }};
}

GlObject make_texture(Size size, unsigned format, int levels, int layers) {
    GLuint texture = 0;
    glCreateTextures(layers > 0 ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D, 1, &texture);
    if (layers > 0) {
        glTextureStorage3D(texture, levels, format, size.width, size.height, layers);
    } else {
        glTextureStorage2D(texture, levels, format, size.width, size.height);
    }
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return {texture, [](unsigned name) { glDeleteTextures(1, &name); }};
}

int mipmap_levels(Size size) {
    return static_cast<int>(std::bit_width(static_cast<unsigned>(std::max(size.width, size.height))));
}

GlObject make_program(std::initializer_list<std::string_view> vertex,
                      std::initializer_list<std::string_view> fragment) {
    return link({compile(GL_VERTEX_SHADER, vertex), compile(GL_FRAGMENT_SHADER, fragment)});
}

GlObject make_compute_program(std::initializer_list<std::string_view> parts) {
    return link({compile(GL_COMPUTE_SHADER, parts)});
}

void dispatch_groups(Size grid, Size group, unsigned barriers) {
    glDispatchCompute((grid.width + group.width - 1) / group.width, (grid.height + group.height - 1) / group.height, 1);
    glMemoryBarrier(barriers);
}

RenderTarget::RenderTarget(Size target_size) : RenderTarget(target_size, GL_RGBA8) {}

RenderTarget::RenderTarget(Size target_size, unsigned texel_format)
    : size(target_size), format(texel_format), texture(make_texture(size, format)), framebuffer(make_framebuffer()) {
    glNamedFramebufferTexture(framebuffer.name(), GL_COLOR_ATTACHMENT0, texture.name(), 0);
    if (glCheckNamedFramebufferStatus(framebuffer.name(), GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        fail("OpenGL cannot draw a picture of ", size.width, "x", size.height);
}

void RenderTarget::bind() const {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.name());
    glViewport(0, 0, size.width, size.height);
}

Frame read_picture(const RenderTarget& target, int channels) {
    const long row_bytes = static_cast<long>(target.size.width) * channels;
    std::vector<std::uint8_t> pixels(row_bytes * target.size.height);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glGetTextureImage(target.texture.name(), 0, channels == 1 ? GL_RED : GL_RGB, GL_UNSIGNED_BYTE,
                      static_cast<GLsizei>(pixels.size()), pixels.data());
    for (auto top = pixels.begin(), bottom = pixels.end() - row_bytes; top < bottom;
         top += row_bytes, bottom -= row_bytes)
        std::swap_ranges(top, top + row_bytes, bottom);
    return make_frame(target.size, channels, std::move(pixels));
}

void finish_gl(TimePoint expected) {
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    while (glClientWaitSync(fence, 0, 0) == GL_TIMEOUT_EXPIRED) pause_for_event(expected);
    glDeleteSync(fence);
}

}  // namespace followspot
