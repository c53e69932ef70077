#pragma once

#include <variant>

#include "track/plane_filter.h"
#include "track/quad_filter.h"
#include "world/observation.h"
#include "world/venue.h"

namespace followspot {

/// Predicts one prop in the best way that what is known of it allows: its pose in the venue, its corners in the image,
/// or its box. Every path starts at what was measured. A copyable value that reads no clock.
class PropFilter {
public:
    /// Fills in the track's paths, size and corners, and its surface and position if its pose can be known.
    /// `seconds` are as for `PathFilter::correct`.
    void follow(Track& track, const Box& box, const PropSighting& sighting, const VenueCamera& camera,
                const Framing& framing, double seconds);

private:
    /// A change of kind starts afresh.
    template <typename Filter>
    Filter& as() {
        return std::holds_alternative<Filter>(filter_) ? std::get<Filter>(filter_) : filter_.emplace<Filter>();
    }

    std::variant<PathFilter, QuadFilter, PlaneFilter> filter_;
};

}  // namespace followspot
