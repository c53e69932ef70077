// `calibrate --venue`: all of a show's cameras and projectors in one frame of reference, each saved in a file of its
// own.

#include <iostream>

#include "app/cli/calibration_commands.h"
#include "app/run/json.h"
#include "app/run/show_run.h"
#include "calibrate/procedures.h"
#include "calibrate/venue_solver.h"
#include "core/text.h"
#include "show/calibration_file.h"
#include "show/devices.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

constexpr double least_length_m = 0.1, most_length_m = 1000;

/// The show's devices, as far as they have a place in the venue: a matte has none of its own.
struct Rigging {
    std::vector<std::string*> output_files, camera_files;  ///< The first camera's is the first output's.

    explicit Rigging(Settings& settings) {
        for (std::size_t index = 0; index < settings.outputs.size(); ++index) {
            if (settings.outputs[index].matte) continue;
            if (output_files.size() < index)
                fail("output ", output_files.size() + 1, " is a matte; list mattes after the projectors");
            output_files.push_back(&settings.outputs[index].calibration);
        }
        if (output_files.empty()) fail("every output is a matte, so there is no projector to calibrate");
        for (CameraSettings& camera : settings.cameras)
            camera_files.push_back(camera_files.empty() ? output_files[0] : &camera.calibration);
    }
};

std::optional<Calibration> saved_in(const std::string& file) {
    return file.empty() || !fs::exists(file) ? std::nullopt : std::optional(read_calibration(file));
}

/// No two devices may share a file, as two projectors that were stacked may have done.
void name_files(const Rigging& rigging, const fs::path& folder) {
    std::vector<std::string> taken;
    const auto name = [&](std::string& file, Device device) {
        if (file.empty() || std::ranges::count(taken, file) > 0)
            file = (folder / text("calibration-", device.is_camera ? "camera-" : "output-", device.index + 1, ".toml"))
                       .string();
        check_replaceable(taken.emplace_back(file));
    };
    for (std::size_t index = 0; index < rigging.output_files.size(); ++index)
        name(*rigging.output_files[index], {false, index});
    for (std::size_t index = 1; index < rigging.camera_files.size(); ++index)
        name(*rigging.camera_files[index], {true, index});
}

/// Runs the show's devices with nothing to follow, while another thread works with them.
class Session {
public:
    Session(const Show& show, bool headless, const Notify& notify)
        : notify_(notify), run_(with_nothing_to_follow(show.settings), {.headless = headless}, notify) {}

    template <typename Work>
    auto beside(const Work& work) {
        auto result = std::async(std::launch::async, work);
        while (result.wait_for(10ms) != std::future_status::ready) {
            if (!run_.step()) cancelled_ = true;
        }
        if (cancelled_) fail("the calibration was cancelled");
        return result.get();
    }

    std::optional<ViewCapture> capture(std::size_t camera, std::size_t output) {
        notify_(Severity::info, text("Camera ", camera + 1, " watches output ", output + 1));
        const std::unique_ptr<Rig> rig = run_.live().make_rig(
            [this](double, const std::string&) {
                if (cancelled_) fail("the calibration was cancelled");
            },
            camera, output);
        return beside([&] {
            return about(text("camera ", camera + 1, " and output ", output + 1), [&] { return capture_view(*rig); });
        });
    }

    double ask_for_length(std::size_t last) {
        Engine& engine = run_.live().engine();
        const std::array<Vec2, 2> marks = measuring_marks(engine.output(0).size(), engine.output(last).size());
        for (std::size_t output = 0; output <= last; ++output) {
            Pattern crosses{Pattern::Kind::crosses};
            for (std::size_t end = 0; end < marks.size(); ++end) {
                if (output == end * last)
                    crosses.marks[crosses.mark_count++] = {static_cast<int>(marks[end].x),
                                                           static_cast<int>(marks[end].y)};
            }
            crosses.highlighted = output == 0 ? 0 : -1;
            engine.output(output).change_state([&](RenderState& state) { state.pattern = crosses; });
        }
        return beside([] {
            for (std::string line;;) {
                std::cerr << "Measure the floor between the two crosses, and type the metres: " << std::flush;
                if (!std::getline(std::cin, line)) fail("no length was typed; give it with --length");
                const double metres = parse_number(trimmed(line)).value_or(0);
                if (metres >= least_length_m && metres <= most_length_m) return metres;
            }
        });
    }

private:
    Notify notify_;
    std::atomic<bool> cancelled_ = false;
    ShowRun run_;
};

/// Each device's calibration as it was before, if it had one.
struct Saved {
    std::vector<std::optional<Calibration>> cameras, outputs;

    explicit Saved(const Rigging& rigging) {
        for (const std::string* file : rigging.camera_files) cameras.push_back(saved_in(*file));
        for (const std::string* file : rigging.output_files) outputs.push_back(saved_in(*file));
    }

