#include "engine/telemetry.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "gpu/gl_context.h"

namespace followspot {
namespace {

enum TraceThread { render_thread = 1, display_row, capture_thread, inference_thread, gpu_row, tracking_thread };

std::string ms_text(Duration time) {
    return fixed(to_ms(time), 4);
}

constexpr const char* csv_header = "TimeInSeconds,MsBetweenPresents,MissedRefreshes,MsDraw,MsLead,MsDetectionAge\n";

std::string csv_row(const FrameRecord& record, TimePoint start) {
    const Presentation& shown = record.presentation;
    return text(fixed(to_seconds(shown.time - start), 6), ",", ms_text(shown.frame_time), ",", shown.missed, ",",
                ms_text(record.draw_end - record.wake), ",", ms_text(record.lead), ",",
                record.age ? ms_text(*record.age) : "", "\n");
}

}  // namespace

std::string frames_csv(const RecentTiming& recent) {
    std::string table = csv_header;
    for (const FrameRecord& record : recent.frames) table += csv_row(record, recent.start);
    return table;
}

Telemetry::Telemetry(const TelemetryOptions& options, Notify notify) : options_(options), notify_(std::move(notify)) {
    if (!options.frames_csv.empty()) {
        csv_ = std::make_unique<CappedFile>(options.frames_csv, options.cap_bytes, "", notify_);
        csv_->write(csv_header);
    }
    if (options.trace.empty()) return;
    trace_ = std::make_unique<CappedFile>(options.trace, options.cap_bytes, "\n]}\n", notify_);
    trace_->write(R"({"traceEvents":[{"ph":"M","pid":1,"name":"process_name","args":{"name":"followspot"}})");
    int thread = render_thread;
    for (const char* name : {"render", "display", "capture", "inference", "GPU slices", "tracking"}) {
        trace_->write(text(",\n", R"({"ph":"M","pid":1,"tid":)", thread++, R"(,"name":"thread_name","args":{"name":")",
                           name, R"("}})"));
    }
}

void Telemetry::drain() {
    for (WorkRecords* queue : {&capture, &inference, &tracking}) {
        while (const std::optional<WorkRecord> record = queue->pop()) take(*record);
    }
    while (const std::optional<LatencyRecord> record = latencies.pop()) {
        if (start_ && record->arrival >= *start_) recent_.with([&](TimingLog& log) { log.add(*record); });
    }
    while (const std::optional<FrameRecord> record = frames.pop()) take(*record);
}

void Telemetry::take(const FrameRecord& record) {
    const Presentation& shown = record.presentation;
    note_state(record);
    note_gl_error(record);
    if (shown.frame_time == 0s || finished_ || record.draw_end > end_.load()) return;
    if (!start_) start_ = shown.time - shown.frame_time + options_.warm_up;
    const Duration elapsed = shown.time - *start_, draw = record.draw_end - record.wake;
    if (elapsed <= 0s) return;

    for (Guarded<Totals>* span : {&totals_, &period_}) span->with([&](Totals& totals) { totals.add(record, elapsed); });
    recent_.with([&](TimingLog& log) { log.add(record, *start_); });
    if (options_.length > 0s && elapsed > options_.length - record.period / 2) finished_ = true;
    check_rate(record);

    if (csv_) csv_->write(csv_row(record, *start_));
    trace("draw", render_thread, record.wake, draw);
    trace("swap", render_thread, record.draw_end, record.swap_end - record.draw_end);
    trace(shown.missed > 0 ? "late frame" : "frame", display_row, shown.time - shown.frame_time, shown.frame_time);
}

void Telemetry::take(const WorkRecord& record) {
    using enum WorkRecord::Kind;
    if (!start_ || record.start < *start_ || (options_.length > 0s && record.start > *start_ + options_.length)) return;
    recent_.with([&](TimingLog& log) { log.add(record); });
    switch (record.kind) {
        case WorkRecord::Kind::inference:
            for (Guarded<Totals>* span : {&totals_, &period_})
                span->with([&](Totals& totals) { totals.inferences.add(record.length); });
            break;
        case WorkRecord::Kind::capture:
            trace("exposure to arrival", capture_thread, record.start, record.length);
            break;
        case upload: trace("stage", inference_thread, record.start, record.length); break;
        case cpu_network: trace("network", inference_thread, record.start, record.length); break;
        case hand_over: trace("hand over", inference_thread, record.start, record.length); break;
        case mapping: trace("map the next slot", inference_thread, record.start, record.length); break;
        case WorkRecord::Kind::tracking: trace("track", tracking_thread, record.start, record.length); break;
        case slice:
            trace("slice", gpu_row, record.start, record.length, text(R"(,"args":{"slice":)", record.index, "}"));
            break;
    }
}

