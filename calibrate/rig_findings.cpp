#include "calibrate/rig_findings.h"

#include <algorithm>
#include <cmath>

#include "calibrate/result.h"
#include "core/text.h"

namespace followspot {
namespace {

constexpr const char* draw_less =
    "use a simpler look, a smaller output.size or a smaller model, and close other programs that use the GPU";

std::string ms(Duration time) {
    return fixed(to_ms(time), std::chrono::abs(time) < 10ms ? 1 : 0) + " ms";
}

Finding vsync(const RigMeasurements& measured) {
    constexpr double min_share = 0.9;
    const ProjectorTiming& timing = measured.projector;
    if (!measured.show.has_window)
        return {"vsync", "not measured, since the picture goes to no display",
                "choose the projector's display, and check again"};
    if (timing.vsync_share >= min_share) return {"vsync", "the display times the frames"};
    return {"vsync",
            timing.vsync_share > 0
                ? text("only ", percent(timing.vsync_share), " of the frames kept step with the display")
                : "none, so the picture can tear and the light wavers",
            "turn on Sync to VBlank in the driver's settings, unset vblank_mode and __GL_SYNC_TO_VBLANK, turn off "
            "G-SYNC and FreeSync, and do not work through a remote desktop"};
}

Finding refresh(const RigMeasurements& measured) {
    constexpr double min_hz = 48, tolerance = 0.03;
    const ProjectorTiming& timing = measured.projector;
    const std::string found = fixed(timing.rate_hz, 2) + " frames a second";
    if (timing.frames == 0) return {"refresh", "no frames were drawn", "check that the projector is connected and on"};
    // The show may ask for a half or a third of the display's rate.
    const double divisor = timing.mode_hz / timing.rate_hz;
    if (timing.vsync_share > 0.5 && timing.mode_hz > 0 &&
        std::abs(divisor / std::max(1.0, std::round(divisor)) - 1) > tolerance)
        return {"refresh", text(found, ", but the projector runs at ", timing.mode_hz, " Hz"),
                "the frames follow another display: make the projector the primary one, or give both the same rate"};
    // When every frame is late, none seems missed: it looks like a display of half the rate.
    if (divisor > 1.5 && to_seconds(timing.draw) * timing.mode_hz > 1)
        return {"refresh", text("only ", found, ", because drawing takes ", ms(timing.draw)), draw_less};
    if (timing.rate_hz >= min_hz) return {"refresh", found};
    return {"refresh", "only " + found,
            "set the projector to 60 Hz or more, at a lower resolution if its cable needs that, and leave output.rate "
            "at 0"};
}

Finding missed_frames(const RigMeasurements& measured) {
    constexpr double max_share = 0.001;
    const ProjectorTiming& timing = measured.projector;
    const std::string found = text(timing.missed, " of ", timing.frames + timing.missed, " were missed");
    if (timing.missed <= std::max(1.0, max_share * timing.frames)) return {"frames", found};
    if (2 * timing.slow_draws >= std::min(timing.missed, timing.frames))
        return {"frames", found + ", mostly because drawing took too long", draw_less};
    return {"frames", found + ", though drawing was quick enough",
            "close other programs, turn off power saving, and see what 'followspot doctor' says of priority; the kiosk "
            "runs with no desktop in the way"};
}

Finding compositing(const ShowReadings& show) {
    if (!show.has_window) return {"compositor", "none, since the picture goes to no display"};
    if (show.wayland)
        return {"compositor", "Wayland passes every frame on, at a time of its own choosing",
                "choose an Xorg session at the login screen"};
    if (!show.composited) return {"compositor", "the picture goes straight to the display"};
    return {"compositor", "the desktop copies every frame, which adds a refresh or more and may skip some",
            "show the picture full screen, close windows that stay on top and screen recorders, or turn the compositor "
            "off; the kiosk has none"};
}

Finding drawing(const ShowReadings& show) {
    if (!show.draws_in_software) return {"drawing", show.renderer};
    return {"drawing", "on the CPU, by " + show.renderer, "install the GPU's driver: see 'followspot doctor'"};
}

Finding back_end(const ShowReadings& show) {
    constexpr Duration slow = 25ms;
    const ObserverStatus& observer = show.observer;
    if (observer.name.empty() || !show.detection_failure.empty())
        return {"back end", show.detection_failure.empty() ? "the model did not load" : show.detection_failure,
                "choose another model, or run 'followspot check' on the show"};
    const std::string found = text(observer.name, observer.on_gpu ? " runs on CUDA" : " runs on the CPU",
                                   observer.on_gpu || observer.reason.empty() ? "" : " (" + observer.reason + ")",
                                   show.inference > 0s ? ", in " + ms(show.inference) + " a frame" : "");
    if (show.inference > slow)
        return {"back end", found,
                observer.on_gpu ? "use a smaller model or model.size"
                                : "use a smaller model or model.size, or CUDA: see 'followspot doctor'"};
    if (observer.on_gpu && !observer.interop)
        return {"back end", found + ", and its results are copied through the CPU",
                "plug the projector into the NVIDIA card, or turn output.prime_offload on"};
    return {"back end", found};
}

/// Of the image's mean level: more than noise or a passer-by makes.
constexpr double min_change = 4;

/// An automatic exposure takes back a good part of the light that was added.
bool exposure_adapts(const BrightnessStep& step) {
    constexpr double min_share = 0.2;
    return step.peak - step.settled > std::max(min_change, min_share * (step.peak - step.dark));
}

Finding camera_rate(const RigMeasurements& measured) {
    constexpr double min_fps = 28, min_share = 0.9, max_lost_share = 0.03;
    const CameraTiming& timing = measured.camera;
    const double beat_hz = 1 / to_seconds(timing.period), promised = measured.show.source.nominal_fps;
    const std::string found = fixed(timing.fps, 1) + " frames a second";
    // Jitter blurs the estimate of the beat, and so of what is missing from it.
    const double lost_share = 1 - timing.fps / beat_hz;
    if (lost_share > max_lost_share + ratio(timing.jitter, timing.period) / 2)
        return {"camera", text(found, ": ", percent(lost_share), " are lost on the way"),
                "give the camera a USB 3 port of its own or a wired network, close other programs, or use a smaller "
                "camera.size"};
    if (timing.fps < min_share * promised)
        return {"camera", text(found, ", where it promises ", fixed(promised, 0)),
                "in a dark room a camera slows down to expose for longer: set a short camera.exposure and raise "
                "camera.gain"};
    if (timing.fps < min_fps)
        return {"camera", "only " + found,
                "set a short camera.exposure, or choose a faster mode with a smaller camera.size; 60 is best"};
    return {"camera", found};
}

Finding camera_jitter(const RigMeasurements& measured) {
    constexpr Duration max_jitter = 2ms;
    // The source evens out its stamps before we see them, and knows how uneven they were.
    const Duration jitter = std::max(measured.camera.jitter, measured.show.source.jitter);
    if (jitter <= max_jitter) return {"jitter", "the camera's time stamps are even to " + ms(jitter)};
    return {"jitter", "the camera's time stamps waver by " + ms(jitter),
            "plug the camera in without a hub, and use a cable in place of Wi-Fi"};
}

Finding exposure(const RigMeasurements& measured) {
    constexpr Duration longest = 17ms;
    const SourceStatus& source = measured.show.source;
    if (exposure_adapts(measured.step) || source.automatic_exposure.value_or(false))
        return {"exposure", "automatic, so the image changes with the projection",
                "set camera.exposure and camera.gain, or fix them in the camera's own menu"};
    const bool saw_flash = measured.step.peak - measured.step.dark > min_change;
    if (!source.exposure_time)
        return {"exposure", saw_flash ? "it does not change with the projection; the camera does not say how long it is"
                                      : "not known, since the camera does not say and saw no projection"};
    if (*source.exposure_time <= longest) return {"exposure", "fixed at " + ms(*source.exposure_time)};
    return {"exposure", "fixed at " + ms(*source.exposure_time) + ", which blurs whatever moves",
            "shorten camera.exposure, and raise camera.gain or add light"};
}

Finding delay(const RigMeasurements& measured) {
    constexpr Duration max_light_delay = 50ms, max_camera_delay = 70ms;
    if (!measured.light_delay)
        return {"delay", "not measured: " + measured.delay_problem,
                "let the camera see the projection, and check again; an infrared camera cannot, so with one set "
                "output.trim_ms by eye"};
    const Duration lead = measured.projector.lead, light = *measured.light_delay, camera = measured.show.camera_delay;
    const std::string found =
        text(ms(lead + light + camera), " from drawing to seeing: ", ms(lead), " until the frame goes out, ", ms(light),
             " (give or take ", ms(measured.delay_uncertainty), ") until its light is seen, ", ms(camera),
             " until that image arrives");
    if (light > max_light_delay)
        return {"delay", found,
                "put the projector in its game or low-latency mode, turn off keystone correction and frame "
                "interpolation, and take out any scaler; a network camera's own delay also counts here"};
    if (camera > max_camera_delay)
        return {"delay", found, "use a smaller camera.size, or a USB camera in place of a network one"};
    return {"delay", found};
}

Finding aim(const RigMeasurements& measured) {
    constexpr Duration tolerance = 5ms;
    const Duration assumed = measured.show.assumed_delay, light = measured.light_delay.value();
    const std::string found = text("the show allows ", ms(assumed), " for the light's ", ms(light));
    if (std::chrono::abs(assumed - light) <= tolerance + measured.delay_uncertainty) return {"aim", found};
    return {"aim", text(found, ", so the light ", assumed < light ? "trails behind" : "runs ahead of", " what moves"),
            "calibrate, which measures the delay, and set output.trim_ms to 0"};
}

}  // namespace

std::vector<Finding> judge_rig(const RigMeasurements& measured) {
    std::vector findings{vsync(measured),         refresh(measured),
                         missed_frames(measured), compositing(measured.show),
                         drawing(measured.show),  back_end(measured.show)};
    if (!measured.camera_problem.empty()) {
        const std::string& cause = measured.show.source.problem;
        findings.push_back({"camera", cause.empty() ? measured.camera_problem : cause,
                            "check its cable, and that 'followspot doctor' lists it"});
        return findings;
    }
    findings.insert(findings.end(),
                    {camera_rate(measured), camera_jitter(measured), exposure(measured), delay(measured)});
    if (measured.light_delay) findings.push_back(aim(measured));
    return findings;
}

}  // namespace followspot
