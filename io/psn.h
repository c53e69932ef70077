#pragma once

// PosiStageNet 2 packets, with no sockets. Its axes are x to the right, y up and z in depth, in metres.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "world/pinhole_model.h"

namespace followspot {

/// From the stage's axes and back. With z toward the audience both are right-handed.
inline Vec3 to_psn(Vec3 stage) {
    return {stage.x, stage.z, -stage.y};
}
inline Vec3 from_psn(Vec3 psn) {
    return {psn.x, -psn.z, psn.y};
}

struct PsnTracker {
    std::uint16_t id = 0;
    std::string name;              ///< Only in info packets.
    std::optional<Vec3> position;  ///< It and the rest are only in data packets.
    Vec3 speed, orientation;
    std::optional<double> validity;
};

struct PsnHeader {
    std::uint64_t time_us = 0;
    std::uint8_t frame = 0;
};

/// One frame, in as many packets as it needs. Trackers with no position are left out, and with none there is no packet.
std::vector<std::string> psn_data_packets(const PsnHeader& header, std::span<const PsnTracker> trackers);
std::vector<std::string> psn_info_packets(const PsnHeader& header, std::span<const PsnTracker> trackers);

struct PsnPacket {
    bool is_info = false;
    PsnHeader header;
    std::vector<PsnTracker> trackers;
};

/// Nothing if it is malformed, or of another version. Chunks of unknown kinds are passed over.
std::optional<PsnPacket> parse_psn(std::string_view bytes);

}  // namespace followspot
