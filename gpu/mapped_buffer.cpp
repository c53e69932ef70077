#include "gpu/mapped_buffer.h"

#include <glad/gl.h>

#include "core/error.h"

namespace followspot {

MappedBuffer::MappedBuffer(std::size_t size, For use) {
    const GLbitfield access =
        (use == For::reading ? GL_MAP_READ_BIT : GL_MAP_WRITE_BIT) | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    GLuint created = 0;
    glCreateBuffers(1, &created);
    buffer = {created, [](unsigned name) { glDeleteBuffers(1, &name); }};
    glNamedBufferStorage(created, static_cast<GLsizeiptr>(size), nullptr, access | GL_CLIENT_STORAGE_BIT);
    void* mapped = glMapNamedBufferRange(created, 0, static_cast<GLsizeiptr>(size), access);
    if (mapped == nullptr) fail("OpenGL cannot map a buffer of ", size, " bytes");
    bytes = {static_cast<std::uint8_t*>(mapped), size};
}

}  // namespace followspot
