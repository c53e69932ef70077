#pragma once

#include "track/appearance_reader.h"
#include "world/silhouette.h"

namespace followspot {

/// Makes one track's silhouette from its masks and the camera's images. Optical flow carries the last outline to the
/// new image, where it is averaged with the new mask and snapped to the image's edges. The same flow says how the
/// outline will bend. Reads no clock.
class SilhouetteFilter {
public:
    SilhouetteFilter();
    SilhouetteFilter(SilhouetteFilter&&) noexcept;
    SilhouetteFilter& operator=(SilhouetteFilter&&) noexcept;
    ~SilhouetteFilter();

    /// The track must have a mask. If that is not of this frame, the outline is only carried. A frame that is not
    /// newer than the last is passed over.
    void update(const Track& track, const Frame& frame, const ThrownLight& light);

    /// Null while the masks are empty.
    const std::shared_ptr<const Silhouette>& silhouette() const { return silhouette_; }

private:
    struct State;

    std::unique_ptr<State> state_;
    std::shared_ptr<const Silhouette> silhouette_;
};

}  // namespace followspot
