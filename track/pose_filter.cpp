#include "track/pose_filter.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace followspot {
namespace {

/// Below it a pose model's keypoint is a guess.
constexpr float least_confidence = 0.3F;
constexpr double confidence_memory_s = 0.15;
/// After a longer gap the past says nothing of the motion.
constexpr Duration longest_gap = 600ms;

/// In trunks, to each joint's parent. Zero for those that are too short to measure, or are counted already.
constexpr std::array<double, coco_keypoints> bone_lengths{0,   0,   0, 0, 0,    1,    1,    0.6, 0.6,
                                                          0.5, 0.5, 0, 0, 0.85, 0.85, 0.85, 0.85};
constexpr double trunk_memory_s = 1, trunks_per_diagonal = 0.28, least_trunk_px = 1;

// How far from where it was expected a joint can really be.
constexpr double gate_trunks = 0.1, gate_trunks_per_s = 4, gate_per_step = 0.5, gate_per_roughness = 1;
/// A joint's first jump or swap is waited out for this long. Once it has jumped, the next are followed at once: a
/// detector that is torn between two places mostly stays for several frames at each.
constexpr double patience_s = 0.025;
constexpr double jump_memory_s = 0.3, calm_jumps = 0.1;
/// A joint that has made this many of late keeps half of its confidence.
constexpr double doubtful_jumps = 3;
/// Twins are swapped if that leaves less than this share of their surprise.
constexpr double swap_share = 0.5;
/// How long a joint that is carried keeps its own motion against its carrier.
constexpr double coasting_s = 0.06;

/// Parents before their children.
constexpr std::array<std::size_t, coco_keypoints> trunk_first{5, 6, 11, 12, 0, 1, 2, 3, 4, 7, 8, 9, 10, 13, 14, 15, 16};
constexpr std::size_t trunk_joints = 4;

Vec2 place_of(const Keypoint& keypoint) {
    return {keypoint.x, keypoint.y};
}

bool is_visible(const Keypoint& keypoint) {
    return keypoint.confidence >= least_confidence;
}

}  // namespace

void PoseFilter::measure_trunk(std::span<const Keypoint> seen, Vec2 box_size, double gain) {
    double pixels = 0, trunks = 0;
    for (std::size_t i = 0; seen.size() == coco_keypoints && i < seen.size(); ++i) {
        const Keypoint& parent = seen[coco_parents[i]];
        if (bone_lengths[i] == 0 || !is_visible(seen[i]) || !is_visible(parent)) continue;
        pixels += (place_of(seen[i]) - place_of(parent)).length();
        trunks += bone_lengths[i];
    }
    // One short bone may be pointing at the camera.
    const double measured_px = trunks >= 1 ? pixels / trunks : trunks_per_diagonal * box_size.length();
    trunk_px_ = std::max(least_trunk_px, trunk_px_ + (measured_px - trunk_px_) * gain);
}

void PoseFilter::restart(std::span<const Keypoint> seen, Vec2 box_size) {
    joints_.clear();
    sightings_.clear();
    for (const Keypoint& keypoint : seen) {
        const bool visible = is_visible(keypoint);
        joints_.push_back({place_of(keypoint)});
        sightings_.push_back({.place = place_of(keypoint),
                              .visible = visible,
                              .doubted_s = visible ? 0 : patience_s,
                              .confidence = keypoint.confidence});
    }
    timing_ = {};
    measure_trunk(seen, box_size, 1);
}

double PoseFilter::gate_px(std::size_t joint) const {
    const JointMotion& motion = joints_[joint];
    return trunk_px_ * (gate_trunks + gate_trunks_per_s * timing_.elapsed_s) +
           gate_per_step * motion.velocity().length() * timing_.elapsed_s + gate_per_roughness * motion.roughness_px;
}

double PoseFilter::surprise_px(std::size_t joint, const Keypoint& seen) const {
    return (place_of(seen) - joints_[joint].place - joints_[joint].velocity() * timing_.elapsed_s).length();
}

/// Changes the keypoints back while a swap is young, and the joints' pasts once it has lasted.
void PoseFilter::undo_swaps(std::span<Keypoint> seen) {
    for (std::size_t left = 1; left < seen.size(); left += 2) {
        const std::size_t right = coco_twin(left);
        const double as_named = surprise_px(left, seen[left]) + surprise_px(right, seen[right]);
        const double crossed = surprise_px(left, seen[right]) + surprise_px(right, seen[left]);
        const bool swapped = is_visible(seen[left]) && is_visible(seen[right]) && crossed < swap_share * as_named &&
                             as_named > (gate_px(left) + gate_px(right)) / 2;
        double swapped_s = swapped ? sightings_[left].swapped_s + timing_.elapsed_s : 0;
        if (swapped_s > patience_s || (swapped && sightings_[left].jumps + sightings_[right].jumps > calm_jumps)) {
            std::swap(joints_[left], joints_[right]);
            std::swap(sightings_[left], sightings_[right]);
            ++sightings_[left].jumps;
            ++sightings_[right].jumps;
            swapped_s = 0;
        } else if (swapped) {
            std::swap(seen[left], seen[right]);
        }
        sightings_[left].swapped_s = sightings_[right].swapped_s = swapped_s;
    }
}