    VenueLenses placed() const {
        VenueLenses lenses;
        const auto in_space = [](const std::optional<Calibration>& own) -> const Calibration& {
            if (!own || own->known != Calibration::Known::space)
                fail("one device can be redone only after the whole venue has been calibrated");
            return *own;
        };
        for (const std::optional<Calibration>& own : cameras) lenses.cameras.push_back(in_space(own).camera);
        for (const std::optional<Calibration>& own : outputs) lenses.projectors.push_back(in_space(own).projector);
        return lenses;
    }

    /// Only those that were imported, since a lens that an earlier run found may have been zoomed since.
    std::vector<std::optional<PinholeModel>> imported_lenses() const {
        std::vector<std::optional<PinholeModel>> lenses;
        for (const std::optional<Calibration>& own : cameras) {
            const bool is_imported = own && !own->maps() && own->camera.size.width > 0;
            lenses.push_back(is_imported ? std::optional(own->camera) : std::nullopt);
        }
        return lenses;
    }
};

/// `delays` has an entry for each view. A device takes the most exact of its own.
void save(const Rigging& rigging, const Saved& old, const VenueLenses& lenses, std::span<const SharedView> views,
          std::span<const std::optional<DelayMeasurement>> delays) {
    const auto best_of = [&](Device device) {
        std::optional<DelayMeasurement> best;
        for (std::size_t i = 0; i < views.size(); ++i) {
            const bool is_own = (device.is_camera ? views[i].camera : views[i].projector) == device.index;
            if (is_own && delays[i] && (!best || delays[i]->uncertainty < best->uncertainty)) best = delays[i];
        }
        return best;
    };
    const auto pair_of = [&](std::size_t camera, std::size_t output) {
        Calibration pair = old.outputs[output].value_or(Calibration());
        pair.camera = lenses.cameras[camera];
        pair.projector = lenses.projectors[output];
        pair.known = Calibration::Known::space;
        pair.camera_measured = true;
        pair.readout = old.cameras[camera] ? old.cameras[camera]->readout : Duration();
        if (const auto delay = best_of({true, camera})) pair.readout = delay->readout.value_or(pair.readout);
        if (const auto delay = best_of({false, output})) {
            pair.light_delay = delay->time;
            pair.exposure_time.reset();
        }
        return pair;
    };
    for (std::size_t output = 0; output < lenses.projectors.size(); ++output)
        save_calibration(*rigging.output_files[output], pair_of(0, output));
    for (std::size_t camera = 1; camera < lenses.cameras.size(); ++camera)
        save_calibration(*rigging.camera_files[camera], pair_of(camera, 0));
}

void print(const VenueFit& fit, bool json) {
    Json result{{"accepted", true}, {"rms_px", rounded(fit.error_px)}, {"advice", fit.advice}};
    if (!json) std::cout << "Venue calibrated: error " << fixed(fit.error_px, 2) << " px.\n";
    for (const bool is_camera : {true, false}) {
        for (std::size_t index = 0; const PinholeModel& lens : is_camera ? fit.lenses.cameras : fit.lenses.projectors) {
            const auto [x, y, z] = lens.position;
            result[is_camera ? "cameras" : "outputs"].push_back({{"position_m", {rounded(x), rounded(y), rounded(z)}}});
            if (!json)
                std::cout << Device{is_camera, index++}.name() << " is at " << fixed(x, 2) << ", " << fixed(y, 2)
                          << " and " << fixed(z, 2) << " m up\n";
        }
    }
    if (json) std::cout << json_text(result) << '\n';
    for (const std::string& line : json ? std::vector<std::string>() : fit.advice) std::cout << line << '\n';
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
    const Rigging rigging(show.settings);
    const Saved old(rigging);
    const std::optional<Device> only = options.only;
    if (only && only->index >= (only->is_camera ? old.cameras.size() : old.outputs.size()))
        fail("the show has no ", only->name());
    const VenueLenses placed = only ? old.placed() : VenueLenses();
    name_files(rigging, options.show.parent_path());

    Session session(show, options.headless, notify);
    std::vector<SharedView> views;
    std::vector<std::optional<DelayMeasurement>> delays;
    for (std::size_t output = 0; output < old.outputs.size(); ++output) {
        for (std::size_t camera = 0; camera < old.cameras.size(); ++camera) {
            if (only && only->index != (only->is_camera ? camera : output)) continue;
            if (std::optional<ViewCapture> seen = session.capture(camera, output)) {
                views.push_back({camera, output, std::move(seen->matches)});
                delays.push_back(seen->delay);
            }
        }
    }
    notify(Severity::info, "Computing the calibration");
    VenueFit fit = session.beside([&] {
        return only ? solve_device(views, placed, *only)
                    : solve_venue(views, old.imported_lenses(), old.outputs.size());
    });
    if (!only)
        fit.lenses = with_scale(
            fit.lenses, options.length_m > 0 ? options.length_m : session.ask_for_length(old.outputs.size() - 1));
    save(rigging, old, fit.lenses, views, delays);
    for (OutputSettings& output : show.settings.outputs) {
        if (output.matte && output.calibration.empty()) output.calibration = *rigging.output_files[0];
    }
    document.save(show);
    print(fit, options.json);
}

}  // namespace followspot
