#pragma once

#include "gpu/upload_ring.h"
#include "world/silhouette.h"

namespace followspot {

/// The tracks' silhouettes as layers of two textures. Render thread; after it is made it allocates nothing.
class SilhouetteTextures {
public:
    SilhouetteTextures();

    /// Starts a frame, with none.
    void clear() { count_ = 0; }

    /// Returns its layer, or -1 if there is no room. It must live until the frame has been drawn.
    int add(std::uint32_t track, const Silhouette& silhouette);

    /// Uploads those that are new, and binds the distances to texture unit 3 and the flow to 4.
    void use(UploadRing& uploads);

private:
    struct Layer {
        const Silhouette* silhouette = nullptr;
        std::uint32_t track = 0;
        TimePoint exposure;
        bool is_uploaded = false;
    };

    std::array<Layer, max_silhouettes> layers_;
    int count_ = 0;
    GlObject distances_, flows_;
};

}  // namespace followspot
