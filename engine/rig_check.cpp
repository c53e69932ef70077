#include "engine/rig_check.h"

#include <glib.h>
#include <sys/utsname.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "engine/live_show.h"
#include "gpu/driver_environment.h"
#include "gpu/nvidia_driver.h"
#include "media/jpeg.h"

namespace followspot {
namespace {

using Json = nlohmann::ordered_json;

std::string taken(char* glib_text) {
    const std::unique_ptr<char, decltype(&g_free)> owned(glib_text, g_free);
    return owned ? owned.get() : "";
}

/// A message may quote a camera's address, in which a password can stand almost anywhere.
std::string without_addresses(const std::string& message) {
    const std::unique_ptr<GRegex, decltype(&g_regex_unref)> address(
        g_regex_new(R"(://\S+)", G_REGEX_RAW, G_REGEX_MATCH_DEFAULT, nullptr), g_regex_unref);
    return taken(
        g_regex_replace_literal(address.get(), message.c_str(), -1, 0, "://...", G_REGEX_MATCH_DEFAULT, nullptr));
}

double in_ms(Duration time) {
    return std::round(100 * to_ms(time)) / 100;
}

Json machine_json(const ShowReadings& show) {
    utsname system{};
    uname(&system);
    Json displays = Json::array();
    if (show.has_window) {
        for (const DisplayInfo& display : list_displays()) displays.push_back(describe(display));
    }
    return {{"followspot", FOLLOWSPOT_VERSION},
            {"system", taken(g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME))},
            {"kernel", system.release},
            {"cores", g_get_num_processors()},
            {"desktop", taken(g_strdup(g_getenv("XDG_CURRENT_DESKTOP")))},
            {"wayland", show.wayland},
            {"nvidia_driver", nvidia_driver_version()},
            {"renderer", show.renderer},
            {"displays", displays}};
}

Json figures_json(const RigMeasurements& measured) {
    const auto& [show, projector, camera] = std::tie(measured.show, measured.projector, measured.camera);
    const auto if_known = [](const std::optional<Duration>& time) { return time ? Json(in_ms(*time)) : Json(); };
    Json misses = Json::array();
    for (const FrameRecord& frame : show.frames) {
        if (frame.presentation.missed == 0) continue;
        misses.push_back({{"at_ms", in_ms(frame.wake - show.frames.front().wake)},
                          {"missed", frame.presentation.missed},
                          {"draw_ms", in_ms(frame.draw_end - frame.wake)},
                          {"swap_ms", in_ms(frame.swap_end - frame.draw_end)}});
    }
    return {{"projector",
             {{"frames", projector.frames},
              {"missed", projector.missed},
              {"vsync_share", projector.vsync_share},
              {"rate_hz", projector.rate_hz},
              {"mode_hz", projector.mode_hz},
              {"composited", show.composited},
              {"draw_ms", in_ms(projector.draw)},
              {"lead_ms", in_ms(projector.lead)}}},
            {"camera",
             {{"size", text(measured.lit_picture.size.width, "x", measured.lit_picture.size.height)},
              {"format", show.source.format},
              {"fps", camera.fps},
              {"nominal_fps", show.source.nominal_fps},
              {"period_ms", in_ms(camera.period)},
              {"jitter_ms", in_ms(std::max(camera.jitter, show.source.jitter))},
              {"exposure_ms", if_known(show.source.exposure_time)},
              {"damaged_frames", show.source.damaged_frames},
              {"stale_frames", show.source.stale_frames},
              {"levels",
               {{"dark", measured.step.dark}, {"peak", measured.step.peak}, {"settled", measured.step.settled}}}}},
            {"delay",
             {{"light_ms", if_known(measured.light_delay)},
              {"uncertainty_ms", in_ms(measured.delay_uncertainty)},
              {"assumed_ms", in_ms(show.assumed_delay)},
              {"camera_ms", in_ms(show.camera_delay)}}},
            {"detection",
             {{"model", show.observer.name},
              {"backend", show.observer.on_gpu ? "cuda" : "cpu"},
              {"handover", show.observer.interop ? "interop" : "upload"},
              {"inference_ms", in_ms(show.inference)}}},
            {"misses", misses}};
}

/// A browser shows it when it is pasted into the address bar.
std::string data_url(const Frame& picture) {
    constexpr int quality = 85;
    const std::string jpeg = encode_jpeg(picture, quality);
    return "data:image/jpeg;base64," +
           taken(g_base64_encode(reinterpret_cast<const guchar*>(jpeg.data()), jpeg.size()));
}

}  // namespace

std::function<RigReport(Rig&)> rig_check(LiveShow& live, Duration watch) {
    const ReadShow read = [&live, renderer = text(live.gl().renderer(), ", ", live.gl().version()),
                           in_software = live.gl().draws_in_software()](Duration length) {
        Engine& engine = live.engine();
        const EngineStatus status = engine.status();
        const GlContext& output = engine.output().context();
        RecentTiming recent = engine.telemetry().recent(length);
        return ShowReadings{.frames = std::move(recent.frames),
                            .camera_delay = recent.latency.camera,
                            .assumed_delay = live.control()->light_delay,
                            .source = status.cameras.front().source,
                            .observer = status.first_observer(),
                            .detection_failure = status.detection_failure(),
                            .inference = recent.latency.inference,
                            .renderer = renderer,
                            .draws_in_software = in_software,
                            .has_window = output.has_window(),
                            .composited = output.has_window() && is_composited(output.x_window()),
                            .wayland = is_wayland_session()};
    };
    return [=](Rig& rig) {
        RigReport report{measure_rig(rig, read, watch)};
        report.findings = judge_rig(report.measured);
        for (Finding& finding : report.findings) finding.found = without_addresses(finding.found);
        return report;
    };
}

void save_rig_report(const std::filesystem::path& file, const RigReport& report, bool with_pictures) {
    constexpr int format = 1;
    const RigMeasurements& measured = report.measured;
    Json json{{"rig_check", format}, {"rows", Json::array()}, {"machine", machine_json(measured.show)}};
    for (const auto& [topic, found, remedy] : report.findings)
        json["rows"].push_back({{"topic", topic}, {"ok", remedy.empty()}, {"found", found}, {"remedy", remedy}});
    json.update(figures_json(measured));
    if (with_pictures && measured.lit_picture.pixels)
        json["pictures"] = {{"dark", data_url(measured.dark_picture)}, {"lit", data_url(measured.lit_picture)}};
    write_file(file, json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace followspot
