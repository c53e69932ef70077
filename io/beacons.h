#pragma once

#include <map>

#include "io/psn.h"
#include "show/settings.h"
#include "world/observation.h"
#include "world/venue.h"

namespace followspot {

/// What PosiStageNet senders say is on the stage. Each tracker is a class of its own, so no two are ever mixed up.
/// Reads no clock. One thread at a time.
class Beacons {
public:
    static constexpr std::size_t most = 256;
    /// Senders repeat every tracker many times a second.
    static constexpr Duration patience = 1s;

    explicit Beacons(const Settings& settings);

    /// True if it had positions. Throws for a tracker past the limit, after taking in the others.
    bool receive(const PsnPacket& packet, TimePoint now);

    /// Those with a valid position, as the camera of this frame would see them.
    Observation observe(Frame frame, const Venue& venue, std::size_t camera, TimePoint now);

    const ClassNames& class_names() const { return class_names_; }

private:
    struct Beacon {
        std::uint16_t id = 0;
        std::string name;
        std::optional<Vec3> position;
        std::uint64_t sent_us = 0;
        TimePoint placed, heard;
    };

    Beacon* find_or_add(std::uint16_t id, TimePoint now);
    std::optional<Box> box_of(Vec3 position, const Frame& frame, const Venue& venue, std::size_t camera) const;

    StageSettings stage_;
    bool lit_at_height_;
    double height_m_;
    std::vector<Beacon> beacons_;  ///< By class.
    ClassNames class_names_ = make_class_names();
    TimePoint rename_at_;
};

}  // namespace followspot
