#include "track/tracker.h"

#include <algorithm>
#include <utility>

#include "track/assignment.h"

namespace followspot {
namespace {

// A sure detection is believed almost at once, and a doubtful one when it has lasted.
constexpr double evidence_floor = 0.1;
constexpr double evidence_power = 16;
constexpr double evidence_needed = 1.4;

constexpr double least_sure_score = 0.6;

constexpr Duration shortest_memory = 2200ms;
constexpr double absence_cost_per_s = 0.85;
constexpr double unproven_cost = 3.3;
/// A detection that overlaps a followed object by more is taken for a part or a double of it.
constexpr double double_overlap = 0.25;
/// One that overlaps a held light by more is its object, though after a long hold that could be anywhere.
constexpr double held_overlap = 0.5;

constexpr Duration longest_wait_for_detector = 2s;
constexpr std::size_t max_candidates = 2 * std::size_t{max_tracks};

}  // namespace

void Tracker::Candidate::smooth_pose(std::span<const Keypoint> seen, Duration elapsed) {
    // A small step is the detector's jitter and is averaged; a large one is a limb, and is followed at once.
    constexpr double jitter_share = 0.04;
    constexpr Duration averaging = 100ms;
    const bool fresh = pose.size() != seen.size();
    pose.resize(seen.size());
    for (std::size_t i = 0; i < seen.size(); ++i) {
        const Vec2 offset = Vec2{seen[i].x, seen[i].y} - track.measured.centre(), step = offset - pose[i];
        const double kept = fresh ? 0
                                  : std::exp(-ratio(elapsed, averaging) -
                                             std::pow(step.length() / (jitter_share * track.size.length()), 2));
        pose[i] = offset - step * kept;
        track.keypoint_shifts[i] = {static_cast<float>(-step.x * kept), static_cast<float>(-step.y * kept)};
    }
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

std::vector<int> Tracker::match(std::span<const Detection> detections) const {
    std::vector<Pairing> offers;
    for (int row = 0; row < std::ssize(candidates_); ++row) {
        const Candidate& candidate = candidates_[row];
        const double handicap = absence_cost_per_s * to_seconds(set_->exposure - candidate.track.seen) +
                                (candidate.track.id == 0 ? unproven_cost : 0);
        std::optional<Box> waiting;
        if (candidate.track.detection < 0 && set_->exposure < candidate.track.fade_out)
            waiting = place(candidate.track, set_->exposure).box;
        for (int column = 0; column < std::ssize(detections); ++column) {
            const Detection& detection = detections[column];
            if (detection.score <= 0 || detection.class_id != candidate.track.class_id) continue;
            const double affinity = std::max(candidate.target.affinity(detection.box),
                                             waiting && iou(*waiting, detection.box) > held_overlap ? 0.01 : 0);
            // The handicap ranks rivals, and never keeps a box from the only object that it can be.
            if (affinity > 0) offers.push_back({row, column, std::max(affinity - handicap, affinity / 100)});
        }
    }
    return best_assignment(offers, static_cast<int>(candidates_.size()), static_cast<int>(detections.size()));
}

void Tracker::accept(Candidate& candidate, const Detection& detection, TimePoint exposure, TimePoint now) {
    Track& track = candidate.track;
    // Light that has begun to fade comes back from where it is.
    track.fade_in = now - scaled(fade_time, track.id == 0 ? 0 : place(track, now).opacity);
    track.fade_out = now + std::max(hold_, std::min(3 * interval_, longest_wait_for_detector));
    track.score = detection.score;
    track.measured = detection.box;
    track.path = candidate.target.path();
    track.size = candidate.target.size();
    track.seen = exposure;
    candidate.evidence += evidence_floor + std::pow(std::min(detection.score / sure_score_, 1.0), evidence_power);
    if (track.id == 0 && candidate.evidence >= evidence_needed) track.id = ++last_id_;
}

const TrackSet& Tracker::update(std::span<const Detection> detections, const Frame& frame, TimePoint now,
                                const DetectionBlock* keypoints, std::span<const std::optional<Quad>> outlines) {
    const TimePoint exposure = frame.exposure;
    if (std::exchange(camera_, frame.size) != frame.size) candidates_.clear();
    if (!detections.empty())
        sure_score_ +=
            0.2 * (std::max<double>(std::ranges::max(detections, {}, &Detection::score).score, least_sure_score) -
                   sure_score_);
    const Duration elapsed =
        set_->sequence == 0 ? Duration::zero() : std::max(exposure - set_->exposure, Duration::zero());
    interval_ =
        interval_ == Duration::zero() ? elapsed : interval_ + (std::min(elapsed, 2 * interval_) - interval_) / 4;
    std::erase_if(candidates_, [&](const Candidate& candidate) {
        const Duration absence = exposure - candidate.track.seen;
        return absence > (candidate.track.id == 0 ? scaled(interval_, 2.5)
                                                  : std::max({shortest_memory, hold_ + fade_time, 4 * interval_}));
    });
    for (Candidate& candidate : candidates_) candidate.target.advance(to_seconds(elapsed));

    const std::vector<int> matches = match(detections);
    std::vector<bool> taken(detections.size());
    for (std::size_t row = 0; row < matches.size(); ++row) {
        Candidate& candidate = candidates_[row];
        candidate.track.detection = matches[row];
        if (matches[row] < 0) continue;
        taken[matches[row]] = true;
        candidate.target.correct(detections[matches[row]].box);
        accept(candidate, detections[matches[row]], exposure, now);
    }
    for (int index = 0; index < std::ssize(detections) && candidates_.size() < max_candidates; ++index) {
        const Detection& detection = detections[index];
        const auto doubles = [&](const Candidate& other) {
            return other.track.detection >= 0 && other.track.class_id == detection.class_id &&
                   iou(other.track.measured, detection.box) > double_overlap;
        };
        if (taken[index] || detection.score <= 0 || std::ranges::any_of(candidates_, doubles)) continue;
        const Motion motion =
            detection.class_id < std::ssize(motion_) ? motion_[detection.class_id] : Motion::automatic;
        accept(candidates_.emplace_back(
                   Candidate{{detection.box, motion}, {.class_id = detection.class_id, .detection = index}}),
               detection, exposure, now);
    }

    set_->count = 0;
    for (Candidate& candidate : candidates_) {
        if (const int index = candidate.track.detection; keypoints != nullptr && index >= 0) {
            const std::span seen(keypoints->keypoints[index], keypoints->keypoint_count);
            candidate.smooth_pose(seen, elapsed);
            candidate.follow_corners(seen, outlines.empty() ? std::nullopt : outlines[index]);
        }
        if (candidate.track.id != 0 && now < candidate.track.fade_out + fade_time && set_->count < max_tracks)
            set_->items[set_->count++] = candidate.track;
    }
    ++set_->sequence;
    set_->exposure = exposure;
    set_->framing = frame.framing;
    return *set_;
}

}  // namespace followspot
