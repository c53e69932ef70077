#include "calibrate/rig_measurements.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "calibrate/fitting.h"
#include "calibrate/procedures.h"

namespace followspot {
namespace {

/// Passes everything on, but shows the delay measurement's progress as the last part of the whole.
class LastPart final : public Rig {
public:
    LastPart(Rig& rig, double start) : rig_(rig), start_(start) {}

    Size output_size() const override { return rig_.output_size(); }
    TimePoint project(const Pattern& pattern) override { return rig_.project(pattern); }
    Frame next_frame() override { return rig_.next_frame(); }
    bool lock_exposure() override { return rig_.lock_exposure(); }
    void idle(Duration time) override { rig_.idle(time); }
    void progress(double fraction, const std::string& activity) override {
        rig_.progress(start_ + (1 - start_) * fraction, activity);
    }

private:
    Rig& rig_;
    double start_;
};

/// The first seconds go to finding vsync and loading the model, and say nothing of the rig.
ShowReadings watch_show(Rig& rig, const ReadShow& read, Duration watch, double progress_fraction) {
    constexpr Duration step = 100ms, warm_up = 3s, longest_loading = 60s;
    for (Duration waited{}; waited < longest_loading && read({}).observer.name.empty(); waited += step) {
        rig.progress(0, "Waiting for the model");
        rig.idle(step);
    }
    for (Duration waited{}; waited < warm_up + watch; waited += step) {
        rig.progress(progress_fraction * ratio(waited, warm_up + watch), "Timing the projector");
        rig.idle(step);
    }
    return read(watch);
}

CameraTiming time_camera(Rig& rig) {
    constexpr Duration length = 4s;
    constexpr std::size_t most_frames = 2000;
    std::vector<double> intervals_ms;
    CameraTiming timing;
    const Frame first = without_pixels(rig.next_frame());
    Frame last = first;
    while (last.exposure - first.exposure < length && intervals_ms.size() < most_frames) {
        const Frame frame = without_pixels(rig.next_frame());
        // Frames that arrived while we were not looking are no fault of the camera's.
        const int count = static_cast<int>(std::max<std::uint64_t>(1, frame.number - last.number));
        intervals_ms.push_back(to_ms(frame.exposure - last.exposure) / count);
        timing.frames += count;
        last = frame;
    }
    const double period_ms = quantile(intervals_ms, 0.5);
    if (!(period_ms > 0)) fail("the camera's time stamps do not advance");
    double squares = 0;
    for (const double interval_ms : intervals_ms) squares += std::pow(std::remainder(interval_ms, period_ms), 2);
    timing.fps = timing.frames / to_seconds(last.exposure - first.exposure);
    timing.period = from_ms(period_ms);
    // An interval has the errors of two stamps.
    timing.jitter = from_ms(std::sqrt(squares / static_cast<double>(intervals_ms.size())) / std::numbers::sqrt2);
    return timing;
}

double mean_level(const Frame& frame) {
    constexpr int steps = 48;
    const int green = frame.channels == 1 ? 0 : 1;
    double sum = 0;
    for (int row = 0; row < steps; ++row) {
        for (int column = 0; column < steps; ++column)
            sum += pixel_at(frame, Vec2{column + 0.5, row + 0.5} * (1.0 / steps))[green];
    }
    return sum / (steps * steps);
}

/// Cameras misreport whether their exposure is automatic, but one that is takes a flash of light back again.
void measure_step(Rig& rig, RigMeasurements& measured) {
    constexpr Duration hold = 2s;
    constexpr int most_frames = 1000;
    const auto show_flat = [&](float level, double& peak) {
        const TimePoint end = rig.project({.kind = Pattern::Kind::flat, .level = level}) + hold;
        Frame frame;
        peak = 0;
        for (int count = 0; frame.exposure < end && count < most_frames; ++count) {
            frame = rig.next_frame();
            peak = std::max(peak, mean_level(frame));
        }
        return frame;
    };
    measured.dark_picture = show_flat(0, measured.step.peak);
    measured.lit_picture = show_flat(1, measured.step.peak);
    measured.step.dark = mean_level(measured.dark_picture);
    measured.step.settled = mean_level(measured.lit_picture);
}

}  // namespace

ProjectorTiming projector_timing(const std::vector<FrameRecord>& frames) {
    constexpr double slow_share = 0.8;
    ProjectorTiming timing{.frames = static_cast<int>(frames.size())};
    if (frames.empty()) return timing;
    std::vector<double> periods_ms, draws_ms, leads_ms;
    for (const FrameRecord& frame : frames) {
        timing.missed += frame.presentation.missed;
        timing.slow_draws += frame.draw_end - frame.wake > scaled(frame.period, slow_share) ? 1 : 0;
        timing.vsync_share += frame.vsync ? 1.0 / timing.frames : 0;
        periods_ms.push_back(to_ms(frame.period));
        draws_ms.push_back(to_ms(frame.draw_end - frame.wake));
        leads_ms.push_back(to_ms(frame.presentation.time - frame.wake));
    }
    timing.rate_hz = 1000 / quantile(periods_ms, 0.5);
    timing.mode_hz = frames.back().nominal_hz;
    timing.draw = from_ms(quantile(draws_ms, 0.5));
    timing.lead = from_ms(quantile(leads_ms, 0.5));
    return timing;
}

RigMeasurements measure_rig(Rig& rig, const ReadShow& read, Duration watch) {
    constexpr double camera_starts = 0.5, step_starts = 0.6, delay_starts = 0.7;
    RigMeasurements measured{.show = watch_show(rig, read, watch, camera_starts)};
    measured.projector = projector_timing(measured.show.frames);
    // Where the problem is that the operator has cancelled, the next report of progress throws it again.
    const auto problem_of = [&](double progress_fraction, const char* activity, const std::function<void()>& work) {
        try {
            rig.progress(progress_fraction, activity);
            work();
            return std::string();
        } catch (const Error& error) {
            rig.progress(progress_fraction, activity);
            return std::string(error.what());
        }
    };
    measured.camera_problem =
        problem_of(camera_starts, "Timing the camera", [&] { measured.camera = time_camera(rig); });
    if (!measured.camera_problem.empty()) return measured;
    measured.delay_problem = problem_of(step_starts, "Testing the exposure", [&] {
        measure_step(rig, measured);
        LastPart last_part(rig, delay_starts);
        const DelayMeasurement delay = measure_delay(last_part);
        measured.light_delay = delay.time;
        measured.delay_uncertainty = delay.uncertainty;
    });
    return measured;
}

}  // namespace followspot
