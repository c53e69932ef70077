#include "render/silhouette_textures.h"

#include <glad/gl.h>

namespace followspot {

SilhouetteTextures::SilhouetteTextures()
    : distances_(make_texture({Silhouette::max_side, Silhouette::max_side}, GL_R16_SNORM, 1, max_silhouettes)),
      flows_(make_texture({Silhouette::flow_side, Silhouette::flow_side}, GL_RG32F, 1, max_silhouettes)) {
    // A driver gets a texture's memory at its first use, which must not be in a show.
    glClearTexImage(distances_.name(), 0, GL_RED, GL_SHORT, nullptr);
    glClearTexImage(flows_.name(), 0, GL_RG, GL_FLOAT, nullptr);
}

int SilhouetteTextures::add(std::uint32_t track, const Silhouette& silhouette) {
    if (count_ == std::ssize(layers_)) return -1;
    Layer& layer = layers_[count_];
    layer = {&silhouette, track, silhouette.exposure,
             layer.is_uploaded && layer.track == track && layer.exposure == silhouette.exposure};
    return count_++;
}

void SilhouetteTextures::use(UploadRing& uploads) {
    for (int index = 0; index < count_; ++index) {
        if (std::exchange(layers_[index].is_uploaded, true)) continue;
        const Silhouette& silhouette = *layers_[index].silhouette;
        uploads.copy_to(distances_, index, silhouette.size, GL_RED, GL_SHORT,
                        std::as_bytes(std::span(silhouette.distances)));
        uploads.copy_to(flows_, index, {Silhouette::flow_side, Silhouette::flow_side}, GL_RG, GL_FLOAT,
                        bytes_of(silhouette.flow));
    }
    glBindTextureUnit(3, distances_.name());
    glBindTextureUnit(4, flows_.name());
}

}  // namespace followspot
