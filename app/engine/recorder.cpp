#include "app/engine/recorder.h"

#include "core/text.h"

namespace followspot {
namespace {

enum TraceThread { render_thread = 1, display_row, capture_thread, inference_thread, gpu_row };

std::string ms_text(Duration time) {
    return fixed(to_ms(time), 4);
}

}  // namespace

Recorder::Recorder(const RecorderOptions& options, Notify notify) : options_(options), notify_(std::move(notify)) {
    if (!options.frames_csv.empty()) {
        csv_ = std::make_unique<CappedFile>(options.frames_csv, options.cap_bytes, "", notify_);
        csv_->write("TimeInSeconds,MsBetweenPresents,MissedRefreshes,MsDraw,MsLead,MsDetectionAge\n");
    }
    if (options.trace.empty()) return;
    trace_ = std::make_unique<CappedFile>(options.trace, options.cap_bytes, "\n]}\n", notify_);
    trace_->write(R"({"traceEvents":[{"ph":"M","pid":1,"name":"process_name","args":{"name":"followspot"}})");
    int thread = render_thread;
    for (const char* name : {"render", "display", "capture", "inference", "GPU slices"}) {
        trace_->write(text(",\n", R"({"ph":"M","pid":1,"tid":)", thread++, R"(,"name":"thread_name","args":{"name":")",
                           name, R"("}})"));
    }
}

void Recorder::drain() {
    while (const std::optional<FrameRecord> record = frames.pop()) take(*record);
    for (WorkRecords* queue : {&capture, &inference}) {
        while (const std::optional<WorkRecord> record = queue->pop()) take(*record);
    }
}

void Recorder::take(const FrameRecord& record) {
    const Presentation& shown = record.presentation;
    if (shown.frame_time == 0s || finished_) return;
    if (!start_) start_ = shown.time - shown.frame_time + options_.warm_up;
    const Duration elapsed = shown.time - *start_, draw = record.draw_end - record.wake;
    if (elapsed <= 0s) return;

    totals_.with([&](Totals& totals) {
        totals.frames.add(shown.frame_time);
        totals.draws.add(draw);
        totals.leads.add(record.lead);
        if (record.age) totals.ages.add(*record.age);
        if (shown.frame_time > totals.slowest_frame) {
            totals.slowest_frame = shown.frame_time;
            totals.run.slowest_frame_at = elapsed;
        }
        totals.run.missed += shown.missed;
        totals.run.elapsed = elapsed;
        totals.run.period = record.period;
        totals.run.vsync = record.vsync;
    });
    if (options_.length > 0s && elapsed > options_.length - record.period / 2) finished_ = true;
    check_rate(record);

    if (csv_)
        csv_->write(text(fixed(to_seconds(elapsed), 6), ",", ms_text(shown.frame_time), ",", shown.missed, ",",
                         ms_text(draw), ",", ms_text(record.lead), ",", record.age ? ms_text(*record.age) : "", "\n"));
    trace("draw", render_thread, record.wake, draw);
    trace("swap", render_thread, record.draw_end, record.swap_end - record.draw_end);
    trace(shown.missed > 0 ? "late frame" : "frame", display_row, shown.time - shown.frame_time, shown.frame_time);
}

void Recorder::take(const WorkRecord& record) {
    using enum WorkRecord::Kind;
    if (!start_ || record.start < *start_ || (options_.length > 0s && record.start > *start_ + options_.length)) return;
    switch (record.kind) {
        case WorkRecord::Kind::inference:
            totals_.with([&](Totals& totals) { totals.inferences.add(record.length); });
            break;
        case WorkRecord::Kind::capture:
            trace("exposure to arrival", capture_thread, record.start, record.length);
            break;
        case upload: trace("stage", inference_thread, record.start, record.length); break;
        case cpu_network: trace("network", inference_thread, record.start, record.length); break;
        case hand_over: trace("track and hand over", inference_thread, record.start, record.length); break;
        case mapping: trace("map the next slot", inference_thread, record.start, record.length); break;
        case slice:
            trace("slice", gpu_row, record.start, record.length, text(R"(,"args":{"slice":)", record.index, "}"));
            break;
    }
}

void Recorder::check_rate(const FrameRecord& record) {
    constexpr double tolerance = 0.03;
    const double measured_hz = 1 / to_seconds(record.period);
    const double asked_hz = options_.asked_rate_hz > 0 ? options_.asked_rate_hz : record.nominal_hz;
    if (warned_rate_ || !record.vsync || asked_hz == 0 || std::abs(measured_hz / asked_hz - 1) < tolerance) return;
    warned_rate_ = true;
    notify_(Severity::warning, text("the projector is refreshed at ", fixed(measured_hz, 1), " Hz, not ", asked_hz,
                                    "; check its mode, and name it with --display"));
}

void Recorder::trace(const char* name, int thread, TimePoint start, Duration length, const std::string& details) {
    if (!trace_) return;
    trace_->write(text(",\n", R"({"ph":"X","pid":1,"tid":)", thread, R"(,"name":")", name, R"(","ts":)",
                       fixed(1000 * to_ms(start - created_), 1), R"(,"dur":)", fixed(1000 * to_ms(length), 1), details,
                       "}"));
}

RunStatistics Recorder::statistics() {
    return totals_.with([&](const Totals& totals) {
        RunStatistics run = totals.run;
        run.frames = totals.frames.summary();
        run.draws = totals.draws.summary();
        run.inferences = totals.inferences.summary();
        run.ages = totals.ages.summary();
        run.frame_times = totals.frames.distribution();
        run.lead = from_ms(totals.leads.summary().p50_ms);
        run.dropped_records = frames.dropped() + capture.dropped() + inference.dropped();
        return run;
    });
}

}  // namespace followspot
