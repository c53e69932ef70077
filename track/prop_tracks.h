#pragma once

#include "world/observation.h"
#include "world/track.h"
#include "world/venue.h"

namespace followspot {

/// The tracks of taught props and of tags. Their observers know which is which, so each is believed at once, and has
/// the same identity however long it was away. Only copies of one tag are told apart by where they are. Reads no clock.
class PropTracks {
public:
    PropTracks();
    PropTracks(PropTracks&&) noexcept;
    PropTracks& operator=(PropTracks&&) noexcept;
    ~PropTracks();

    /// Takes every observation, since one with no props says that its observer has lost them. The light of those that
    /// it has stays for `hold` from `now`. A new one gets the identity after `last_id`.
    void update(const Observation& observation, const VenueCamera& camera, TimePoint now, Duration hold,
                std::uint32_t& last_id);

    /// Those that have light, in the order in which they first appeared.
    std::vector<Track> tracks(TimePoint now) const;

    /// Puts out the light of a camera's props, whose pixels mean nothing now. They keep their identities.
    void forget_places(std::size_t camera);

    /// As `Tracker::renumber_classes`.
    void renumber_classes(std::span<const int> numbers);

private:
    struct Entry;

    std::vector<int> match(const Observation& observation) const;
    bool make_room(TimePoint now);

    std::vector<Entry> entries_;
};

}  // namespace followspot
