#pragma once

// Tracks as other programs get them. docs/network.md lists the messages.

#include "io/osc.h"
#include "world/world_state.h"

namespace followspot {

/// Every TUIO bundle lists all that is alive, and with more there would be little room for anything else.
inline constexpr std::size_t most_tuio_objects = 200;
/// A custom profile, as TUIO allows them: a session, its class, and that class's name.
inline constexpr const char* tuio_names_profile = "/tuio/_siP";
/// Another: a session, and the number of its tag.
inline constexpr const char* tuio_tags_profile = "/tuio/_sP";

/// In the output, whose corners are (0, 0) and (1, 1).
struct SentTrack {
    std::int32_t id = 0;
    std::int32_t class_id = 0;
    std::string name;
    double score = 0;
    Vec2 centre, size;
    Vec2 velocity;                       ///< Each second.
    double acceleration = 0;             ///< Of its speed.
    std::optional<Performer> performer;  ///< Nothing while its name is in doubt.
    std::int32_t tag = -1;               ///< The number of a tag that stands alone.
};

/// Where the tracks are at `now`, so that a receiver need not know our delay. Leaves out those whose light has begun
/// to fade, and those outside the output.
std::vector<SentTrack> tracks_to_send(const WorldState& world, TimePoint now);

enum class TrackProtocol { osc, tuio };

/// Turns one frame of tracks after another into UDP packets.
class TrackEncoder {
public:
    /// `own_address` is this machine's, which TUIO names.
    TrackEncoder(TrackProtocol protocol, const std::string& own_address)
        : protocol_(protocol), source_("followspot@" + own_address) {}

    std::vector<std::string> encode(std::span<const SentTrack> tracks, TimePoint now);

private:
    std::vector<std::string> as_osc(std::span<const SentTrack> tracks) const;
    std::vector<std::string> as_tuio(std::span<const SentTrack> tracks, bool with_names) const;

    TrackProtocol protocol_;
    std::string source_;
    std::int32_t frame_ = 0;
    std::vector<std::int32_t> alive_;  ///< In the frame before.
    TimePoint names_due_;
};

}  // namespace followspot
