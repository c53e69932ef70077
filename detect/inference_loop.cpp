#include "detect/inference_loop.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/text.h"
#include "core/wait.h"
#include "detect/cpu/cpu_detector.h"

namespace followspot {
namespace {

constexpr Duration choice_interval = 1s;
// Staging copies a frame, so it waits unless there is this long until the GPU next needs us.
constexpr Duration staging_time = 600us;

template <typename T>
std::optional<T> take(Guarded<std::optional<T>>& waiting) {
    return waiting.with([](std::optional<T>& value) { return std::exchange(value, std::nullopt); });
}

}  // namespace

InferenceLoop::InferenceLoop(Detectors detectors, InferenceOptions options, InferenceLinks links)
    : links_(std::move(links)), options_(std::move(options)) {
    adopt(std::move(detectors), {});
}

InferenceLoop::~InferenceLoop() {
    links_.ring.disconnect_cuda();
}

void InferenceLoop::offer(Detectors detectors) {
    offered_.with([&](std::optional<Detectors>& offered) { offered = std::move(detectors); });
}

void InferenceLoop::set_options(InferenceOptions options) {
    next_options_.with([&](std::optional<InferenceOptions>& next) { next = std::move(options); });
}

std::optional<Detectors> InferenceLoop::take_retired() {
    return take(retired_);
}

void InferenceLoop::adopt(Detectors detectors, TimePoint now) {
    std::swap(detectors_, detectors);
    if (detectors_.gpu) gpu_governor_ = Governor(detectors_.gpu->costs());
    shares_gpu_ = detectors_.gpu && (detectors_.gpu->device_result() == nullptr || links_.ring.connect_cuda());
    warned_oversized_ = warned_overflow_ = warned_failure_ = false;
    apply_options();
    choose(now, std::nullopt);
    if (detectors.model) retired_.with([&](std::optional<Detectors>& retired) { retired = std::move(detectors); });
}

void InferenceLoop::apply_options() {
    const std::vector<std::string>& names = detectors_.model->names;
    const auto mark = [&](const std::vector<std::string>& wanted, auto& by_class, auto value) {
        for (const std::string& name : wanted) {
            const auto found = std::ranges::find(names, lower_case(name), lower_case);
            if (found != names.end()) {
                by_class[found - names.begin()] = value;
            } else {
                links_.notify(Severity::warning, text(detectors_.model->name, " has no class ", excerpt(name)));
            }
        }
    };
    followed_.assign(names.size(), options_.followed.empty());
    mark(options_.followed, followed_, true);
    std::vector<Motion> motion(names.size(), Motion::automatic);
    mark(options_.steady, motion, Motion::steady);
    mark(options_.agile, motion, Motion::agile);
    tracker_.declare_motion(std::move(motion));
    tracker_.set_hold(options_.hold);
}

void InferenceLoop::choose(TimePoint now, std::optional<bool> on_gpu_now) {
    const BackendChoice choice = choose_backend(detectors_, gpu_governor_.expected_latency(gap(), now), on_gpu_now);
    next_choice_ = now + choice_interval;
    on_gpu_ = choice.gpu;
    status_.with([&](InferenceStatus& status) {
        status.model = detectors_.model;
        status.on_gpu = on_gpu_;
        status.reason = choice.reason;
        if (on_gpu_now != on_gpu_) status.tracks.clear();
    });
    if (on_gpu_now == on_gpu_) return;
    staged_ = {.number = current_.number};
    links_.notify(Severity::info, describe(detectors_, choice));
}

Gap InferenceLoop::gap() const {
    return shares_gpu_ ? links_.turns.gap() : Gap();
}

std::optional<TimePoint> InferenceLoop::step(TimePoint now) {
    try {
        const std::optional<TimePoint> next = advance(now);
        if (next && *next - now > staging_time) stage_newest();
        return next;
    } catch (const std::exception& error) {
        recover(error.what(), now);
        return std::nullopt;
    }
}

std::optional<TimePoint> InferenceLoop::advance(TimePoint now) {
    if (launch_) return collect_launch() ? now : launch_->expected_end;
    if (next_slice_ == 0) {
        if (auto options = take(next_options_)) {
            options_ = std::move(*options);
            apply_options();
        }
        if (auto offered = take(offered_)) adopt(std::move(*offered), now);
        if (now >= next_choice_) choose(now, on_gpu_);
        if (on_gpu_ && links_.ring.needs_mapping())
            return when_it_fits(mapping_time_, WorkRecord::Kind::mapping, now, [&] { links_.ring.map_next(); });
        // Staging takes time, so what fits the gap is decided in the next step.
        if (stage_newest()) return now;
        if (staged_.number == current_.number) return std::nullopt;
    }

    if (next_slice_ == governor().slice_count())
        return when_it_fits(hand_over_time_, WorkRecord::Kind::hand_over, now, [&] { hand_over(now); });

    std::unique_lock<std::mutex> turn = on_gpu_ ? links_.turns.try_take() : std::unique_lock<std::mutex>();
    if (on_gpu_ && !turn) return now + 2 * spin_time;
    const Gap free = on_gpu_ ? gap() : Gap();
    const std::size_t count = governor().slices_to_launch(next_slice_, free, now);
    if (count == 0) return Governor::next_chance(free, now);
    if (next_slice_ == 0) {
        current_ = staged_;
        inference_ = {WorkRecord::Kind::inference, now};
    }
    launch_ = Launch{next_slice_, now, now + governor().cost(next_slice_, count), std::move(turn)};
    detector().launch(next_slice_, count);
    next_slice_ += count;
    return launch_->expected_end;
}

TimePoint InferenceLoop::when_it_fits(Duration& cost, WorkRecord::Kind kind, TimePoint now,
                                      const std::function<void()>& work) {
    if (on_gpu_ && !gpu_governor_.may_start(cost, gap(), now)) return Governor::next_chance(gap(), now);
    const TimePoint start = Clock::now();
    work();
    const Duration time = Clock::now() - start;
    if (on_gpu_) cost += (std::min(time, 2 * cost) - cost) / (time > cost ? 4 : 16);
    links_.records.push({kind, start, time});
    return now;
}

bool InferenceLoop::stage_newest() {
    Frame newest = links_.frames.get();
    if (newest.number == staged_.number || !detector().can_stage()) return false;
    const TimePoint start = Clock::now();
    staged_ = std::move(newest);
    detector().stage(staged_, options_.detect);
    links_.records.push({WorkRecord::Kind::upload, start, Clock::now() - start});
    return true;
}

bool InferenceLoop::collect_launch() {
    const std::optional<std::span<const Duration>> times = detector().finished();
    if (!times) return false;
    const Duration total = std::reduce(times->begin(), times->end());
    inference_.length += total;
    if (on_gpu_) {
        gpu_governor_.observe(launch_->first, next_slice_ - launch_->first, *times);
        WorkRecord slice{WorkRecord::Kind::slice, launch_->start, {}, static_cast<std::uint32_t>(launch_->first)};
        for (const Duration time : *times) {
            slice.length = time;
            links_.records.push(slice);
            slice.start += time;
            ++slice.index;
        }
    } else {
        links_.records.push({WorkRecord::Kind::cpu_network, launch_->start, total});
        detectors_.cpu_time += (total - detectors_.cpu_time) / 8;
    }
    launch_.reset();
    return true;
}

KnownCard InferenceLoop::known_of(const Detection& detection) const {
    const std::span<const Track> lit = tracks_->tracks();
    const auto own = std::ranges::find_if(lit, [&](const Track& track) {
        return track.corners.known && track.measured.contains(detection.box.centre());
    });
    if (own == lit.end()) return {};
    return {place(*own, current_.exposure).corners, options_.own_light ? options_.own_light(current_, *own) : nullptr};
}

void InferenceLoop::hand_over(TimePoint now) {
    const DetectionBlock& found = detector().result();
    std::vector<Detection> detections(found.detections().begin(), found.detections().end());
    if (options_.screen && detectors_.model->has_network()) options_.screen(current_, detections);
    std::vector<std::optional<Quad>> outlines(detections.size());
    for (std::size_t index = 0; index < detections.size(); ++index) {
        Detection& detection = detections[index];
        const auto covers = [&](const Polygon& area) {
            return contains(area, current_.framing.to_sensor(detection.box.centre()));
        };
        if (!followed_[detection.class_id] || std::ranges::any_of(options_.ignored, covers)) {
            detection.score = 0;
            continue;
        }
        outlines[index] =
            outline_of(found, index, detectors_.model->names[detection.class_id], current_, known_of(detection));
        if (outlines[index]) detection.box = bounds_of(*outlines[index]);
    }
    TrackSet& tracks = *tracks_;
    tracks = tracker_.update(detections, current_, now, &found, outlines);
    const std::vector<std::string>& names = detectors_.model->names;
    const auto card = std::ranges::find(names, card_class) - names.begin();
    for (Track& track : std::span(tracks.items).first(tracks.count)) {
        if (track.class_id != card) track.corners = {};
    }
    if (options_.finish) options_.finish(tracks, names);
    const bool interop = links_.ring.publish(tracks, found, detector().device_result());
    next_slice_ = 0;
    links_.records.push(inference_);
    status_.with([&](InferenceStatus& status) {
        status.interop = interop;
        status.frame = current_;
        status.tracks.assign(tracks.tracks().begin(), tracks.tracks().end());
        status.tracks_seen = tracker_.tracks_seen();
    });
    if (found.overflow != 0)
        warn_once(warned_overflow_, text("more than ", max_candidates,
                                         " candidates in one image: the best are kept; raise the threshold"));
    constexpr std::size_t now_and_then = 20;
    if (gpu_governor_.oversized_count() > now_and_then)
        warn_once(warned_oversized_,
                  "drawing leaves gaps too short for a slice of the network, so slices may delay frames; draw less, or "
                  "lower the rate");
}

void InferenceLoop::recover(const std::string& cause, TimePoint now) {
    launch_.reset();
    next_slice_ = 0;
    current_ = staged_;
    if (!on_gpu_) {
        warn_once(warned_failure_, cause);
        return;
    }
    links_.notify(Severity::warning, cause + "; the CPU carries on");
    status_.with([](InferenceStatus& status) { status.gpu_failed = true; });
    links_.ring.disconnect_cuda();
    detectors_.gpu.reset();
    detectors_.gpu_note = cause;
    if (!detectors_.cpu) detectors_.cpu = make_cpu_detector(detectors_.model);
    choose(now, on_gpu_);
}

void InferenceLoop::warn_once(bool& warned, const std::string& message) const {
    if (!std::exchange(warned, true)) links_.notify(Severity::warning, message);
}

void InferenceLoop::rest(std::optional<TimePoint> until) const {
    if (until) {
        pause_for_event(*until);
    } else {
        links_.frames.wait_for_newer(staged_.number, Clock::now() + 20ms);
    }
}

}  // namespace followspot
