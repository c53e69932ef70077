#include "render/readback.h"

#include <glad/gl.h>

namespace followspot {

Readback::Readback(Mailbox<Projection>& out, Size output)
    : out_(out), whole_(output), pixel_buffer_(out.draft().pixels.size(), MappedBuffer::For::reading) {}

void Readback::start(const RenderTarget& picture, bool whole) {
    const RenderTarget& copy = whole ? whole_ : small_;
    copied_ = copy.size;
    // Upside down, so that the rows come top first.
    glBlitNamedFramebuffer(picture.framebuffer.name(), copy.framebuffer.name(), 0, 0, picture.size.width,
                           picture.size.height, 0, copied_.height, copied_.width, 0, GL_COLOR_BUFFER_BIT, GL_LINEAR);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, pixel_buffer_.buffer.name());
    glGetTextureImage(copy.texture.name(), 0, GL_RGBA, GL_UNSIGNED_BYTE, 4 * copied_.width * copied_.height, nullptr);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

void Readback::publish(TimePoint photon) {
    Projection& projection = out_.draft();
    projection.photon = photon;
    projection.copied = copied_;
    std::copy_n(pixel_buffer_.bytes.begin(), 4L * copied_.width * copied_.height, projection.pixels.begin());
    out_.publish();
}

}  // namespace followspot
