#pragma once

#include <memory>

#include "media/packet.h"
#include "media/source.h"

namespace followspot {

/// Makes mono or RGB frames of what sources send. One thread at a time.
class PacketDecoder {
public:
    PacketDecoder();
    PacketDecoder(const PacketDecoder&) = delete;
    PacketDecoder& operator=(const PacketDecoder&) = delete;
    ~PacketDecoder();

    /// Only a JPEG is reduced. Throws for a frame that is cut or damaged.
    Frame decode(const Packet& packet, const ImageNeed& need);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace followspot
