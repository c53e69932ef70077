#pragma once

#include <map>
#include <string>

#include "show/depth_options.h"
#include "world/calibration.h"
#include "world/track.h"

namespace followspot {

/// What of these options the calibration cannot do, in words for the operator; empty if it can do all.
std::string shortfall(const DepthOptions& options, const std::optional<Calibration>& calibration);

/// Says which plane each track is lit in; made for `InferenceOptions::finish`. Inference thread only. What the
/// calibration cannot do is left out.
class DepthEstimator {
public:
    DepthEstimator(const Calibration& calibration, DepthOptions options);

    void operator()(TrackSet& tracks, std::span<const std::string> class_names);

private:
    /// Of a figure on the floor, along the camera's heading.
    struct Course {
        double distance_m = 0, speed = 0;
        TimePoint time;

        double at(TimePoint later) const { return distance_m + speed * to_seconds(later - time); }
    };
    struct Stance {
        Course latest;
        Course calm;  ///< From before what may turn out to be the start of a jump.
        /// The highest that the feet have been in this jump, and the lowest since then.
        double peak_m = 0, low_m = 0;
        TimePoint low_time;
    };

    std::optional<Surface> surface_of(const Track& track, const Framing& framing, const std::string& name);
    Vec2 in_sensor(const Framing& framing, Vec2 pixel) const;
    Surface from_size(const Track& track, const Framing& framing, double size_m) const;
    std::optional<Surface> from_feet(const Track& track, const Framing& framing);
    void follow(Stance& stance, double measured_m, TimePoint seen) const;
    Surface upright_at(double distance_m) const;

    Calibration calibration_;
    DepthOptions options_;
    Vec3 heading_;
    std::map<std::uint32_t, Stance> stances_;
};

}  // namespace followspot
