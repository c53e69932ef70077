#pragma once

#include "world/observation.h"
#include "world/track.h"
#include "world/venue.h"

namespace followspot {

/// Everything on stage after one observation. It is shared as a constant, so any thread may read it.
struct WorldState {
    TimePoint exposure;  ///< Of the first observer's newest observation; zero before the first.
    std::shared_ptr<const Venue> venue = std::make_shared<const Venue>(make_venue());
    std::vector<Framing> framings{1};  ///< For each camera, of the image that its tracks' pixels are in.
    ClassNames class_names = make_class_names();
    Prediction prediction;
    std::vector<Track> tracks;

    Sightline sightline(const Track& track) const {
        return {*venue, track.camera, framings[track.camera], track.surface.value_or(venue->surfaces.front())};
    }

    /// Empty if its class has none.
    std::string_view class_name(const Track& track) const {
        return track.class_id < std::ssize(*class_names) ? (*class_names)[track.class_id] : std::string_view();
    }
};

using SharedWorld = std::shared_ptr<const WorldState>;

}  // namespace followspot