void Telemetry::note_gl_error(const FrameRecord& record) {
    if (record.gl_error == 0) return;
    gl_error_time_ = record.swap_end;
    if (gl_error_.exchange(record.gl_error) != record.gl_error)
        notify_(Severity::warning, text("the projector's picture may be wrong: ", describe_gl_error(record.gl_error)));
}

std::string Telemetry::recent_gl_error() const {
    return gl_error_ != 0 && Clock::now() - gl_error_time_.load() < 1s ? describe_gl_error(gl_error_) : "";
}

void Telemetry::check_rate(const FrameRecord& record) {
    constexpr double tolerance = 0.03;
    const double measured_hz = 1 / to_seconds(record.period);
    const double asked_hz = options_.asked_rate_hz > 0 ? options_.asked_rate_hz : record.nominal_hz;
    if (warned_rate_ || !record.vsync || asked_hz == 0 || std::abs(measured_hz / asked_hz - 1) < tolerance) return;
    warned_rate_ = true;
    notify_(Severity::warning, text("the projector is refreshed at ", fixed(measured_hz, 1), " Hz, not ", asked_hz,
                                    "; check its mode, and name it with --display"));
}

void Telemetry::trace(const char* name, int thread, TimePoint start, Duration length, const std::string& details) {
    if (!trace_) return;
    trace_->write(text(",\n", R"({"ph":"X","pid":1,"tid":)", thread, R"(,"name":")", name, R"(","ts":)",
                       fixed(1000 * to_ms(start - created_), 1), R"(,"dur":)", fixed(1000 * to_ms(length), 1), details,
                       "}"));
}

void Telemetry::Totals::add(const FrameRecord& record, Duration elapsed) {
    const Presentation& shown = record.presentation;
    frames.add(shown.frame_time);
    draws.add(record.draw_end - record.wake);
    leads.add(record.lead);
    if (record.age) ages.add(*record.age);
    if (shown.frame_time > slowest_frame) {
        slowest_frame = shown.frame_time;
        run.slowest_frame_at = elapsed;
    }
    run.missed += shown.missed;
    run.elapsed = elapsed - start;
    run.period = record.period;
    run.vsync = record.vsync;
}

RunStatistics Telemetry::Totals::summary() const {
    RunStatistics result = run;
    result.frames = frames.summary();
    result.draws = draws.summary();
    result.inferences = inferences.summary();
    result.ages = ages.summary();
    result.frame_times = frames.distribution();
    result.lead = from_ms(leads.summary().p50_ms);
    return result;
}

RunStatistics Telemetry::statistics() {
    RunStatistics run = totals_.with([](const Totals& totals) { return totals.summary(); });
    run.dropped_records = frames.dropped() + capture.dropped() + inference.dropped() + tracking.dropped();
    return run;
}

RunStatistics Telemetry::period() {
    return period_.with([](const Totals& totals) { return totals.summary(); });
}

void Telemetry::forget_recent() {
    recent_.with([](TimingLog& log) { log = {}; });
}

RunStatistics Telemetry::take_period() {
    return period_.with(
        [](Totals& totals) { return std::exchange(totals, {.start = totals.start + totals.run.elapsed}).summary(); });
}

RecentTiming Telemetry::recent(Duration length) {
    return recent_.with([&](const TimingLog& log) { return log.recent(length); });
}

void Telemetry::note_state(const FrameRecord& record) {
    constexpr std::size_t remembered = 256;
    states_.with([&](auto& shown) {
        if (!shown.empty() && shown.back().first > record.state) shown.clear();  // The output has restarted.
        if (shown.empty() || shown.back().first < record.state)
            shown.emplace_back(record.state, record.presentation.time);
        if (shown.size() > remembered) shown.pop_front();
    });
}

std::optional<TimePoint> Telemetry::first_shown(std::uint32_t state) {
    return states_.with([&](const auto& shown) {
        const auto first = std::ranges::find_if(shown, [&](const auto& one) { return one.first >= state; });
        return first == shown.end() ? std::nullopt : std::optional(first->second);
    });
}

}  // namespace followspot
