#include "engine/snapshot.h"

#include <algorithm>

#include "core/text.h"
#include "engine/live_show.h"
#include "engine/observer_table.h"
#include "show/devices.h"

namespace followspot {
namespace {

using enum Health::Level;

/// The first change to one of these settings that has failed.
std::optional<Health> failed_change(const Snapshot& snapshot, std::initializer_list<std::string_view> starts) {
    for (const PendingChange& change : snapshot.pending) {
        const PlacedSetting* of_device = find_device_setting(change.setting.substr(0, change.setting.find(',')));
        const std::string& name = of_device != nullptr ? of_device->name : change.setting;
        const auto is_about = [&](std::string_view start) { return name.starts_with(start); };
        if (!change.cause.empty() && std::ranges::any_of(starts, is_about))
            return Health{doubtful, text("Not applied: ", change.setting, ": ", change.cause, ".")};
    }
    return std::nullopt;
}

/// A stage may be mostly black, so it goes by whether anything at all is well lit.
bool is_too_dark(const Frame& frame) {
    constexpr int samples_a_side = 48, lit_level = 48, enough_lit = 6;
    int lit = 0;
    for (int y = 0; y < samples_a_side; ++y) {
        for (int x = 0; x < samples_a_side; ++x) {
            const std::uint8_t* pixel = pixel_at(frame, Vec2{x + 0.5, y + 0.5} * (1.0 / samples_a_side));
            lit += *std::max_element(pixel, pixel + frame.channels) >= lit_level ? 1 : 0;
        }
    }
    return lit < enough_lit;
}

std::size_t find_worst_output(Engine& engine, const EngineStatus& status) {
    if (status.outputs.size() == 1) return 0;
    std::vector<OutputTiming> timings;
    for (const OutputStatus& output : status.outputs) {
        Telemetry& own = engine.telemetry(timings.size());
        timings.push_back({output.run.period, own.recent(0s).slowest_in_minute, own.period().missed});
    }
    return worst_of(timings);
}

RecentTiming recent_timing(Engine& engine, std::size_t output) {
    RecentTiming recent = engine.telemetry(output).recent(snapshot_history);
    if (output == 0) return recent;
    RecentTiming first = engine.telemetry().recent(0s);
    recent.work = std::move(first.work);
    recent.latency = first.latency;
    recent.stages = std::move(first.stages);
    return recent;
}

}  // namespace

bool Snapshot::is_loading_model() const {
    return std::ranges::any_of(pending, [](const PendingChange& change) {
        return change.is_loading() && (change.setting.starts_with("model.") || change.setting == "camera.observers");
    });
}

Vec2 Snapshot::sensor_to_turned(Vec2 place) const {
    const Framing& framing = camera().frame.framing;
    return framing.to_whole(framing.to_sensor.inverse()(place));
}

Vec2 Snapshot::turned_to_sensor(Vec2 place) const {
    const Framing& framing = camera().frame.framing;
    return framing.to_sensor(framing.to_whole.inverse()(place));
}

Vec2 Snapshot::sensor_to_output(Vec2 place) const {
    return beam().in_output(Sightline{*status.world->venue, devices.camera}.to_output(place, devices.output));
}

Vec2 Snapshot::output_to_sensor(Vec2 place) const {
    Venue backward = *status.world->venue;
    std::swap(backward.cameras[devices.camera].lens, backward.projectors[devices.output]);
    return Sightline{backward, devices.camera}.to_output(beam().in_picture(place), devices.output);
}

std::string Snapshot::name_of(const Track& track) const {
    if (const Performer* performer = status.world->performer(track)) return performer->name;
    if (track.doubted_performer >= 0) return status.world->cast->at(track.doubted_performer).name + "? Unsure";
    const std::string_view name = status.world->class_name(track);
    if (track.is_prop) return track.tag >= 0 ? text(name, ' ', track.tag) : std::string(name);
    return text(name, name.empty() ? "" : " ", track.id);
}

std::size_t worst_of(std::span<const OutputTiming> outputs) {
    const auto badness = [](const OutputTiming& one) {
        const double periods = one.refresh_period > 0s ? ratio(one.slowest_in_minute, one.refresh_period) : 0;
        return std::tuple(periods >= late_periods ? periods : 0, one.missed, one.slowest_in_minute);
    };
    return std::ranges::max_element(outputs, {}, badness) - outputs.begin();
}

Snapshot take_snapshot(LiveShow& live, DevicePair devices) {
    Engine& engine = live.engine();
    const std::shared_ptr<const ControlStatus> control = live.control();
    EngineStatus status = engine.status();
    const Venue& venue = *status.world->venue;
    const std::size_t camera = std::min({devices.camera, status.cameras.size() - 1, venue.cameras.size() - 1});
    const std::size_t output = std::min({devices.output, status.outputs.size() - 1, venue.projectors.size() - 1,
                                         control->output_sizes.size() - 1, control->calibrations.size() - 1});
    const std::size_t worst = find_worst_output(engine, status);
    return {std::move(status),
            worst,
            engine.telemetry(worst).period(),
            recent_timing(engine, worst),
            {camera, output},
            engine.capture(camera).sensor.get(),
            live.output_picture(output),
            control->output_sizes[output],
            control->calibrations[output],
            control->light_delay,
            control->calibration_problem,
            control->pending,
            live.gl().waits_for_display(),
            control->quality};
}

Health camera_health(const Snapshot& snapshot) {
    const SourceStatus& source = snapshot.camera().source;
    const Frame& frame = snapshot.sensor;
    const std::optional<Health> failed =
        failed_change(snapshot, {"camera.source", "camera.size", "camera.rate", "camera.format", "sim."});
    const auto is_opening = [path =
                                 device_path("camera.source", snapshot.devices.camera)](const PendingChange& change) {
        return change.is_loading() && change.setting.find(path) != std::string::npos;
    };
    if (std::ranges::any_of(snapshot.pending, is_opening))
        return {doubtful, "Opening the new source. The old one runs until then."};
    if (const std::string one = snapshot.status.failed_camera(); !one.empty())
        return {bad, "No picture from " + one + ". The other cameras carry on."};
    if (!source.problem.empty())
        return {bad,
                failed ? failed->words : "No picture: " + source.problem + ". Check its cable, or choose another."};
    if (failed) return *failed;
    if (!frame.pixels) return {doubtful, "Waiting for the first frame."};
    if (is_too_dark(frame))
        return {doubtful, "The image is too dark. Raise the exposure, the gain or the search light."};
    return {good, text(frame.size.width, "x", frame.size.height,
                       source.fps > 0 ? text(" at ", fixed(source.fps, 1), " FPS") : "",
                       source.format.empty() ? "" : ", " + source.format,
                       source.damaged_frames > 0 ? text("; damaged frames skipped: ", source.damaged_frames) : "")};
}

Health detector_health(const Snapshot& snapshot) {
    constexpr Duration hung = 3s, slow = 80ms;
    const EngineStatus& status = snapshot.status;
    if (status.longest_silence() > hung)
        return {bad, "It has stopped responding. Save the show and restart Followspot."};
    if (const std::string cause = status.detection_failure(); !cause.empty())
        return {bad, "Detection error: " + cause + "."};
    if (snapshot.is_loading_model()) return {doubtful, "Loading the model."};
    if (const auto failed = failed_change(snapshot, {"model.", "camera.observers", "props."})) return *failed;
    for (const ObserverReport& observer : snapshot.camera().observers) {
        if (follows_props(observer.name) && !observer.reason.empty())
            return {doubtful, "A prop is not followed: " + observer.reason + "."};
    }
    if (status.gpu_failed())
        return {doubtful, "CUDA failed, so detection is running on the CPU. Restart Followspot when you can."};
    const Duration time = snapshot.recent.latency.inference;
    const std::string speed =
        text(fixed(to_ms(time), 1), " ms on ", status.first_observer().on_gpu ? "CUDA" : "the CPU");
    if (time > slow) return {doubtful, "Detection takes " + speed + ", so the light lags. Choose a smaller model."};
    const std::size_t count = status.world->tracks.size();
    return {good, text(count, count == 1 ? " object, " : " objects, ", speed)};
}

Health projector_health(const Snapshot& snapshot, const Settings& settings) {
    if (const std::string one = snapshot.status.failed_projector(); !one.empty())
        return {bad, "No light from " + one + ". The picture comes back with it."};
    if (snapshot.waits_for_display) return {bad, "It is unplugged or off. The picture comes back with it."};
    if (!snapshot.status.output_failure.empty()) return {bad, "Drawing error: " + snapshot.status.output_failure + "."};
    if (!snapshot.calibration_problem.empty()) return {bad, snapshot.calibration_problem};
    if (settings.blackout) return {doubtful, "Blacked out. Press B to bring the light back."};
    if (settings.freeze) return {doubtful, "Frozen. Press F to let the picture move."};
    if (const auto failed = failed_change(snapshot, {"output."})) return *failed;
    if (snapshot.quality != Quality()) return {doubtful, describe(snapshot.quality) + "."};
    if (!snapshot.calibration) return {doubtful, "Not calibrated, so the light may miss. Press Calibrate."};
    int missed = 0;
    for (const FrameRecord& frame : snapshot.recent.frames) missed += frame.presentation.missed;
    if (missed > 0)
        return {doubtful, text(missed, missed == 1 ? " frame" : " frames", " missed",
                               snapshot.status.outputs.size() > 1 ? text(" by output ", snapshot.worst_output + 1) : "",
                               " in the last ", to_seconds(snapshot_history), " s. See Timing for the cause.")};
    const RunStatistics& run = snapshot.status.outputs[snapshot.devices.output].run;
    return {good, text(snapshot.output_size.width, "x", snapshot.output_size.height, " at ",
                       fixed(fps(to_ms(run.period)), 1), " Hz, ", run.vsync ? "vsync" : "software clock")};
}

}  // namespace followspot
