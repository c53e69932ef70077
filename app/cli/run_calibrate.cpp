#include <iostream>

#include "app/cli/calibration_commands.h"
#include "app/run/json.h"
#include "app/run/show_run.h"
#include "calibrate/capture_folder.h"
#include "calibrate/lens_import.h"
#include "calibrate/procedures.h"
#include "core/text.h"
#include "show/calibration_file.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;
using Known = Calibration::Known;

Json lens_json(const PinholeModel& lens) {
    Json json{{"fx", lens.focal.x},
              {"fy", lens.focal.y},
              {"cx", lens.centre.x - 0.5},
              {"cy", lens.centre.y - 0.5},
              {"model", lens.fisheye ? "fisheye" : "standard"},
              {"distortion", distortion_of(lens)}};
    if (lens.size.width > 0) json.update({{"width", lens.size.width}, {"height", lens.size.height}});
    return json;
}

Json result_json(const CalibrationResult& result) {
    Json json{{"accepted", result.accepted}, {"summary", result.summary}, {"advice", result.advice}};
    if (!result.map.empty()) {
        json.update({{"rms_px", rounded(result.stereo_rms_px > 0 ? result.stereo_rms_px : result.error_px)},
                     {"plane_rms_px", rounded(result.error_px)},
                     {"inlier_share", rounded(result.inlier_share)},
                     {"coverage", rounded(result.coverage)}});
    }
    if (!result.calibration) return json;
    const Calibration& found = *result.calibration;
    if (found.light_delay) json["latency_ms"] = rounded(to_ms(*found.light_delay), 1);
    if (found.camera_measured) json["camera"] = lens_json(found.camera);
    if (found.known == Known::lenses || found.known == Known::space) {
        json["projector"] = lens_json(found.projector);
        json["baseline_m"] = rounded((found.camera.position - found.projector.position).length());
    }
    return json;
}

CalibrationResult imported(const CalibrateOptions& options) {
    std::vector<std::string> advice;
    Calibration lenses = import_lenses(options.import, options.fisheye, &advice);
    lenses =
        about(options.import.string(), [&] { return rescale_calibration(lenses, options.camera, options.projector); });
    CalibrationResult result{
        true, lenses, lenses.known == Known::camera ? "The camera's lens was read" : "Both lenses were read", advice};
    if (lenses.camera.size.width == 0)
        result.advice.emplace_back(
            "The file has no image size, so the camera's current size is assumed. If that is wrong, give "
            "--camera-size.");
    result.advice.emplace_back(
        "Next, run 'followspot calibrate SHOW.toml --calibration FILE' with it to find the floor.");
    return result;
}

CalibrationResult from_captures(const CalibrateOptions& options, const std::optional<Calibration>& previous) {
    CalibrationResult result;
    if (options.board) {
        std::vector<BoardView> views;
        views.reserve(options.captures.size());
        for (const fs::path& folder : options.captures) {
            const Captures captures = read_captures(folder, options.projector);
            views.push_back(
                about(folder.string(), [&] { return find_board(captures.white, captures.matches, *options.board); }));
        }
        return solve_lenses(views, previous);
    }
    const Matches matches = read_captures(options.captures[0], options.projector).matches;
    result = options.raised ? solve_raised(matches, previous.value(), *options.raised) : solve_floor(matches, previous);
    if (!result.accepted) result.summary = options.captures[0].string() + ": " + result.summary;
    return result;
}

CalibrationResult run_procedure(Rig& rig, const CalibrateOptions& options, const std::optional<Calibration>& previous) {
    if (options.check) return check_alignment(rig, previous.value());
    if (options.latency) return measure_latency(rig, previous.value());
    return options.raised ? calibrate_raised(rig, previous.value(), *options.raised) : calibrate_floor(rig, previous);
}

CalibrationResult live(const Show& show, const CalibrateOptions& options, const std::optional<Calibration>& previous,
                       const Notify& notify) {
    ShowRun run(with_nothing_to_follow(show.settings), {.headless = options.headless}, notify);
    CalibrationResult result;
    run.with_rig([&](Rig& rig) { result = run_procedure(rig, options, previous); });
    return result;
}

void conclude(const CalibrationResult& result, const fs::path& output, bool json) {
    if (result.calibration && !output.empty()) save_calibration(output, *result.calibration);
    if (json) std::cout << json_text(result_json(result)) << '\n';
    std::string advice;
    for (const std::string& line : result.advice) advice += (result.accepted ? "\n" : " ") + line;
    if (!result.accepted) fail(result.summary, ".", advice);
    if (!json) std::cout << result.summary << '.' << advice << '\n';
}

void calibrate_show(const CalibrateOptions& options, const Notify& notify) {
    ShowDocument document(options.show, {}, notify);
    Show show = document.saved();
    const bool names_one = !show.settings.outputs[0].calibration.empty();
    const fs::path own =
        names_one ? fs::path(show.settings.outputs[0].calibration) : options.show.parent_path() / "calibration.toml";
    const fs::path output = options.output.empty() ? own : options.output;
    if (!options.check) check_replaceable(output);
    if (!options.check && !options.latency && options.output.empty() && show.settings.cameras.size() > 1)
        fail(options.show.string(), " has several cameras, which must be calibrated together: add --venue");

    std::optional<Calibration> previous;
    const bool needs_floor = options.check || options.latency || options.raised;
    try {
        if (!options.previous.empty() || (names_one && exists(own)))
            previous = read_calibration(options.previous.empty() ? own : options.previous);
    } catch (const Error& error) {
        if (needs_floor || !options.previous.empty()) throw;
        notify(Severity::warning, text(error.what(), "; starting a new calibration"));
    }
    if (needs_floor && !(previous && previous->maps())) fail(options.show.string(), ": calibrate its floor first");

    conclude(live(show, options, previous, notify), output, options.json);
    if (options.check) return;
    notify(Severity::info, "saved as " + output.string());
    if (names_one || !options.output.empty()) return;
    show.settings.outputs[0].calibration = own.string();
    document.save(show);
}

}  // namespace

void run_calibrate(const CalibrateOptions& options, const Notify& notify) {
    if (!options.show.empty()) return calibrate_show(options, notify);
    check_replaceable(options.output);
    const std::optional<Calibration> previous =
        options.previous.empty() ? std::nullopt : std::optional(read_calibration(options.previous));
    conclude(options.import.empty() ? from_captures(options, previous) : imported(options), options.output,
             options.json);
    if (options.output.empty()) notify(Severity::info, "nothing was saved, since there is no --output");
}

}  // namespace followspot
