#include "io/stage_map.h"

#include <algorithm>
#include <numbers>

#include "core/error.h"
#include "world/prop_path.h"

namespace followspot {
namespace {

/// A track that is not seen stops, but a look-ahead is the user's to choose.
constexpr Duration longest_coast = 250ms;

Vec3 turned(Vec3 point, double degrees) {
    const double angle = degrees * std::numbers::pi / 180, cosine = std::cos(angle), sine = std::sin(angle);
    return {point.x * cosine - point.y * sine, point.x * sine + point.y * cosine, point.z};
}

/// `Path::at` slows to a halt in its second half. A moving light needs to look further, so this goes straight on.
Vec2 along(const Path& path, Duration ahead) {
    constexpr double unhindered_steps = 6;
    const double steps = ratio(ahead, Path::step);
    if (steps <= unhindered_steps) return path.at(ahead);
    const std::size_t from = std::min(static_cast<std::size_t>(steps), path.points.size() - 2);
    return path.points[from] + (path.points[from + 1] - path.points[from]) * (steps - static_cast<double>(from));
}

Vec3 rotation_of(const std::array<Vec3, 4>& corners) {
    const auto& [top_left, top_right, bottom_right, bottom_left] = corners;
    const Vec3 across = top_right - top_left + bottom_right - bottom_left;
    const Vec3 face = across.cross(top_left - bottom_left + top_right - bottom_right);
    if (!(face.length() > 1e-12)) return {};
    const Vec3 x = across.unit(), z = face.unit(), y = z.cross(x);
    // Each row is the quaternion times one of its own parts. The largest part gives the best-conditioned row.
    const std::array<std::array<double, 4>, 4> rows{{{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                                                     {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                                                     {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                                                     {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}}};
    std::size_t best = 0;
    for (std::size_t row = 1; row < rows.size(); ++row) best = rows[row][row] > rows[best][best] ? row : best;
    const auto& [w, i, j, k] = rows[best];
    const Vec3 axis = Vec3{i, j, k} * (w < 0 ? -1 : 1);
    return axis.length() > 1e-9 ? axis.unit() * (2 * std::atan2(axis.length(), std::abs(w))) : Vec3();
}

}  // namespace

bool has_metres(const Venue& venue, std::size_t camera) {
    return venue.cameras[camera].calibrated && venue.cameras[camera].known == Calibration::Known::space;
}

Vec3 in_venue(const StageSettings& stage, Vec3 point) {
    return turned(point, stage.turn_deg) + Vec3{stage.origin_x_m, stage.origin_y_m, 0};
}

StagePlace stage_place(const StageSettings& stage, const WorldState& world, const Track& track, TimePoint now,
                       Duration ahead, double depth_speed) {
    const auto on_stage = [&](Vec2 pixel, Duration lead, double depth_m = 0) {
        Sightline sightline = world.sightline(track);
        sightline.surface.offset_m += depth_m + depth_speed * to_seconds(lead);
        if (track.prop_path && track.prop_path->surfaces) sightline.surface = track.prop_path->surfaces->at(lead);
        const Vec2 plan = sightline.framing.to_whole(pixel) - Vec2{0.5, 0.5};
        const Vec3 point = has_metres(*world.venue, track.camera)
                               ? sightline.to_venue(pixel)
                               : Vec3{plan.x * stage.picture_width_m, -plan.y * stage.picture_depth_m, 0};
        return turned(point - Vec3{stage.origin_x_m, stage.origin_y_m, 0}, -stage.turn_deg);
    };
    const auto centre_at = [&](Duration lead) { return on_stage(along(track.path, lead), lead); };
    const Duration age = std::clamp(now - track.seen - track.row_delay, Duration::zero(), longest_coast);
    const Duration lead = world.prediction.on ? age + ahead : Duration::zero();
    const Duration before = std::max(lead - Path::step / 2, Duration::zero());
    StagePlace result{centre_at(lead),
                      (centre_at(before + Path::step) - centre_at(before)) * (1 / to_seconds(Path::step))};

    const TimePoint then = track.seen + track.row_delay + lead;
    if (track.corners.known) {
        std::array<Vec3, 4> corners;
        std::ranges::transform(place(track, then).corners, corners.begin(),
                               [&](Vec2 corner) { return on_stage(corner, lead); });
        result.rotation = rotation_of(corners);
    }
    // Limbs cannot be foreseen as far as the body, so they go along with it.
    const Vec2 carried = along(track.path, lead) - track.path.at(lead);
    for (const Joint& joint : track.pose) {
        const JointPlacement placed = place(track, joint, then, {world.prediction.on});
        result.joints.push_back({on_stage(placed.place + carried, lead, joint.depth_m), placed.confidence});
    }
    return result;
}

SlotTable::SlotTable(const Settings& settings) : stage_(settings.stage), props_(items_of(settings.props)) {
    update(world_, {});
}

void SlotTable::update(SharedWorld world, TimePoint now) {
    world_ = std::move(world);
    std::vector<std::string> names = items_of(stage_.slot_names);
    if (names.empty()) {
        for (const Performer& performer : *world_->cast) names.push_back(performer.name);
        names.insert(names.end(), props_.begin(), props_.end());
    }
    if (names != names_) {
        holders_.clear();
        names_ = std::move(names);
        keys_.resize(names_.size());
        std::ranges::transform(names_, keys_.begin(), performer_key);
    }
    std::erase_if(holders_, [&](const auto& entry) { return now >= entry.second.free_at; });
    std::map<std::uint32_t, int> held;
    for (const auto& [slot, holder] : holders_) held[holder.id] = slot;
    for (const Track& track : world_->tracks) {
        if (now >= track.fade_out) continue;
        const int slot = slot_for(track, held, now);
        const auto old = held.find(track.id);
        if (old != held.end() && old->second != slot && holders_[old->second].id == track.id)
            holders_.erase(old->second);
        if (slot > 0) holders_[slot] = {track.id, track.fade_out + grace};
    }
    follow_depths();
}

/// Zero for none.
int SlotTable::slot_for(const Track& track, const std::map<std::uint32_t, int>& held, TimePoint now) const {
    const auto kept_for = [&](std::string_view name) {
        const auto found = std::ranges::find(keys_, performer_key(name));
        return found == keys_.end() ? 0 : static_cast<int>(found - keys_.begin()) + 1;
    };
    const int kept = static_cast<int>(names_.size()), old = held.contains(track.id) ? held.at(track.id) : 0;
    if (const Performer* performer = world_->performer(track); performer != nullptr && kept_for(performer->name) > 0)
        return kept_for(performer->name);
    // A light that waits for a moment is better than one that follows the wrong performer.
    if (track.doubted_performer >= 0 && old <= kept) return 0;
    if (const int slot = kept_for(world_->class_name(track)); slot > 0) {
        const auto holder = holders_.find(slot);
        if (holder == holders_.end() || holder->second.id == track.id) return slot;
        const auto other = std::ranges::find(world_->tracks, holder->second.id, &Track::id);
        if (old == 0 && (other == world_->tracks.end() || now >= other->fade_out)) return slot;
    }
    if (old > kept) return old;
    int slot = kept + 1;
    for (auto taken = holders_.find(slot); taken != holders_.end() && taken->first == slot; ++taken) ++slot;
    return slot;
}

void SlotTable::follow_depths() {
    constexpr double smoothing_s = 0.3, fastest = 5;
    std::map<std::uint32_t, Depth> depths;
    for (const Track& track : world_->tracks) {
        if (!track.surface) continue;
        Depth& depth = depths[track.id] = {*track.surface, track.seen};
        const auto old = depths_.find(track.id);
        if (old == depths_.end() || old->second.surface.normal.dot(depth.surface.normal) < 0.999) continue;
        depth.speed = old->second.speed;
        const double seconds = to_seconds(depth.seen - old->second.seen);
        if (seconds <= 0) continue;
        const double speed = (depth.surface.offset_m - old->second.surface.offset_m) / seconds;
        depth.speed += (std::clamp(speed, -fastest, fastest) - depth.speed) * (1 - std::exp(-seconds / smoothing_s));
    }
    depths_ = std::move(depths);
}

std::vector<SlotState> SlotTable::states(TimePoint now, Duration ahead) const {
    std::vector<SlotState> states(names_.size());
    for (std::size_t index = 0; index < states.size(); ++index)
        states[index] = {static_cast<int>(index) + 1, names_[index]};
    for (const auto& [slot, holder] : holders_) {
        const auto track = std::ranges::find(world_->tracks, holder.id, &Track::id);
        if (track == world_->tracks.end() || now >= track->fade_out) continue;
        if (slot > std::ssize(names_)) {
            const Performer* performer = world_->performer(*track);
            const std::string_view kind = world_->class_name(*track);
            states.push_back({slot, performer != nullptr ? performer->name
                                    : track->tag >= 0    ? text("tag ", track->tag)
                                                         : text(kind.empty() ? "object" : kind, ' ', slot)});
        }
        SlotState& state = slot > std::ssize(names_) ? states.back() : states[slot - 1];
        const auto depth = depths_.find(track->id);
        state.id = track->id;
        state.place =
            stage_place(stage_, *world_, *track, now, ahead, depth != depths_.end() ? depth->second.speed : 0);
    }
    return states;
}

}  // namespace followspot
