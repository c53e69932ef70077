#include "engine/timing_log.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

constexpr std::size_t worst_kept = 20;

struct Mean {
    Duration sum{};
    long count = 0;

    void add(Duration time) {
        sum += time;
        ++count;
    }
    Duration value() const { return sum / std::max(count, 1L); }
};

constexpr std::array stage_names{
    "decode",   "wait for the detector", "stage", "network", "hand over", "wait for tracking",
    "tracking", "wait for the draw",     "draw",  "swap"};

/// A frame whose tracks were replaced before they were drawn counts only as far as its tracks.
LatencyStages stages_of(std::span<const LatencyRecord> records, std::span<const FrameRecord> frames) {
    std::array<std::vector<double>, stage_names.size()> times_ms;
    std::vector<double> to_tracks_ms, to_swap_ms;
    for (const LatencyRecord& one : records) {
        std::vector<TimePoint> points{one.arrival,
                                      one.decoded,
                                      one.taken,
                                      one.staged,
                                      one.inferred == TimePoint() ? one.delivered : one.inferred,
                                      one.delivered,
                                      one.tracking,
                                      one.tracked};
        to_tracks_ms.push_back(to_ms(one.tracked - one.arrival));
        const auto later = std::ranges::lower_bound(frames, one.tracking, {}, &FrameRecord::draw_end);
        const auto shown = std::ranges::find_if(
            later, frames.end(), [&](const FrameRecord& frame) { return frame.exposure >= one.exposure; });
        if (shown != frames.end() && shown->exposure == one.exposure) {
            points.insert(points.end(), {shown->wake, shown->draw_end, shown->swap_end});
            to_swap_ms.push_back(to_ms(shown->swap_end - one.arrival));
        }
        for (std::size_t stage = 0; stage + 1 < points.size(); ++stage) {
            points[stage + 1] = std::max(points[stage + 1], points[stage]);  // An observer need not set its times.
            times_ms[stage].push_back(to_ms(points[stage + 1] - points[stage]));
        }
    }
    LatencyStages result{{}, summarise_samples(std::move(to_tracks_ms)), summarise_samples(std::move(to_swap_ms))};
    for (std::size_t stage = 0; stage < stage_names.size(); ++stage)
        result.stages.push_back({stage_names[stage], summarise_samples(std::move(times_ms[stage]))});
    return result;
}

}  // namespace

void TimingLog::add(const WorkRecord& record) {
    work_.push_back(record);
    while (work_.front().start < record.start - 1s) work_.pop_front();
}

void TimingLog::add(const LatencyRecord& record) {
    latencies_.push_back(record);
    while (latencies_.front().tracked < record.tracked - 1min) latencies_.pop_front();
}

void TimingLog::add(const FrameRecord& record, TimePoint start) {
    const Presentation& shown = record.presentation;
    start_ = start;
    if (shown.missed > 0) {
        worst_.insert(std::ranges::upper_bound(worst_, shown.frame_time, std::greater(), &SlowFrame::length),
                      {shown.time - start, shown.frame_time, cause_of(record)});
        if (worst_.size() > worst_kept) worst_.pop_back();
    }
    frames_.push_back(record);
    while (frames_.front().presentation.time < shown.time - 1min) frames_.pop_front();
}

std::string TimingLog::cause_of(const FrameRecord& record) const {
    const Presentation& shown = record.presentation;
    const Duration draw = record.draw_end - record.wake;
    const Duration late_wake = record.wake - (shown.time - shown.frame_time + record.period - record.lead);
    const Duration late_swap = record.swap_end - record.draw_end - (record.vsync ? record.period : 0s);
    const Duration late_draw =
        draw - (frames_.empty() ? 0s : std::min(record.lead, frames_.back().draw_end - frames_.back().wake));
    if (late_wake > std::max(late_draw, late_swap))
        return text("the system woke the renderer ", fixed(to_ms(late_wake), 1), " ms late");
    if (late_swap > late_draw) return "the display or a compositor held the swap";
    const bool shared = std::ranges::any_of(work_, [&](const WorkRecord& work) {
        return work.kind == WorkRecord::Kind::slice && work.start < record.draw_end &&
               work.start + work.length > record.wake;
    });
    return text("drawing took ", fixed(to_ms(draw), 1), " ms", shared ? " while inference held the GPU" : "");
}

RecentTiming TimingLog::recent(Duration length) const {
    RecentTiming recent{.start = start_, .work = {work_.begin(), work_.end()}, .worst = worst_};
    Mean camera, inference, drawing, age;
    for (const FrameRecord& frame : frames_) {
        const Duration ago = frames_.back().presentation.time - frame.presentation.time;
        if (ago <= length) recent.frames.push_back(frame);
        recent.slowest_in_minute = std::max(recent.slowest_in_minute, frame.presentation.frame_time);
        if (ago > 1s) continue;
        recent.slowest_in_second = std::max(recent.slowest_in_second, frame.presentation.frame_time);
        drawing.add(frame.presentation.time - frame.wake);
        if (frame.age) age.add(*frame.age);
    }
    for (const WorkRecord& work : work_) {
        if (work.kind == WorkRecord::Kind::capture) camera.add(work.length);
        if (work.kind == WorkRecord::Kind::inference) inference.add(work.length);
    }
    recent.latency = {camera.value(), inference.value(), drawing.value(), age.value()};
    std::vector<LatencyRecord> latencies;
    for (const LatencyRecord& record : latencies_) {
        if (!recent.frames.empty() && record.tracked >= recent.frames.front().wake) latencies.push_back(record);
    }
    recent.stages = stages_of(latencies, recent.frames);
    return recent;
}

}  // namespace followspot
