#include "engine/snapshot.h"

#include <algorithm>

#include "core/text.h"
#include "engine/live_show.h"

namespace followspot {
namespace {

using enum Health::Level;

Vec2 undone(const Affine& map, Vec2 place) {
    const Vec2 offset = place - map.origin;
    const auto cross = [](Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; };
    return Vec2{cross(offset, map.per_y), cross(map.per_x, offset)} * (1 / cross(map.per_x, map.per_y));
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

}  // namespace

Vec2 Snapshot::sensor_to_turned(Vec2 place) const {
    const Framing& framing = status.inference.frame.framing;
    return framing.to_whole(undone(framing.to_sensor, place));
}

Vec2 Snapshot::turned_to_sensor(Vec2 place) const {
    const Framing& framing = status.inference.frame.framing;
    return framing.to_sensor(undone(framing.to_whole, place));
}

Vec2 Snapshot::sensor_to_output(Vec2 place) const {
    return aim.calibration ? to_output(aim.calibration, {}, place) : sensor_to_turned(place);
}

Vec2 Snapshot::output_to_sensor(Vec2 place) const {
    if (!aim.calibration) return turned_to_sensor(place);
    Calibration backward = *aim.calibration;
    std::swap(backward.camera, backward.projector);
    return to_output(backward, {}, place);
}

std::string Snapshot::name_of(const Track& track) const {
    const Model* model = status.inference.model.get();
    const bool named = model != nullptr && track.class_id < std::ssize(model->names);
    return text(named ? model->names[track.class_id] + " " : "", track.id);
}

Snapshot take_snapshot(LiveShow& live) {
    Engine& engine = live.engine();
    return {engine.status(),
            engine.telemetry().period(),
            engine.telemetry().recent(snapshot_history),
            engine.capture().sensor.get(),
            live.output_picture(),
            engine.output_size(),
            live.aim(),
            live.light_delay(),
            live.locked(),
            live.calibration_problem(),
            live.gl().waits_for_display()};
}

Health camera_health(const Snapshot& snapshot) {
    const SourceStatus& source = snapshot.status.source;
    const Frame& frame = snapshot.sensor;
    if (!source.problem.empty())
        return {bad, "No picture: " + source.problem + ". Check its cable, or choose another."};
    if (!frame.pixels) return {doubtful, "Waiting for the first frame."};
    if (is_too_dark(frame))
        return {doubtful, "The image is too dark. Raise the exposure, the gain or the search light."};
    return {good, text(frame.size.width, "x", frame.size.height,
                       source.fps > 0 ? text(" at ", fixed(source.fps, 1), " FPS") : "")};
}

Health detector_health(const Snapshot& snapshot) {
    constexpr Duration hung = 3s, slow = 80ms;
    const EngineStatus& status = snapshot.status;
    const InferenceStatus& inference = status.inference;
    if (status.inference_silence > hung) return {bad, "It has stopped answering. Save the show and start again."};
    if (status.loading_model) return {doubtful, "Loading the model."};
    if (inference.gpu_failed) return {doubtful, "CUDA failed, and the CPU carries on. Start again when you can."};
    const Duration time = snapshot.recent.latency.inference;
    const std::string speed = text(fixed(to_ms(time), 1), " ms on ", inference.on_gpu ? "CUDA" : "the CPU");
    if (time > slow) return {doubtful, "It needs " + speed + ", so the light trails. Choose a smaller model."};
    const std::size_t count = inference.tracks.size();
    return {good, text(count, count == 1 ? " object, " : " objects, ", speed)};
}

Health projector_health(const Snapshot& snapshot, const Settings& settings) {
    if (snapshot.waits_for_display) return {bad, "It is unplugged or off. The picture comes back with it."};
    if (!snapshot.calibration_problem.empty()) return {bad, snapshot.calibration_problem};
    if (settings.blackout) return {doubtful, "Blacked out. Press B to bring the light back."};
    if (settings.freeze) return {doubtful, "Frozen. Press F to let the picture move."};
    if (!snapshot.aim.calibration) return {doubtful, "Not calibrated, so the light may miss. Press Calibrate."};
    int missed = 0;
    for (const FrameRecord& frame : snapshot.recent.frames) missed += frame.presentation.missed;
    if (missed > 0)
        return {doubtful, text(missed, " missed in ", to_seconds(snapshot_history), " s. See Timing for the cause.")};
    const RunStatistics& run = snapshot.status.run;
    return {good, text(snapshot.output_size.width, "x", snapshot.output_size.height, " at ",
                       fixed(fps(to_ms(run.period)), 1), " Hz, ", run.vsync ? "vsync" : "software clock")};
}

}  // namespace followspot
