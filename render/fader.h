#pragma once

#include "render/prepared.h"

namespace followspot {

/// Cross-fades between looks. A cue during a cross-fade starts from the current mix.
/// Reads no clock, and allocates nothing.
class Fader {
public:
    struct Share {
        const PreparedLook* look = nullptr;  ///< Points into the `Prepared` of the last call to `advance`.
        std::uint32_t id = 0;
        double progress = 0;
        double weight = 0;  ///< In linear light. The weights add up to 1.
    };

    std::span<const Share> advance(const Prepared& prepared, bool stage_is_empty, Duration elapsed);

private:
    /// Each costs a full-screen pass, so when cues come faster than they fade, the faintest look is dropped.
    std::array<Share, 4> shares_;
    Duration empty_for_{};
};

}  // namespace followspot
