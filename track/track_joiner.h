#pragma once

#include <map>

#include "track/fusion.h"
#include "world/world_state.h"

namespace followspot {

/// Makes one track of those that several cameras have of the same thing. It is the track of the camera with the best
/// view, under an identity that passes from camera to camera, and in a plane through the place that all agree on.
/// People are matched by `Fusion`, props by their names, and anything else where the cameras' rays meet. Reads no
/// clock.
class TrackJoiner {
public:
    /// `frames` has each camera's newest. The tracks of a camera with no place in metres are only numbered anew.
    void apply(WorldState& world, std::span<const Frame> frames);

    /// How many identities have been given out.
    std::uint32_t tracks_seen() const { return last_id_; }

private:
    struct Sight;
    using Sights = std::vector<Sight*>;

    /// What is known of one camera's track.
    struct Member {
        std::uint32_t identity = 0;
        TimePoint appeared, present, matched;
    };

    struct Identity {
        int class_id = 0, tag = -1;
        bool is_prop = false;
        std::uint32_t lead = 0;  ///< The camera's track that stands for it.
        FusedPerson person;      ///< Its ID is zero for anything else.
        TimePoint fused, seen, fade_in, fade_out;
        Vec3 position;
    };

    Sight sight_of(Track& track, const WorldState& world);
    std::uint32_t new_identity(const Track& track);
    void forget_old();
    void follow_lenses(const Venue& venue);
    void fuse_people(std::span<Sight> sights, const WorldState& world, std::span<const Frame> frames);
    void release_misfits(const Sights& own) const;
    void adopt(std::span<Sight> sights, std::size_t camera);
    double gain_of(const Sight& sight, const Identity& identity, const Sights& own) const;
    Track joined(Identity& identity, const Sights& own, const WorldState& world) const;
    static std::map<std::uint32_t, Sights> by_identity(std::span<Sight> sights);

    std::vector<PinholeModel> lenses_;
    std::optional<Fusion> fusion_;
    std::map<std::uint32_t, Member> members_;
    std::map<std::uint32_t, Identity> identities_;
    TimePoint time_, fused_;
    std::uint32_t last_id_ = 0;
};

}  // namespace followspot
