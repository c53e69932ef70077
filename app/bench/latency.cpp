#include <thread>

#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "engine/live_show.h"
#include "engine/observer_table.h"
#include "media/jpeg_decoder.h"
#include "media/mjpeg_file.h"

namespace followspot {
namespace {

constexpr double default_seconds = 10;
constexpr Duration warm_up = 2s;
constexpr std::size_t frames_timed = 48;

/// The median time for one thread to decode a whole frame, which is one call of the library. The memory has been used
/// before, so page faults do not flatter the comparison. Null if there are no frames.
Json full_decode_ms(const std::vector<std::string>& frames) {
    JpegDecoder decoder(0);
    std::vector<double> times;
    for (const std::string& frame : frames) {
        const auto jpeg = std::make_shared<const std::string>(frame);
        const TimePoint start = Clock::now();
        try {
            decoder.decode(jpeg);
        } catch (const Error&) {
            continue;  // The run counts the damaged ones.
        }
        times.push_back(to_ms(Clock::now() - start));
    }
    return times.empty() ? Json() : Json(rounded(summarise_samples(times).p50_ms));
}

Json percentiles(const Summary& time) {
    return {{"p50", rounded(time.p50_ms)}, {"p99", rounded(time.p99_ms)}};
}

}  // namespace

void bench_latency(const Settings& settings, const BenchOptions& options, const Notify& notify) {
    const CameraSettings& camera = settings.cameras.front();
    if (camera.is_simulated() || is_observer(camera.source))
        fail("--source must be a camera, a video file or a stream");
    const Duration length = from_seconds(options.seconds > 0 ? options.seconds : default_seconds);
    const std::vector<std::string> jpegs = about("--source", [&] {
        return read_jpeg_frames(camera.source, {camera.size, camera.rate_hz, camera.format}, frames_timed);
    });
    const Json turbojpeg_ms = full_decode_ms(jpegs);

    LiveOptions how;
    how.make_gl = [](const Settings&) { return make_headless_gl(); };
    how.telemetry = {.warm_up = warm_up, .length = length};
    // A file keeps exact step with the software clock, so the wait for the draw would depend on the moment of the
    // start. One more refresh in the run takes it through every phase.
    Show show{settings};
    double& rate_hz = show.settings.outputs.front().rate_hz;
    rate_hz = (rate_hz > 0 ? rate_hz : software_rate_hz) + 1 / to_seconds(length);
    LiveShow live(show, how, quietly(notify));
    while (live.poll()) std::this_thread::sleep_for(10ms);
    const Frame sensor = live.engine().capture().sensor.as_decoded();
    live.stop();

    const EngineStatus status = live.engine().status();
    const LatencyStages latency = live.engine().telemetry().recent(length).stages;
    if (latency.arrival_to_tracks.count == 0) fail("no frame was tracked in this time; give more --seconds");
    const SourceStatus& source = status.cameras.front().source;
    const Size decoded = picture_of(sensor).size;
    Json result{{"processor", processor_name()},
                {"renderer", live.gl().renderer()},
                {"model", status.first_observer().name},
                {"backend", status.first_observer().on_gpu ? "cuda" : "cpu"},
                {"source", text(sensor.size.width, "x", sensor.size.height, " ", source.format)},
                {"decoded", text(decoded.width, "x", decoded.height)},
                {"decoder_threads", 1 + JpegDecoder::spare_threads()},
                {"rate_hz", rounded(rate_hz)},
                {"source_fps", rounded(source.fps)},
                {"inferences_per_second", rounded(status.run.inferences_per_second())},
                {"damaged_frames", source.damaged_frames},
                {"stale_frames", source.stale_frames},
                {"turbojpeg_ms", turbojpeg_ms}};
    Json rows;
    const auto add_row = [&](const std::string& name, const Summary& time) {
        rows.push_back({{"name", name}, {"p50_ms", rounded(time.p50_ms)}, {"p99_ms", rounded(time.p99_ms)}});
    };
    for (const LatencyStage& stage : latency.stages) add_row(stage.name, stage.time);
    if (options.json) {
        result.update({{"stages", rows},
                       {"arrival_to_tracks_ms", percentiles(latency.arrival_to_tracks)},
                       {"arrival_to_swap_ms", percentiles(latency.arrival_to_swap)},
                       {"age_ms", percentiles(status.run.ages)}});
    } else {
        add_row("ARRIVAL TO TRACKS", latency.arrival_to_tracks);
        add_row("ARRIVAL TO SWAP", latency.arrival_to_swap);
        result["rows"] = rows;
    }
    print_result(result, options.json, {"name", "p50_ms", "p99_ms"});
}

}  // namespace followspot
