#pragma once

#include "core/detection.h"
#include "core/track.h"

namespace followspot {

/// Gives detections identities and velocities. Reads no clock.
class Tracker {
public:
    /// A detection with no score is passed over. Exposures must not go back. The result lives until the next call.
    const TrackSet& update(std::span<const Detection> detections, TimePoint exposure, Size camera);

    /// How many identities have been given out.
    std::uint32_t tracks_seen() const { return last_id_; }

private:
    TrackSet set_;
    std::uint32_t last_id_ = 0;
};

}  // namespace followspot
