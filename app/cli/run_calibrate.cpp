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
              {"distortion", {lens.k1, lens.k2, lens.p1, lens.p2, lens.k3, lens.k4, lens.k5, lens.k6}}};
    if (lens.size.width > 0) json.update({{"width", lens.size.width}, {"height", lens.size.height}});
    return json;
}

Json verdict_json(const CalibrationResult& verdict) {
    Json json{{"accepted", verdict.accepted}, {"summary", verdict.summary}, {"advice", verdict.advice}};
    if (!verdict.map.empty()) {
        json.update({{"rms_px", rounded(verdict.stereo_rms_px > 0 ? verdict.stereo_rms_px : verdict.error_px)},
                     {"plane_rms_px", rounded(verdict.error_px)},
                     {"inlier_share", rounded(verdict.inlier_share)},
                     {"coverage", rounded(verdict.coverage)}});
    }
    if (!verdict.calibration) return json;
    const Calibration& found = *verdict.calibration;
    if (found.light_delay) json["latency_ms"] = rounded(to_ms(*found.light_delay), 1);
    if (found.camera_measured) json["camera"] = lens_json(found.camera);
    if (found.known == Known::lenses || found.known == Known::space) {
        json["projector"] = lens_json(found.projector);
        json["baseline_m"] = rounded((found.camera.position - found.projector.position).length());
    }
    return json;
}

CalibrationResult imported(const CalibrateOptions& options) {
    Calibration lenses = import_lenses(options.import);
    lenses = about(options.import.string(), [&] { return fitted_to(lenses, options.camera, options.projector); });
    CalibrationResult verdict{true, lenses,
                              lenses.known == Known::camera ? "The camera's lens was read" : "Both lenses were read"};
    if (lenses.camera.size.width == 0)
        verdict.advice.emplace_back(
            "The file gives no image size, so the lens will be taken to be for the camera's. If it is not, give "
            "--camera-size.");
    verdict.advice.emplace_back("Now calibrate with it, to find the floor.");
    return verdict;
}

CalibrationResult from_captures(const CalibrateOptions& options, const std::optional<Calibration>& previous) {
    CalibrationResult verdict;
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
    verdict =
        options.raised ? solve_raised(matches, previous.value(), *options.raised) : solve_floor(matches, previous);
    if (!verdict.accepted) verdict.summary = options.captures[0].string() + ": " + verdict.summary;
    return verdict;
}

CalibrationResult run_procedure(Rig& rig, const CalibrateOptions& options, const std::optional<Calibration>& previous) {
    if (options.check) return check_alignment(rig, previous.value());
    if (options.latency) return measure_latency(rig, previous.value());
    return options.raised ? calibrate_raised(rig, previous.value(), *options.raised) : calibrate_floor(rig, previous);
}

CalibrationResult live(Show show, const CalibrateOptions& options, const std::optional<Calibration>& previous,
                       const Notify& notify) {
    // Nothing is followed meanwhile, so neither a network nor the old calibration should stand in the way.
    show.settings.model = "blobs";
    show.settings.blob_level = 1;
    for (std::string* unused :
         {&show.settings.calibration, &show.settings.classes, &show.settings.steady, &show.settings.agile})
        unused->clear();
    ShowRun run(show, {.headless = options.headless}, notify);
    std::atomic<bool> cancelled = false;
    const std::unique_ptr<Rig> rig =
        run.live().make_rig([&, said = std::string()](double, const std::string& doing) mutable {
            if (cancelled) fail("the calibration was cancelled");
            if (std::exchange(said, doing) != doing) notify(Severity::info, doing);
        });
    std::future<CalibrationResult> verdict =
        std::async(std::launch::async, [&] { return run_procedure(*rig, options, previous); });
    while (verdict.wait_for(10ms) != std::future_status::ready) {
        if (!run.step()) cancelled = true;
    }
    return verdict.get();
}

void conclude(const CalibrationResult& verdict, const fs::path& output, bool json) {
    if (verdict.calibration && !output.empty()) save_calibration(output, *verdict.calibration);
    if (json) std::cout << json_text(verdict_json(verdict)) << '\n';
    std::string advice;
    for (const std::string& line : verdict.advice) advice += (verdict.accepted ? "\n" : " ") + line;
    if (!verdict.accepted) fail(verdict.summary, ".", advice);
    if (!json) std::cout << verdict.summary << '.' << advice << '\n';
}

void calibrate_show(const CalibrateOptions& options, const Notify& notify) {
    ShowDocument document(options.show, {}, notify);
    Show show = document.saved();
    const bool names_one = !show.settings.calibration.empty();
    const fs::path own =
        names_one ? fs::path(show.settings.calibration) : options.show.parent_path() / "calibration.toml";
    const fs::path output = options.output.empty() ? own : options.output;
    if (!options.check) check_replaceable(output);

    std::optional<Calibration> previous;
    const bool needs_floor = options.check || options.latency || options.raised;
    try {
        if (!options.previous.empty() || (names_one && exists(own)))
            previous = read_calibration(options.previous.empty() ? own : options.previous);
    } catch (const Error& error) {
        if (needs_floor || !options.previous.empty()) throw;
        notify(Severity::warning, text(error.what(), "; starting afresh"));
    }
    if (needs_floor && !(previous && previous->maps())) fail(options.show.string(), ": calibrate its floor first");

    conclude(live(show, options, previous, notify), output, options.json);
    if (options.check) return;
    notify(Severity::info, "saved as " + output.string());
    if (names_one || !options.output.empty()) return;
    show.settings.calibration = own.string();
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
