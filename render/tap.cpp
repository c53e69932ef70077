#include "render/tap.h"

#include <glad/gl.h>

namespace followspot {
namespace {

constexpr int width = Projection::size.width, height = Projection::size.height;

}  // namespace

Tap::Tap(Mailbox<Projection>& out) : out_(out) {
    constexpr GLbitfield access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    GLuint created = 0;
    glCreateBuffers(1, &created);
    buffer_ = {created, [](unsigned name) { glDeleteBuffers(1, &name); }};
    glNamedBufferStorage(created, sizeof Projection::pixels, nullptr, access | GL_CLIENT_STORAGE_BIT);
    mapped_ = static_cast<const std::uint8_t*>(glMapNamedBufferRange(created, 0, sizeof Projection::pixels, access));
}

void Tap::start(const RenderTarget& picture) const {
    // Upside down, so that the rows come top first.
    glBlitNamedFramebuffer(picture.framebuffer.name(), small_.framebuffer.name(), 0, 0, picture.size.width,
                           picture.size.height, 0, height, width, 0, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer_.name());
    glGetTextureImage(small_.texture.name(), 0, GL_RGBA, GL_UNSIGNED_BYTE, sizeof Projection::pixels, nullptr);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

void Tap::publish(TimePoint photon) {
    Projection& projection = out_.draft();
    projection.photon = photon;
    std::copy_n(mapped_, projection.pixels.size(), projection.pixels.begin());
    out_.publish();
}

}  // namespace followspot
