#include "gpu/gl_objects.h"

#include <glad/gl.h>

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

}  // namespace

GlObject make_buffer(std::size_t bytes) {
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, static_cast<GLsizeiptr>(bytes), std::string(bytes, '\0').data(),
                         GL_DYNAMIC_STORAGE_BIT);
    return {buffer, [](unsigned name) { glDeleteBuffers(1, &name); }};
}

GlObject make_vertex_array() {
    GLuint array = 0;
    glCreateVertexArrays(1, &array);
    return {array, [](unsigned name) { glDeleteVertexArrays(1, &name); }};
}

GlObject make_program(std::initializer_list<std::string_view> vertex,
                      std::initializer_list<std::string_view> fragment) {
    GlObject program(glCreateProgram(), [](unsigned name) { glDeleteProgram(name); });
    glAttachShader(program.name(), compile(GL_VERTEX_SHADER, vertex).name());
    glAttachShader(program.name(), compile(GL_FRAGMENT_SHADER, fragment).name());
    glLinkProgram(program.name());
    GLint linked = GL_FALSE;
    glGetProgramiv(program.name(), GL_LINK_STATUS, &linked);
    if (linked == GL_FALSE) fail("a shader does not link: ", info_log(program.name(), glGetProgramInfoLog));
    return program;
}

RenderTarget::RenderTarget(Size target_size) : size(target_size) {
    GLuint created = 0;
    glCreateTextures(GL_TEXTURE_2D, 1, &created);
    texture = {created, [](unsigned name) { glDeleteTextures(1, &name); }};
    glTextureStorage2D(texture.name(), 1, GL_RGBA8, size.width, size.height);
    glCreateFramebuffers(1, &created);
    framebuffer = {created, [](unsigned name) { glDeleteFramebuffers(1, &name); }};
    glNamedFramebufferTexture(framebuffer.name(), GL_COLOR_ATTACHMENT0, texture.name(), 0);
    if (glCheckNamedFramebufferStatus(framebuffer.name(), GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        fail("OpenGL cannot draw a picture of ", size.width, "x", size.height);
}

void finish_gl(TimePoint expected) {
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    while (glClientWaitSync(fence, 0, 0) == GL_TIMEOUT_EXPIRED) pause_for_event(expected);
    glDeleteSync(fence);
}

}  // namespace followspot
