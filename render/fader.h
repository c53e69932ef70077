#pragma once

#include "render/prepared.h"

namespace followspot {

/// Decides which looks are on, and how strongly. A cue in the middle of a cross-fade goes on from the mix as it is.
/// Reads no clock, and allocates nothing.
class Fader {
public:
    struct Share {
        const PreparedLook* look = nullptr;  ///< Lives as long as what `advance` was last given.
        std::uint32_t id = 0;
        double progress = 0;
        double weight = 0;  ///< Of its light. They add up to 1.
    };

    std::span<const Share> advance(const Prepared& prepared, bool stage_is_empty, Duration elapsed);

private:
    /// Each costs a whole picture, so in a flurry of cues the faintest is dropped.
    std::array<Share, 4> shares_;
    Duration empty_for_{};
};

}  // namespace followspot
