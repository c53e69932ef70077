#include "io/beacons.h"

#include <algorithm>

#include "core/error.h"
#include "io/stage_map.h"

namespace followspot {
namespace {

/// A beacon has no size of its own.
constexpr double side_m = 0.5, plan_side_share = 0.1;
/// Each change of the classes has the looks prepared again.
constexpr Duration rename_interval = 250ms;

}  // namespace

Beacons::Beacons(const Settings& settings)
    : stage_(settings.stage), lit_at_height_(settings.depth == "height"), height_m_(settings.height_m) {}

Beacons::Beacon* Beacons::find_or_add(std::uint16_t id, TimePoint now) {
    if (const auto known = std::ranges::find(beacons_, id, &Beacon::id); known != beacons_.end()) return &*known;
    if (beacons_.size() < most) return &beacons_.emplace_back(Beacon{id});
    Beacon& oldest = *std::ranges::min_element(beacons_, {}, &Beacon::heard);
    return now - oldest.heard > 5 * patience ? &(oldest = {id}) : nullptr;
}

bool Beacons::receive(const PsnPacket& packet, TimePoint now) {
    constexpr std::uint64_t longest_overtaking_us = 100'000;
    bool placed = false, full = false;
    for (const PsnTracker& tracker : packet.trackers) {
        Beacon* beacon = find_or_add(tracker.id, now);
        full |= beacon == nullptr;
        if (beacon == nullptr) continue;
        beacon->heard = now;
        if (packet.is_info) beacon->name = tracker.name;
        const std::uint64_t sent_us = packet.header.time_us;
        const bool is_late = sent_us < beacon->sent_us && beacon->sent_us - sent_us < longest_overtaking_us;
        if (!tracker.position || is_late) continue;
        beacon->position = tracker.validity.value_or(1) > 0 ? std::optional(from_psn(*tracker.position)) : std::nullopt;
        beacon->sent_us = sent_us;
        beacon->placed = now;
        placed = true;
    }
    if (full) fail("past the limit of ", most, " trackers");
    return placed;
}

std::optional<Box> Beacons::box_of(Vec3 position, const Frame& frame, const Venue& venue, std::size_t camera) const {
    Vec3 point = in_venue(stage_, position);
    if (!has_metres(venue, camera)) {
        const Affine from_whole = frame.framing.to_whole.inverse();
        const double side = from_whole.per_y.length() * plan_side_share;
        return box_around(from_whole({0.5 + point.x / stage_.picture_width_m, 0.5 - point.y / stage_.picture_depth_m}),
                          {side, side});
    }
    // Tracks are lit on a surface. The point of it that is in line with the projector puts the beam on the beacon,
    // however high that is.
    double side = side_m;
    const Vec3 source = venue.projectors.front().position;
    const double surface_m = height_m_ >= 0 ? height_m_ : venue.surfaces.front().offset_m;
    if (const double stretch = (surface_m - source.z) / (point.z - source.z); lit_at_height_ && stretch > 0) {
        point = source + (point - source) * stretch;
        side *= stretch;
    }
    const PinholeModel& lens = venue.cameras[camera].lens;
    if (!((point - lens.position).dot(lens.forward) > 0)) return std::nullopt;
    const auto in_frame = [&, from_sensor = frame.framing.to_sensor.inverse()](Vec3 place) {
        const Vec2 pixel = lens.project(place);
        return from_sensor({pixel.x / lens.size.width, pixel.y / lens.size.height});
    };
    const double side_px = (in_frame(point + lens.right.unit() * (side / 2)) - in_frame(point)).length() * 2;
    return box_around(in_frame(point), {side_px, side_px});
}

Observation Beacons::observe(Frame frame, const Venue& venue, std::size_t camera, TimePoint now) {
    if (now >= rename_at_) {
        std::vector<std::string> names;
        for (const Beacon& beacon : beacons_) {
            const bool has_own = !beacon.name.empty() && std::ranges::count(names, beacon.name) == 0;
            names.push_back(has_own ? beacon.name : text("beacon ", beacon.id));
        }
        if (names != *class_names_) {
            class_names_ = make_class_names(std::move(names));
            rename_at_ = now + rename_interval;
        }
    }
    const Box picture{0, 0, static_cast<float>(frame.size.width), static_cast<float>(frame.size.height)};
    Observation observation{std::move(frame), class_names_};
    for (int index = 0; index < std::ssize(*class_names_); ++index) {
        const Beacon& beacon = beacons_[index];
        if (!beacon.position || now - beacon.placed > patience) continue;
        const std::optional<Box> box = box_of(*beacon.position, observation.frame, venue, camera);
        if (box && iou(*box, picture) > 0) observation.detections.push_back({*box, 1, index});
    }
    return observation;
}

}  // namespace followspot
