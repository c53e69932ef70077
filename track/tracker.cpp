#include "track/tracker.h"

#include <algorithm>
#include <utility>

#include "track/assignment.h"
#include "world/silhouette.h"

namespace followspot {
namespace {

// A sure detection is believed almost at once, and a doubtful one when it has lasted.
constexpr double evidence_floor = 0.1;
constexpr double evidence_power = 16;
constexpr double evidence_needed = 1.5;
constexpr double evidence_of_miss = 0.5;

constexpr double min_confident_score = 0.6;

/// How long a lost object is looked for. One whose appearance is known is less easily mistaken.
constexpr Duration shortest_memory = 2s, memory_of_appearance = 4s;
constexpr Duration appearance_smoothing = 3s;

// Natural logarithms of odds, as an affinity is.
constexpr double unproven_cost = 3;
constexpr double strongest_likeness = 6;
constexpr double mask_likeness = 20, least_mask_overlap = 0.25;

/// A detection that overlaps a followed object by more is taken for a part or a double of it.
constexpr double double_overlap = 0.25;
/// One that overlaps a held light by more is its object, though after a long hold that could be anywhere.
constexpr double held_overlap = 0.5;

constexpr Duration longest_wait_for_observer = 2s;
constexpr std::size_t max_candidates = 2 * std::size_t{max_tracks};

double best_overlap(std::span<const std::shared_ptr<const Mask>> earlier, const Mask& mask) {
    constexpr Duration memory = 200ms;
    double best = 0;
    for (const std::shared_ptr<const Mask>& old : earlier) {
        if (old && mask.exposure - old->exposure < memory) best = std::max(best, overlap(*old, mask));
    }
    return best;
}

}  // namespace

void Tracker::Candidate::follow_pose(std::span<const Keypoint> seen) {
    if (seen.empty()) return;
    pose.correct(seen, track.seen, track.size);
    track.pose = pose.predict();
    track.pose_sighting = {track.seen, track.fade_out, track.path};
}

void Tracker::Candidate::follow_corners(std::span<const Keypoint> seen, const std::optional<Quad>& refined) {
    Quad offsets;
    if (seen.size() != offsets.size()) return;
    for (std::size_t i = 0; i < offsets.size(); ++i) {
        offsets[i] = (refined ? (*refined)[i] : Vec2{seen[i].x, seen[i].y}) - track.measured.centre();
        if (!std::isfinite(offsets[i].length())) return;
    }
    corners.correct(offsets, refined.has_value(), track.seen - std::exchange(corners_seen, track.seen));
    track.corners = corners.corners();
}

bool Tracker::Step::covers(const Candidate& candidate) const {
    return candidate.track.camera == observation.camera &&
           (classes.empty() || std::ranges::binary_search(classes, candidate.track.class_id));
}

std::vector<int> Tracker::match(const Step& step) const {
    const std::vector<Detection>& detections = step.observation.detections;
    const std::vector<Appearance>& appearances = step.observation.appearances;
    const auto& masks = step.observation.masks;
    const TimePoint previous = state_.observers[step.observation.observer].exposure.value_or(TimePoint());
    std::vector<Pairing> offers;
    for (int row = 0; row < std::ssize(state_.candidates); ++row) {
        const Candidate& candidate = state_.candidates[row];
        if (!step.covers(candidate)) continue;
        const double penalty = candidate.confirmed ? 0 : unproven_cost;
        // Bands from top to bottom mean little on what may spin, such as a ball or a card.
        const bool has_appearance = !appearances.empty() && candidate.upright_votes > 0;
        std::optional<Box> waiting;
        if (candidate.track.missed && previous < candidate.track.fade_out)
            waiting = place(candidate.track, previous).box;
        for (int column = 0; column < std::ssize(detections); ++column) {
            const Detection& detection = detections[column];
            if (detection.score <= 0 || detection.class_id != candidate.track.class_id) continue;
            double affinity = candidate.target.affinity(detection.box);
            if (has_appearance && affinity > -strongest_likeness)
                affinity += std::clamp(candidate.signature.likeness(appearances[column]), -strongest_likeness,
                                       strongest_likeness);
            // A dancer's box may double from one frame to the next, while the body stays much where it was.
            const double shared = column < std::ssize(masks) ? best_overlap(candidate.masks, *masks[column]) : 0;
            if (shared > least_mask_overlap)
                affinity = std::max(affinity, 0.0) + mask_likeness * (shared - least_mask_overlap);
            if (waiting && iou(*waiting, detection.box) > held_overlap) affinity = std::max(affinity, 0.01);
            // The penalty ranks rivals, and never keeps a box from the only object that it can be.
            if (affinity > 0) offers.push_back({row, column, std::max(affinity - penalty, affinity / 100)});
        }
    }
    return best_assignment(offers, static_cast<int>(state_.candidates.size()), static_cast<int>(detections.size()));
}

Duration Tracker::hold_for(std::size_t observer) const {
    const Duration interval = observer < state_.observers.size() ? state_.observers[observer].interval : Duration();
    return std::max(hold_, std::min(3 * interval, longest_wait_for_observer));
}

void Tracker::accept(Candidate& candidate, const Step& step, int index, Duration elapsed) {
    const Observation& observation = step.observation;
    const ObserverStats& stats = state_.observers[observation.observer];
    const Detection& detection = observation.detections[index];
    Track& track = candidate.track;
    if (!observation.appearances.empty()) {
        track.appearance = observation.appearances[index];
        candidate.signature.learn(track.appearance, std::max<Duration>(elapsed, 1ms), appearance_smoothing);
    }
    // A vote, since a walker's box is wide for as long as it also holds another.
    constexpr double upright = 1.2;
    candidate.upright_votes += detection.box.height() > upright * detection.box.width() ? 1 : -1;
    const bool was_lit = candidate.confirmed && step.now < track.fade_out + fade_time;
    // Whatever turns up where a lost object might be has to prove itself before the light returns.
    if (!was_lit && track.missed && candidate.evidence >= evidence_needed) candidate.evidence = 0;
    if (observation.has_masks) {
        std::shift_right(candidate.masks.begin(), candidate.masks.end(), 1);
        candidate.masks[0] = track.mask = index < std::ssize(observation.masks) ? observation.masks[index] : nullptr;
    }
    const bool seen_twice = observation.has_masks && track.mask && track.mask->seen_twice;
    const double sureness = seen_twice ? 1 : std::min(detection.score / stats.confident_score, 1.0);
    candidate.evidence += evidence_floor + std::pow(sureness, evidence_power);
    if (!candidate.confirmed || candidate.evidence >= evidence_needed) {
        // Light that has begun to fade comes back from where it is.
        track.fade_in = step.now - scaled(fade_time, was_lit ? place(track, step.now).opacity : 0);
        track.fade_out = step.now + hold_for(observation.observer);
    }
    candidate.confirmed = candidate.confirmed || candidate.evidence >= evidence_needed;
    track.score = detection.score;
    track.measured = detection.box;
    track.path = candidate.target.path();
    track.size = candidate.target.size();
    track.seen = candidate.time;
    track.missed = false;
    if (observation.observer == 0) track.detection = index;
    candidate.last = {observation.observer, observation.frame.exposure, index};
    candidate.follow_pose(observation.keypoints_of(index));
    candidate.follow_corners(observation.keypoints_of(index),
                             observation.outlines.empty() ? std::nullopt : observation.outlines[index]);
}

/// Returns the time since that observer's last observation.
Duration Tracker::update_stats(const Observation& observation) {
    if (observation.observer >= state_.observers.size()) state_.observers.resize(observation.observer + 1);
    ObserverStats& stats = state_.observers[observation.observer];
    if (!observation.detections.empty()) {
        const double best = std::ranges::max(observation.detections, {}, &Detection::score).score;
        stats.confident_score += 0.2 * (std::max(best, min_confident_score) - stats.confident_score);
    }
    const TimePoint exposure = observation.frame.exposure;
    const Duration elapsed = std::max(exposure - stats.exposure.value_or(exposure), Duration::zero());
    stats.interval +=
        stats.interval == Duration::zero() ? elapsed : (std::min(elapsed, 2 * stats.interval) - stats.interval) / 4;
    return elapsed;
}

void Tracker::apply(const Step& step) {
    const Observation& observation = step.observation;
    const std::vector<Detection>& detections = observation.detections;
    const TimePoint exposure = observation.frame.exposure;
    std::vector<Candidate>& candidates = state_.candidates;
    const Duration elapsed = update_stats(observation);
    std::erase_if(candidates, [&](const Candidate& candidate) {
        const Duration interval = state_.observers[candidate.last.observer].interval;
        if (!candidate.confirmed && !step.covers(candidate)) return exposure - candidate.track.seen > shortest_memory;
        const Duration memory = candidate.signature.is_known() ? memory_of_appearance : shortest_memory;
        return exposure - candidate.track.seen >
               (candidate.confirmed ? std::max({memory, hold_ + fade_time, 4 * interval}) : scaled(interval, 2.5));
    });
    for (Candidate& candidate : candidates) {
        if (observation.observer == 0) candidate.track.detection = -1;
        if (!step.covers(candidate)) continue;
        candidate.target.advance(to_seconds(std::max(exposure - candidate.time, Duration::zero())));
        candidate.time = std::max(candidate.time, exposure);
    }

    const std::vector<int> matches = match(step);
    std::vector<int> taken;
    for (std::size_t row = 0; row < matches.size(); ++row) {
        Candidate& candidate = candidates[row];
        if (matches[row] < 0 && candidate.last.observer == observation.observer) {
            candidate.track.missed = true;
            if (candidate.evidence < evidence_needed)
                candidate.evidence = std::max(0.0, candidate.evidence - evidence_of_miss);
        }
        if (matches[row] < 0) continue;
        taken.push_back(matches[row]);
        candidate.target.correct(detections[matches[row]].box);
        accept(candidate, step, matches[row], elapsed);
    }
    for (int index = 0; index < std::ssize(detections) && candidates.size() < max_candidates; ++index) {
        const Detection& detection = detections[index];
        const auto doubles = [&](int other) {
            const auto& masks = observation.masks;
            const double shared = std::max(index, other) < std::ssize(masks)
                                      ? overlap(*masks[index], *masks[other])
                                      : iou(detections[other].box, detection.box);
            return other == index || (detections[other].class_id == detection.class_id && shared > double_overlap);
        };
        if (detection.score <= 0 || std::ranges::any_of(taken, doubles)) continue;
        const Motion motion =
            detection.class_id < std::ssize(motion_) ? motion_[detection.class_id] : Motion::automatic;
        candidates.push_back({{detection.box, motion},
                              {.class_id = detection.class_id, .camera = observation.camera},
                              exposure,
                              {observation.observer, exposure, index}});
        accept(candidates.back(), step, index, elapsed);
        taken.push_back(index);
    }
    state_.observers[observation.observer].exposure = exposure;
}

void Tracker::forget_camera(std::size_t camera) {
    std::erase_if(state_.candidates, [&](const Candidate& one) { return one.track.camera == camera; });
    props_.forget_places(camera);
    history_.clear();
}

void Tracker::set_cameras(std::vector<VenueCamera> cameras) {
    for (std::size_t gone = cameras.size(); gone < cameras_.size(); ++gone) forget_camera(gone);
    cameras_ = std::move(cameras);
}

void Tracker::follow_view(const Observation& observation) {
    if (observation.camera >= views_.size()) views_.resize(observation.camera + 1);
    if (!same_view(std::exchange(views_[observation.camera], observation.frame), observation.frame))
        forget_camera(observation.camera);
}

/// No other observer sees the same props, so they are never replayed. What is left of the observation is its time.
void Tracker::follow_props(Observation& observation, TimePoint now) {
    if (observation.camera >= cameras_.size()) cameras_.resize(observation.camera + 1);
    props_.update(observation, cameras_[observation.camera], now, hold_for(observation.observer), last_id_);
    if (!observation.props.empty()) observation.detections.clear();
}

/// Applies a step, and keeps it if another observer has yet to report on an earlier time.
void Tracker::remember(Step step) {
    const TimePoint exposure = step.observation.frame.exposure;
    TimePoint settled = exposure;
    for (std::size_t other = 0; other < state_.observers.size(); ++other) {
        const std::optional<TimePoint> last = state_.observers[other].exposure;
        if (other != step.observation.observer && last)
            settled = std::min(settled, std::max(*last, exposure - longest_delay));
    }
    while (!history_.empty() && history_.front().observation.frame.exposure <= settled) history_.pop_front();
    if (settled < exposure) step.before = state_;
    apply(step);
    if (settled < exposure) history_.push_back(std::move(step));
}

void Tracker::replay_with(Step late) {
    const auto first = std::ranges::upper_bound(history_, late.observation.frame.exposure, {},
                                                [](const Step& step) { return step.observation.frame.exposure; });
    std::vector<Step> newer(std::make_move_iterator(first), std::make_move_iterator(history_.end()));
    history_.erase(first, history_.end());
    const State before = std::exchange(state_, std::move(newer.front().before));
    remember(std::move(late));
    for (Step& step : newer) remember(std::move(step));
    keep_identities(before.candidates);
}

/// An object that was confirmed in a replayed step has been published already, and keeps the identity that it got.
void Tracker::keep_identities(std::span<const Candidate> before) {
    const auto id_of = [](const Candidate& candidate) { return candidate.track.id; };
    for (const Candidate& old : before) {
        if (old.track.id == 0 || std::ranges::count(state_.candidates, old.track.id, id_of) > 0) continue;
        const auto same = std::ranges::find_if(state_.candidates, [&](const Candidate& candidate) {
            return candidate.track.id == 0 && (candidate.first == old.first || candidate.last == old.last);
        });
        if (same != state_.candidates.end()) same->track.id = old.track.id;
    }
}

void Tracker::update(const Observation& observation, TimePoint now, std::vector<int> classes) {
    Step step{observation, now, std::move(classes)};
    step.observation.frame.pixels.reset();
    step.observation.slot.reset();
    follow_view(step.observation);
    follow_props(step.observation, now);
    const bool late = !history_.empty() && observation.frame.exposure < history_.back().observation.frame.exposure;
    late ? replay_with(std::move(step)) : remember(std::move(step));
    for (Candidate& candidate : state_.candidates) {
        if (candidate.confirmed && candidate.track.id == 0) candidate.track.id = ++last_id_;
    }
}

std::vector<Track> Tracker::tracks(TimePoint now) const {
    std::vector<Track> props = props_.tracks(now), lit;
    for (const Candidate& candidate : state_.candidates) {
        if (candidate.track.id != 0 && now < candidate.track.fade_out + fade_time &&
            lit.size() + props.size() < max_tracks)
            lit.push_back(candidate.track);
    }
    for (Track& prop : props) {
        const auto later = std::ranges::find_if(lit, [&](const Track& track) { return track.id > prop.id; });
        lit.insert(later, std::move(prop));
    }
    return lit;
}

void Tracker::renumber_classes(std::span<const int> numbers) {
    for (Candidate& candidate : state_.candidates) candidate.track.class_id = numbers[candidate.track.class_id];
    std::erase_if(state_.candidates, [](const Candidate& candidate) { return candidate.track.class_id < 0; });
    props_.renumber_classes(numbers);
    history_.clear();
}

}  // namespace followspot
