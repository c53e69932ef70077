#pragma once

#include <map>
#include <string>

#include "show/depth_options.h"
#include "world/world_state.h"

namespace followspot {

/// Which of these options the camera's calibration cannot serve, in words for the operator; empty if it can serve all.
std::string depth_problem(const DepthOptions& options, const VenueCamera& camera);

/// Says where in the venue one camera's tracks are, and which plane each is lit in. Options that the calibration
/// cannot serve are left out. Reads no clock.
class DepthEstimator {
public:
    /// What has been learned of each track is kept, unless the camera has moved.
    void configure(const VenueCamera& camera, DepthOptions options);

    void locate(WorldState& world, std::size_t camera);

private:
    /// Of a figure on the floor, along the camera's heading.
    struct DepthState {
        double distance_m = 0, speed = 0;
        TimePoint time;

        double at(TimePoint later) const { return distance_m + speed * to_seconds(later - time); }
    };
    struct FootEstimate {
        DepthState latest;
        DepthState calm;  ///< From before what may turn out to be the start of a jump.
        /// The highest that the feet have been in this jump, and the lowest since then.
        double peak_m = 0, low_m = 0;
        TimePoint low_time;
    };

    std::optional<Surface> surface_of(const Track& track, const Framing& framing, const std::string& name);
    Vec2 in_sensor(const Framing& framing, Vec2 pixel) const;
    Surface from_size(const Track& track, const Framing& framing, double size_m) const;
    std::optional<Surface> from_feet(const Track& track, const Framing& framing);
    void follow(FootEstimate& stance, double measured_m, TimePoint seen) const;
    Surface upright_at(double distance_m) const;

    PinholeModel camera_;
    DepthOptions options_;
    Vec3 heading_;
    std::map<std::uint32_t, FootEstimate> stances_;
};

}  // namespace followspot
