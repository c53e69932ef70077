#pragma once

#include <map>

#include "track/silhouette_filter.h"

namespace followspot {

/// A `SilhouetteFilter` for each track that has a mask, up to `max_silhouettes`. One thread at a time.
class Silhouettes {
public:
    /// For a frame of an observer that gives masks, with all the tracks as they are after it. Uses several cores.
    void update(std::span<const Track> tracks, std::size_t camera, const Frame& frame, const ThrownLight& light);

    /// Gives each track its own, if it has one.
    void apply(std::span<Track> tracks) const;

private:
    std::map<std::uint32_t, SilhouetteFilter> filters_;
};

}  // namespace followspot
