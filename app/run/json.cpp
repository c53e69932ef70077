#include "app/run/json.h"

namespace followspot {
namespace {

Json self_aim_json(const SelfAimStatus& status) {
    return {{"state", name_of(status.state)},
            {"delay_ms", rounded(to_ms(status.correction.delay))},
            {"x_px", rounded(status.correction.shift_px.x)},
            {"y_px", rounded(status.correction.shift_px.y)}};
}

}  // namespace

std::string json_text(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

double rounded(double value, int decimals) {
    const double factor = std::pow(10, decimals);
    return std::round(value * factor) / factor;
}

Json frames_json(const Summary& frames, std::uint64_t missed) {
    return {{"count", frames.count},
            {"missed", missed},
            {"avg_fps", rounded(fps(frames.mean_ms))},
            {"min_fps", rounded(fps(frames.max_ms))},
            {"low1_fps", rounded(fps(frames.slowest_1_percent_ms))},
            {"low01_fps", rounded(fps(frames.slowest_01_percent_ms))},
            {"p50_ms", rounded(frames.p50_ms)},
            {"p99_ms", rounded(frames.p99_ms)},
            {"max_ms", rounded(frames.max_ms)}};
}

Json run_json(const RunStatistics& run) {
    Json frames = frames_json(run.frames, run.missed);
    frames["min_fps_at_s"] = rounded(to_seconds(run.slowest_frame_at));
    return {
        {"frames", frames},
        {"draw_ms",
         {{"p50", rounded(run.draws.p50_ms)}, {"p99", rounded(run.draws.p99_ms)}, {"max", rounded(run.draws.max_ms)}}},
        {"lead_ms", rounded(to_ms(run.lead))},
        {"inference",
         {{"count", run.inferences.count},
          {"per_second", rounded(run.inferences_per_second())},
          {"p50_ms", rounded(run.inferences.p50_ms)},
          {"p99_ms", rounded(run.inferences.p99_ms)}}},
        {"age_ms", {{"p50", rounded(run.ages.p50_ms)}, {"p99", rounded(run.ages.p99_ms)}}}};
}

Json report_json(const EngineStatus& status, const GlSystem& gl) {
    const ObserverStatus& observer = status.first_observer();
    Json report{{"backend", observer.on_gpu ? "cuda" : "cpu"},
                {"handover", observer.interop ? "interop" : "upload"},
                {"clock", status.run.vsync ? "vsync" : "software"}};
    report.update(run_json(status.run));
    report.update({{"tracks_seen", status.tracks_seen},
                   {"model", observer.name},
                   {"backend_reason", observer.reason.empty() ? "it has no network" : observer.reason},
                   {"renderer", gl.renderer()},
                   {"source_fps", rounded(status.cameras.front().source.fps)},
                   {"damaged_frames", status.cameras.front().source.damaged_frames},
                   {"stale_frames", status.cameras.front().source.stale_frames},
                   {"dropped_records", status.run.dropped_records}});
    report["self_aim"] = self_aim_json(status.self_aim);
    for (const OutputStatus& output : status.outputs)
        report["outputs"].push_back({{"frames", frames_json(output.run.frames, output.run.missed)},
                                     {"self_aim", self_aim_json(output.self_aim)}});
    for (const CameraStatus& camera : status.cameras)
        report["cameras"].push_back({{"source_fps", rounded(camera.source.fps)}, {"problem", camera.source.problem}});
    return report;
}

}  // namespace followspot
