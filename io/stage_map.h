#pragma once

// Tracks in the stage's own metres: x to the right as the audience sees it, y upstage and z up.

#include <map>

#include "show/settings.h"
#include "world/world_state.h"

namespace followspot {

/// Whether the calibration gives metres. Otherwise the camera's image is taken for a plan of the stage.
bool has_metres(const Venue& venue, std::size_t camera = 0);

/// From the stage to the venue.
Vec3 in_venue(const StageSettings& stage, Vec3 point);

struct StageJoint {
    Vec3 position;
    double confidence = 0;
};

struct StagePlace {
    Vec3 position;
    Vec3 velocity;  ///< Each second.
    /// Of a flat thing: the axis of its turn, as long as the angle in radians, from lying face up with its top upstage.
    Vec3 rotation;
    std::vector<StageJoint> joints;
};

/// Where a track is expected to be `ahead` after `now`. Its path says nothing of depth, so `depth_speed` is how fast
/// its surface moves along its normal.
StagePlace stage_place(const StageSettings& stage, const WorldState& world, const Track& track, TimePoint now,
                       Duration ahead = {}, double depth_speed = 0);

/// What has one slot.
struct SlotState {
    int slot = 0;  ///< From 1.
    std::string name;
    std::uint32_t id = 0;             ///< Of its track; zero while it is away or in doubt.
    std::optional<StagePlace> place;  ///< Nothing without a track.
};

/// Gives tracks small numbers that a desk can be patched to. The first slots are kept for names. Any other track takes
/// the lowest that is free, and keeps it. Reads no clock.
class SlotTable {
public:
    /// A lost track may return with its identity within this time, so its slot is not given away.
    static constexpr Duration grace = 2s;

    explicit SlotTable(const Settings& settings);

    void update(SharedWorld world, TimePoint now);

    /// In order: every slot that is kept for a name, and those of the others that are in use.
    std::vector<SlotState> states(TimePoint now, Duration ahead) const;

    const WorldState& world() const { return *world_; }

private:
    struct Holder {
        std::uint32_t id = 0;
        TimePoint free_at;
    };
    struct Depth {
        Surface surface;
        TimePoint seen;
        double speed = 0;
    };

    int slot_for(const Track& track, const std::map<std::uint32_t, int>& held, TimePoint now) const;
    void follow_depths();

    StageSettings stage_;
    std::vector<std::string> props_, names_;
    std::vector<std::uint64_t> keys_;  ///< Of `names_`.
    SharedWorld world_ = std::make_shared<const WorldState>();
    std::map<int, Holder> holders_;
    std::map<std::uint32_t, Depth> depths_;
};

}  // namespace followspot
