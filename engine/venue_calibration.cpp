#include "engine/venue_calibration.h"

#include <algorithm>

#include "calibrate/view_capture.h"
#include "core/text.h"
#include "engine/live_show.h"
#include "show/calibration_file.h"

namespace followspot {
namespace {

std::optional<Calibration> saved_in(const std::string& file) {
    return file.empty() || !std::filesystem::exists(file) ? std::nullopt : std::optional(read_calibration(file));
}

}  // namespace

std::vector<Device> VenueCalibration::devices_of(const Settings& settings) {
    std::vector<Device> devices;
    for (std::size_t index = 0; index < settings.outputs.size(); ++index) {
        if (!settings.outputs[index].matte) devices.push_back({false, index});
    }
    for (std::size_t index = 0; index < settings.cameras.size(); ++index) devices.push_back({true, index});
    return devices;
}

std::string& VenueCalibration::file_of(Settings& settings, Device device) {
    return device.is_camera && device.index > 0 ? settings.cameras[device.index].calibration
                                                : settings.outputs[device.index].calibration;
}

VenueCalibration::VenueCalibration(const Settings& settings, std::optional<Device> only) : only_(only) {
    Settings files = settings;
    const std::vector<Device> devices = devices_of(settings);
    for (const Device device : devices) {
        std::vector<std::optional<Calibration>>& old = device.is_camera ? old_cameras_ : old_outputs_;
        if (old.size() < device.index) fail("output ", old.size() + 1, " is a matte; list mattes after the projectors");
        old.push_back(saved_in(file_of(files, device)));
    }
    if (old_outputs_.empty()) fail("every output is a matte, so there is no projector to calibrate");
    if (!only) return;
    if (std::ranges::count(devices, *only) == 0) fail("the show has no ", only->name());
    fit_.lenses = placed();
}

VenueLenses VenueCalibration::placed() const {
    VenueLenses lenses;
    const auto in_space = [](const std::optional<Calibration>& own) -> const Calibration& {
        if (!own || own->known != Calibration::Known::space)
            fail("one device can be redone only after the whole venue has been calibrated");
        return *own;
    };
    for (const std::optional<Calibration>& own : old_cameras_) lenses.cameras.push_back(in_space(own).camera);
    for (const std::optional<Calibration>& own : old_outputs_) lenses.projectors.push_back(in_space(own).projector);
    return lenses;
}

/// Only those that were imported, since a lens that an earlier run found may have been zoomed since.
std::vector<std::optional<PinholeModel>> VenueCalibration::imported_lenses() const {
    std::vector<std::optional<PinholeModel>> lenses;
    for (const std::optional<Calibration>& own : old_cameras_) {
        const bool is_imported = own && !own->maps() && own->camera.size.width > 0;
        lenses.push_back(is_imported ? std::optional(own->camera) : std::nullopt);
    }
    return lenses;
}

void VenueCalibration::measure(LiveShow& live, Rig& held) {
    const auto taking_part = [&](bool is_camera) {
        std::vector<std::size_t> indices;
        for (std::size_t index = 0; index < (is_camera ? old_cameras_ : old_outputs_).size(); ++index) {
            if (!only_ || only_->is_camera != is_camera || only_->index == index) indices.push_back(index);
        }
        return indices;
    };
    const std::vector<std::size_t> cameras = taking_part(true), outputs = taking_part(false);
    constexpr double solving = 0.95;
    for (std::size_t turn = 0; turn < outputs.size(); ++turn) {
        Guarded<double> farthest;
        const RigProgress progress = [&](double share, const std::string&) {
            farthest.with([&](double& most) {
                most = std::max(most, share);
                held.progress(solving * (static_cast<double>(turn) + most) / static_cast<double>(outputs.size()),
                              text("Output ", outputs[turn] + 1, " shows its patterns"));
            });
        };
        std::vector<std::unique_ptr<Rig>> rigs;
        rigs.reserve(cameras.size());
        for (const std::size_t camera : cameras) rigs.push_back(live.make_rig(progress, camera, outputs[turn]));
        std::vector<std::optional<ViewCapture>> seen = capture_views(rigs);
        for (std::size_t i = 0; i < seen.size(); ++i) {
            std::optional<ViewCapture>& view = seen[i];
            if (!view) continue;
            views_.push_back({cameras[i], outputs[turn], std::move(view->matches)});
            delays_.push_back(view->delay);
        }
    }
    held.progress(solving, "Computing the calibration");
    fit_ =
        only_ ? solve_device(views_, fit_.lenses, *only_) : solve_venue(views_, imported_lenses(), old_outputs_.size());
}

void VenueCalibration::show_crosses(Engine& engine, bool shown) const {
    const std::size_t last = old_outputs_.size() - 1;
    const std::array<Vec2, 2> marks =
        measuring_marks(fit_.lenses.projectors.front().size, fit_.lenses.projectors.back().size);
    for (std::size_t output = 0; output <= last && output < engine.output_count(); ++output) {
        Pattern crosses{Pattern::Kind::crosses};
        for (std::size_t end = 0; end < marks.size(); ++end) {
            if (output == end * last)
                crosses.marks[crosses.mark_count++] = {static_cast<int>(marks[end].x), static_cast<int>(marks[end].y)};
        }
        crosses.highlighted = output == 0 ? 0 : -1;
        engine.output(output).change_state([&](RenderState& state) { state.pattern = shown ? crosses : Pattern(); });
    }
}

void VenueCalibration::set_length(double metres) {
    fit_.lenses = with_scale(fit_.lenses, metres);
}

std::vector<std::string> VenueCalibration::describe() const {
    std::vector<std::string> lines;
    for (const bool is_camera : {true, false}) {
        for (std::size_t index = 0;
             const PinholeModel& lens : is_camera ? fit_.lenses.cameras : fit_.lenses.projectors) {
            const auto [x, y, z] = lens.position;
            lines.push_back(text(Device{is_camera, index++}.name(), " is at ", fixed(x, 2), ", ", fixed(y, 2), " and ",
                                 fixed(z, 2), " m up"));
        }
    }
    lines.insert(lines.end(), fit_.advice.begin(), fit_.advice.end());
    return lines;
}

/// The most exact among its own views.
std::optional<DelayMeasurement> VenueCalibration::best_delay(Device device) const {
    std::optional<DelayMeasurement> best;
    for (std::size_t i = 0; i < views_.size(); ++i) {
        const std::optional<DelayMeasurement>& delay = delays_[i];
        const bool is_own = (device.is_camera ? views_[i].camera : views_[i].projector) == device.index;
        if (is_own && delay && (!best || delay->uncertainty < best->uncertainty)) best = delay;
    }
    return best;
}

Calibration VenueCalibration::pair_of(std::size_t camera, std::size_t output) const {
    Calibration pair = old_outputs_[output].value_or(Calibration());
    pair.camera = fit_.lenses.cameras[camera];
    pair.projector = fit_.lenses.projectors[output];
    pair.known = Calibration::Known::space;
    pair.camera_measured = true;
    pair.readout = old_cameras_[camera].value_or(Calibration()).readout;
    if (const auto delay = best_delay({true, camera})) pair.readout = delay->readout.value_or(pair.readout);
    if (const auto delay = best_delay({false, output})) {
        pair.light_delay = delay->time;
        pair.exposure_time.reset();
    }
    return pair;
}

void VenueCalibration::save(Settings& settings) const {
    for (std::size_t output = 0; output < old_outputs_.size(); ++output)
        save_calibration(file_of(settings, {false, output}), pair_of(0, output));
    for (std::size_t camera = 1; camera < old_cameras_.size(); ++camera)
        save_calibration(file_of(settings, {true, camera}), pair_of(camera, 0));
    for (OutputSettings& output : settings.outputs) {
        if (output.matte && output.calibration.empty()) output.calibration = settings.outputs.front().calibration;
    }
}

}  // namespace followspot
