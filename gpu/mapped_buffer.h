#pragma once

#include <cstdint>
#include <span>

#include "gpu/gl_objects.h"

namespace followspot {

/// Host memory that the GPU copies to or from by itself. Wait for the GPU before touching what it may be using.
struct MappedBuffer {
    enum class For { reading, writing };

    MappedBuffer(std::size_t size, For use);

    GlObject buffer;
    std::span<std::uint8_t> bytes;
};

}  // namespace followspot
