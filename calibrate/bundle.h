#pragma once

#include "calibrate/fitting.h"
#include "calibrate/venue_lenses.h"

namespace followspot {

/// What one camera saw of one projector's patterns, sorted by the plane that most of it lies in.
struct SortedView {
    std::size_t camera = 0, projector = 0;
    Calibration plane;
    double tolerance_px = 0;
    std::vector<Match> floor, held_out;
    std::vector<Match> raised;  ///< Or wrongly decoded.
};

/// The lens to start from if nothing is known but its size.
PinholeModel usual_lens(Size size, bool is_camera);

/// Gives a device the pose that fits the floor as those in `placed` see it. False if there is none above the floor.
bool place_on_floor(VenueLenses& lenses, Device device, std::span<const Device> placed,
                    std::span<const SortedView> views);

/// Bundle adjustment of cameras and projectors over a floor. The views must outlive it.
class Bundle {
public:
    /// Lenses are drawn gently toward those of `expected`, and the `measured` ones are held there.
    Bundle(std::span<const SortedView> views, VenueLenses expected, std::vector<Device> measured);

    struct Effort {
        std::size_t matches;  ///< The most to take of each kind from each view.
        int iterations;
        double prior_px;  ///< A lens that is one standard deviation off costs as much as a match with this error.
    };

    /// Adjusts the poses and lenses of `loose` to the views among them and `held`. Returns the cost that remains.
    double adjust(VenueLenses& lenses, std::span<const Device> loose, std::span<const Device> held,
                  const Effort& effort) const;

    /// Whether enough of what a device sees above the floor fits these lenses to tell its focal length from its
    /// distance.
    bool sees_heights(const VenueLenses& lenses, Device device) const;

private:
    std::span<const SortedView> views_;
    VenueLenses expected_;
    std::vector<Device> measured_;
};

}  // namespace followspot