void PoseFilter::follow(std::span<const Keypoint> seen) {
    const double seconds = timing_.elapsed_s;
    const std::size_t count = seen.size();
    std::array<Vec2, max_keypoints> steps;
    std::bitset<max_keypoints> believed, measured;
    Vec2 step_sum, velocity_sum;
    for (std::size_t i = 0; i < count; ++i) {
        Sighting& sighting = sightings_[i];
        const bool visible = is_visible(seen[i]);
        const Vec2 place = place_of(seen[i]), detected_step = place - sighting.place;
        const double gate = gate_px(i);
        const bool near = visible && surprise_px(i, seen[i]) < gate;
        // A jump is one large step. A second like it is speed.
        const bool steady =
            visible && sighting.visible && (detected_step - sighting.velocity * seconds).length() < gate;
        const bool in_step =
            visible && sighting.visible && (detected_step - joints_[i].velocity() * seconds).length() < gate;
        believed[i] =
            near || steady || (visible && (sighting.doubted_s + seconds > patience_s || sighting.jumps > calm_jumps));
        measured[i] = steady || in_step || (near && sighting.doubted_s < patience_s);
        if (measured[i]) {
            steps[i] = steady || in_step ? detected_step : place - joints_[i].place;
            step_sum = step_sum + steps[i];
            velocity_sum = velocity_sum + joints_[i].velocity();
        }
        sighting.jumps *= std::exp(-seconds / jump_memory_s);
        if (believed[i] && sighting.visible && !near && !steady) ++sighting.jumps;
        sighting.velocity = visible && sighting.visible ? detected_step * (1 / seconds) : joints_[i].velocity();
        sighting.place = place;
        sighting.visible = visible;
        sighting.doubted_s = believed[i] ? 0 : sighting.doubted_s + seconds;
        const auto faded = static_cast<float>(sighting.confidence * std::exp(-seconds / confidence_memory_s));
        sighting.confidence = std::max(seen[i].confidence, faded);
    }

    // The others are carried: a limb's joint by its parent, and the rest by all that were measured.
    const double share = measured.any() ? 1.0 / static_cast<double>(measured.count()) : 0;
    for (std::size_t rank = 0; rank < count; ++rank) {
        const std::size_t i = count == coco_keypoints ? trunk_first[rank] : rank;
        if (!measured[i]) {
            const bool on_limb = count == coco_keypoints && rank >= trunk_joints;
            const Vec2 carrier_step = on_limb ? steps[coco_parents[i]] : step_sum * share;
            const Vec2 carrier_velocity = on_limb ? joints_[coco_parents[i]].velocity() : velocity_sum * share;
            const double kept = std::exp(-std::max(seconds, sightings_[i].doubted_s) / coasting_s);
            steps[i] = carrier_step + (joints_[i].velocity() - carrier_velocity) * (seconds * kept);
        }
        joints_[i].place = believed[i] ? place_of(seen[i]) : joints_[i].place + steps[i];
    }
    remember_steps(joints_, steps, timing_);
}

void PoseFilter::correct(std::span<const Keypoint> seen, TimePoint exposure, Vec2 box_size) {
    if (seen.empty() || (!joints_.empty() && exposure <= exposure_)) return;
    std::array<Keypoint, max_keypoints> buffer{};
    const std::span keypoints = std::span(buffer).first(std::min(seen.size(), buffer.size()));
    for (std::size_t i = 0; i < keypoints.size(); ++i) {
        if (std::isfinite(seen[i].x + seen[i].y + seen[i].confidence)) keypoints[i] = seen[i];
    }

    const Duration elapsed = exposure - std::exchange(exposure_, exposure);
    if (keypoints.size() != joints_.size() || elapsed > longest_gap) {
        restart(keypoints, box_size);
        return;
    }
    timing_.advance(to_seconds(elapsed));
    measure_trunk(keypoints, box_size,
                  std::expm1(-timing_.elapsed_s / trunk_memory_s) / std::expm1(-timing_.age_s / trunk_memory_s));
    if (keypoints.size() == coco_keypoints) undo_swaps(keypoints);
    follow(keypoints);
}

std::vector<Joint> PoseFilter::predict() const {
    std::vector<Joint> pose(joints_.size());
    predict_paths(joints_, timing_, trunk_px_, pose);
    for (std::size_t i = 0; i < pose.size(); ++i) {
        const double doubt = std::pow(sightings_[i].jumps / doubtful_jumps, 4);
        pose[i].confidence = static_cast<float>(sightings_[i].confidence / (1 + doubt));
    }
    return pose;
}

}  // namespace followspot
