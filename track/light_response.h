#pragma once

#include <array>
#include <deque>

namespace followspot {

/// Red, green and blue in linear light.
using LinearRgb = std::array<float, 3>;

/// How much brighter our own light makes things in each of a camera's channels. That depends on the projector, the
/// room and the camera, and is nothing for an infrared one, so it is learned from what changes of light do to objects.
class LightResponse {
public:
    /// One patch of an object: what the camera saw, and what we threw on it.
    struct Patch {
        LinearRgb seen{}, thrown{};
    };

    /// The factor on each channel.
    LinearRgb gain(const LinearRgb& thrown) const;

    /// The standard deviation of the logarithm of that.
    LinearRgb error(const LinearRgb& thrown) const;

    /// The same patch under two lights.
    void add(const Patch& before, const Patch& after);

    /// One round of the fit, if it has not settled. Call it for each frame, which spreads the cost.
    void refine();

private:
    struct Change {
        LinearRgb before, after;
        LinearRgb log_ratio;  ///< Of what was seen.
    };

    float cost(int channel, const LinearRgb& strengths) const;

    static constexpr std::array<LinearRgb, 3> first_guess{{{1, 0.1F, 0.1F}, {0.1F, 1, 0.1F}, {0.1F, 0.1F, 1}}};

    /// For each channel of the camera, each of the projector's at full against the room's light.
    std::array<LinearRgb, 3> strengths_ = first_guess;
    std::deque<Change> changes_;
    LinearRgb experience_{};  ///< How much each of the projector's channels has been seen to change.
    bool settled_ = true;
};

}  // namespace followspot
