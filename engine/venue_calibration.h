#pragma once

#include <filesystem>

#include "calibrate/delay_fit.h"
#include "calibrate/rig.h"
#include "calibrate/venue_solver.h"
#include "show/settings.h"

namespace followspot {

class Engine;
class LiveShow;

/// Puts all of a show's cameras and projectors, or one that was moved, into one frame of reference.
/// The steps are `measure`, then for a whole venue `show_crosses` and `set_length`, and then `save`.
class VenueCalibration {
public:
    static constexpr double least_length_m = 0.1, most_length_m = 1000;

    /// Reads the devices' present files. Throws if this show cannot be calibrated so.
    VenueCalibration(const Settings& settings, std::optional<Device> only);

    /// Those that have a place in the venue: a matte has none of its own.
    static std::vector<Device> devices_of(const Settings& settings);

    /// The setting that names a device's file. The first camera's is the first output's.
    static std::string& file_of(Settings& settings, Device device);

    /// Projects, watches and solves, on the thread that has `held`. That may be any rig of the show, and hears of the
    /// progress. Throws if the result is refused.
    void measure(LiveShow& live, Rig& held);

    /// The two between which the operator measures, or none.
    void show_crosses(Engine& engine, bool shown) const;
    void set_length(double metres);

    const VenueFit& fit() const { return fit_; }

    /// A line for each device, and then the advice.
    std::vector<std::string> describe() const;

    /// Writes each device's file where `settings` names it, and gives a matte with none the first output's.
    void save(Settings& settings) const;

private:
    VenueLenses placed() const;
    std::vector<std::optional<PinholeModel>> imported_lenses() const;
    std::optional<DelayMeasurement> best_delay(Device device) const;
    Calibration pair_of(std::size_t camera, std::size_t output) const;

    std::optional<Device> only_;
    std::vector<std::optional<Calibration>> old_cameras_, old_outputs_;
    std::vector<SharedView> views_;
    std::vector<std::optional<DelayMeasurement>> delays_;  ///< Of each view.
    VenueFit fit_;
};

}  // namespace followspot
