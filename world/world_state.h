#pragma once

#include "world/observation.h"
#include "world/performer.h"
#include "world/track.h"
#include "world/venue.h"

namespace followspot {

/// What is known of where a performer is.
struct Whereabouts {
    enum class State {
        unassigned,  ///< Nobody has been given this name.
        away,        ///< Hidden or off stage, and looked for by their appearance.
        in_doubt,    ///< It may be `track`, which gets no name until that is clear or the operator says so.
        followed
    };

    State state = State::unassigned;
    std::uint32_t track = 0;  ///< Zero unless they are followed or in doubt.

    bool operator==(const Whereabouts&) const = default;
};

/// Everything on stage after one observation. It is shared as a constant, so any thread may read it.
struct WorldState {
    TimePoint exposure;  ///< The newest that a camera's first observer has reported on; zero before the first.
    std::shared_ptr<const Venue> venue = std::make_shared<const Venue>(make_venue());
    std::vector<Framing> framings{1};  ///< For each camera, of the image that its tracks' pixels are in.
    ClassNames class_names = make_class_names();
    Prediction prediction;
    std::vector<Track> tracks;
    std::shared_ptr<const std::vector<Performer>> cast = std::make_shared<const std::vector<Performer>>();
    std::vector<Whereabouts> whereabouts;  ///< For each of the cast.

    /// Null if it has no name, or if that is in doubt.
    const Performer* performer(const Track& track) const {
        return track.performer >= 0 ? &(*cast)[track.performer] : nullptr;
    }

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
