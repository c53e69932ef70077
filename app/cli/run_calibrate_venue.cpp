// `calibrate --venue`: all of a show's cameras and projectors in one frame of reference, each saved in a file of its
// own.

#include <iostream>

#include "app/cli/calibration_commands.h"
#include "app/run/json.h"
#include "app/run/show_run.h"
#include "core/text.h"
#include "engine/venue_calibration.h"
#include "show/calibration_file.h"

namespace followspot {
namespace {

/// No two devices may share a file, as two projectors that were stacked may have done.
void name_files(Settings& settings, const std::filesystem::path& folder) {
    std::vector<std::string> taken;
    for (const Device device : VenueCalibration::devices_of(settings)) {
        if (device == Device{true, 0}) continue;
        std::string& file = VenueCalibration::file_of(settings, device);
        if (file.empty() || std::ranges::count(taken, file) > 0)
            file = folder / text("calibration-", device.is_camera ? "camera-" : "output-", device.index + 1, ".toml");
        check_replaceable(taken.emplace_back(file));
    }
}

double ask_for_length() {
    for (std::string line;;) {
        std::cerr << "Measure the floor between the two crosses, and type the metres: " << std::flush;
        if (!std::getline(std::cin, line)) fail("no length was typed; give it with --length");
        const double metres = parse_number(trimmed(line)).value_or(0);
        if (metres >= VenueCalibration::least_length_m && metres <= VenueCalibration::most_length_m) return metres;
    }
}

Json json_of(const VenueFit& fit) {
    Json result{{"accepted", true}, {"rms_px", rounded(fit.error_px)}, {"advice", fit.advice}};
    for (const bool is_camera : {true, false}) {
        for (const PinholeModel& lens : is_camera ? fit.lenses.cameras : fit.lenses.projectors) {
            const auto [x, y, z] = lens.position;
            result[is_camera ? "cameras" : "outputs"].push_back({{"position_m", {rounded(x), rounded(y), rounded(z)}}});
        }
    }
    return result;
}

}  // namespace

Show with_nothing_to_follow(Settings settings) {
    settings.model = no_observer;
    for (CameraSettings& camera : settings.cameras) camera.observers = camera.calibration = "";
    for (OutputSettings& output : settings.outputs) output.calibration = output.area = "";
    settings.classes = settings.steady = settings.agile = settings.props = settings.tags = settings.surfaces = "";
    settings.look = settings.idle_look = "";
    return {std::move(settings), {{.name = "calibration"}}};
}

void run_calibrate_venue(const CalibrateOptions& options, const Notify& notify) {
    ShowDocument document(options.show, {}, notify);
    Show show = document.saved();
    VenueCalibration venue(show.settings, options.only);
    name_files(show.settings, options.show.parent_path());

    ShowRun run(with_nothing_to_follow(show.settings), {.headless = options.headless}, notify);
    run.with_rig([&](Rig& rig) {
        venue.measure(run.live(), rig);
        if (options.only) return;
        venue.show_crosses(run.live().engine(), true);
        venue.set_length(options.length_m > 0 ? options.length_m : ask_for_length());
    });
    venue.save(show.settings);
    document.save(show);
    if (options.json) {
        std::cout << json_text(json_of(venue.fit())) << '\n';
        return;
    }
    std::cout << "Venue calibrated: error " << fixed(venue.fit().error_px, 2) << " px.\n";
    for (const std::string& line : venue.describe()) std::cout << line << '\n';
}

}  // namespace followspot
