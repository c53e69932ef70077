#pragma once

#include <array>

#include "world/track.h"

namespace followspot {

/// No detector is taken to place a point more exactly than this.
inline constexpr double least_noise_px = 1;

/// Follows a point that may rest, drift, swing, fly or bounce, with one setting for all of them.
///
/// It runs a Kalman filter for each kind of motion and weighs them by how well they foretell each sample (an
/// interacting multiple model filter). Both axes are treated alike and gravity is learned, so a camera may hang any
/// way up. Units are pixels and seconds. Reads no clock.
class ImmFilter {
public:
    static constexpr int mode_count = 6;

    ImmFilter(Vec2 position, double noise_px);

    /// Moves on to the time of the next sample. Follow it with `correct` if there is one.
    void advance(double seconds);

    /// The probability density of a sample, for each square pixel.
    double density(Vec2 sample, double noise_px) const;

    void correct(Vec2 sample, double noise_px);

    Vec2 position() const;

    /// Where the point will be from now on.
    Path path() const;

    /// Position, velocity, the acceleration of a hand or a body, and that of free flight.
    static constexpr int order = 4;
    using Matrix = std::array<std::array<double, order>, order>;
    using State = std::array<Vec2, order>;

private:
    struct Estimate {
        double weight = 0;
        State state{};
        Matrix covariance{};  ///< Of either axis.

        double density(Vec2 sample, double noise_px) const;
    };

    Estimate mixed_for(int mode, const std::array<double, mode_count>& staying) const;

    std::array<Estimate, mode_count> estimates_;
};

}  // namespace followspot
