#include "track/track_joiner.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "track/assignment.h"
#include "track/triangulation.h"
#include "world/prop_path.h"

namespace followspot {
namespace {

/// Cameras are not in step, so at this interval their tracks are moved to one moment and fused there.
constexpr Duration fusion_interval = 40ms;
/// A person whom `Fusion` has not taken up by then, such as one who lies on the floor, is matched as an object is.
constexpr Duration fusion_patience = 200ms;
constexpr Duration fresh = 100ms, longest_silence = 500ms, longest_gap = 1s, memory = 5s;

Ray ray_through(const Sightline& sightline, Vec2 pixel, double weight = 1) {
    const PinholeModel& lens = sightline.venue.cameras[sightline.camera].lens;
    return {lens.position, lens.ray(sightline.to_lens(pixel)), weight};
}

/// People are lit in an upright plane, unless the camera looks down on them.
Surface surface_through(Vec3 point, Vec3 camera, bool is_person) {
    constexpr double steep = -0.87;
    Vec3 normal = (point - camera).unit();
    if (is_person) normal = normal.z < steep ? Vec3{0, 0, 1} : Vec3{normal.x, normal.y, 0}.unit();
    return {normal, normal.dot(point)};
}

void triangulate_joints(Track& lead, std::span<const Track* const> views, const WorldState& world) {
    constexpr double least_confidence = 0.3, most_miss_m = 0.15;
    for (std::size_t index = 0; index < lead.pose.size(); ++index) {
        std::vector<Ray> rays;
        for (const Track* view : views) {
            if (view->pose.size() != lead.pose.size()) continue;
            const JointPlacement joint = place(*view, view->pose[index], lead.pose_sighting.seen);
            if (joint.confidence >= least_confidence)
                rays.push_back(ray_through(world.sightline(*view), joint.place, joint.confidence));
        }
        const std::optional<Vec3> point = triangulate(rays);
        // One camera may have swapped left and right.
        if (point && std::ranges::all_of(rays, [&](const Ray& ray) { return ray.distance_to(*point) < most_miss_m; }))
            lead.pose[index].depth_m = lead.surface->normal.dot(*point) - lead.surface->offset_m;
    }
}

}  // namespace

/// One camera's track, at the time of the newest exposure of any.
struct TrackJoiner::Sight {
    Track* track;
    Member* member;
    Box box;  ///< As it was measured, in the lens's pixels.
    Ray ray;
    double angle;    ///< Across its longer side, in radians.
    double quality;  ///< More for more pixels, and less if it is cut off or old.
    bool is_cut, is_live, is_placed, is_person;

    /// How far from a point of the object the ray may pass.
    double tolerance_m(Vec3 point) const {
        return 0.05 + (is_cut ? 0.6 : 0.25) * angle * (point - ray.origin).length();
    }

    /// In tolerances.
    double misfit(const Sight& other) const {
        const Vec3 point = triangulate(std::array{ray, other.ray}).value_or(other.track->position);
        constexpr double lowest_m = -0.5;
        if (point.z < lowest_m) return INFINITY;
        return (ray.distance_to(point) + other.ray.distance_to(point)) /
               std::max(tolerance_m(point), other.tolerance_m(point));
    }
};

TrackJoiner::Sight TrackJoiner::sight_of(Track& track, const WorldState& world) {
    constexpr double edge = 0.005, cut_share = 0.2;
    Member& member = members_.try_emplace(track.id, Member{.appeared = time_}).first->second;
    member.present = time_;
    if (const auto old = identities_.find(member.identity);
        old == identities_.end() || old->second.class_id != track.class_id)
        member.identity = 0;
    const Sightline sightline = world.sightline(track);
    const VenueCamera& camera = world.venue->cameras[track.camera];
    const Vec2 centre = place(track, time_).box.centre(), moved = centre - track.path.points.front();
    const Box& seen = track.measured;
    const Vec2 first = sightline.to_lens({seen.x0, seen.y0}), last = sightline.to_lens({seen.x1, seen.y1});
    const Vec2 size{std::abs(last.x - first.x), std::abs(last.y - first.y)};
    const auto is_inside = [&](Vec2 pixel) {
        return Box{edge, edge, 1 - edge, 1 - edge}.contains(sightline.framing.to_sensor(pixel));
    };
    const bool is_cut = !is_inside({seen.x0, seen.y0}) || !is_inside({seen.x1, seen.y1});
    const double pixels = std::max({size.x, size.y, 1.0}), staleness = std::max(1.0, ratio(time_ - track.seen, fresh));
    const double quality = pixels * (is_cut ? cut_share : 1) / std::pow(staleness, 3);
    return {&track,
            &member,
            box_around(sightline.to_lens(seen.centre() + moved), size),
            ray_through(sightline, centre, quality * quality),
            pixels / camera.lens.focal.x,
            quality,
            is_cut,
            !track.missed && time_ < track.fade_out,
            camera.calibrated && camera.known == Calibration::Known::space,
            !track.is_prop && lower_case(world.class_name(track)) == "person"};
}

std::uint32_t TrackJoiner::new_identity(const Track& track) {
    identities_[++last_id_] = {.class_id = track.class_id,
                               .tag = track.tag,
                               .is_prop = track.is_prop,
                               .seen = time_,
                               .position = track.position};
    return last_id_;
}

std::map<std::uint32_t, TrackJoiner::Sights> TrackJoiner::by_identity(std::span<Sight> sights) {
    std::map<std::uint32_t, Sights> owned;
    for (Sight& sight : sights) {
        if (sight.member->identity != 0) owned[sight.member->identity].push_back(&sight);
    }
    return owned;
}

void TrackJoiner::forget_old() {
    std::erase_if(members_, [&](const auto& entry) { return time_ - entry.second.present > memory; });
    // A prop comes back as itself.
    std::erase_if(identities_, [&](const auto& entry) {
        const Identity& identity = entry.second;
        return !identity.is_prop && time_ > std::max(identity.seen + memory, identity.fade_out + fade_time);
    });
}

void TrackJoiner::follow_lenses(const Venue& venue) {
    const auto is_same = [](const VenueCamera& camera, const PinholeModel& lens) {
        return camera.lens.size == lens.size && camera.lens.focal == lens.focal &&
               (camera.lens.position - lens.position).length() + (camera.lens.forward - lens.forward).length() == 0;
    };
    if (std::ranges::equal(venue.cameras, lenses_, is_same)) return;
    lenses_.resize(venue.cameras.size());
    std::ranges::transform(venue.cameras, lenses_.begin(), &VenueCamera::lens);
    fusion_.emplace(lenses_);
    for (auto& [id, identity] : identities_) identity.person = {};
}

void TrackJoiner::fuse_people(std::span<Sight> sights, const WorldState& world, std::span<const Frame> frames) {
    fused_ = time_;
    std::vector<CameraBoxes> images;
    std::vector<Sights> sources;
    for (std::size_t camera = 0; camera < frames.size(); ++camera) {
        CameraBoxes image{camera};
        Sights own;
        for (Sight& sight : sights) {
            if (sight.track->camera != camera || !sight.is_person || !sight.is_live || !sight.is_placed) continue;
            image.boxes.push_back(sight.box);
            own.push_back(&sight);
        }
        const bool is_watching =
            world.venue->cameras[camera].calibrated && time_ - frames[camera].exposure < longest_silence;
        if (own.empty() && !is_watching) continue;
        images.push_back(std::move(image));
        sources.push_back(std::move(own));
    }
    fusion_->update(images, time_);
    const std::vector<FusedPerson> people = fusion_->people();
    const auto is_taken = [&](const Identity& identity) {
        const auto holder = std::ranges::find(people, identity.person.id, &FusedPerson::id);
        return holder != people.end() && !holder->boxes.empty();
    };
    for (const FusedPerson& person : people) {
        if (person.boxes.empty()) continue;
        auto own = std::ranges::find(identities_, person.id, [](const auto& entry) { return entry.second.person.id; });
        // Whom `Fusion` lost in a leap, a camera's own tracker may have kept.
        for (const auto& [image, box] : person.boxes) {
            const auto earlier = identities_.find(sources[image][box]->member->identity);
            if (own == identities_.end() && earlier != identities_.end() && !is_taken(earlier->second)) own = earlier;
        }
        const auto [first_image, first_box] = person.boxes.front();
        const std::uint32_t id =
            own != identities_.end() ? own->first : new_identity(*sources[first_image][first_box]->track);
        identities_[id].person = person;
        identities_[id].fused = time_;
        for (const auto& [image, box] : person.boxes) {
            sources[image][box]->member->identity = id;
            sources[image][box]->member->matched = time_;
        }
    }
}

/// Of two that cannot be the same thing, the one that was matched last stays.
void TrackJoiner::release_misfits(const Sights& own) const {
    constexpr double most_misfit = 2;
    for (Sight* sight : own) {
        const auto outranks = [&](const Sight* other) {
            const auto rank = [](const Sight* one) {
                return std::tuple(one->member->matched, one->quality, one->track->id);
            };
            return other->is_live && other->member->identity != 0 && rank(other) > rank(sight) &&
                   (other->track->camera == sight->track->camera ||
                    (!sight->track->is_prop && sight->misfit(*other) > most_misfit));
        };
        if (sight->is_live && sight->member->matched != time_ && std::ranges::any_of(own, outranks))
            *sight->member = {.appeared = time_, .present = time_};
    }
}

/// Positive if the sight may be of that identity, whose other sights are `own`.
double TrackJoiner::gain_of(const Sight& sight, const Identity& identity, const Sights& own) const {
    constexpr double speed_m_per_s = 2;
    const Track& track = *sight.track;
    if (identity.class_id != track.class_id || identity.is_prop != track.is_prop || identity.tag != track.tag) return 0;
    std::optional<double> misfit;
    for (const Sight* other : own) {
        if (!other->is_live) continue;
        if (other->track->camera == track.camera || !other->is_placed) return 0;
        misfit = std::max(misfit.value_or(0), sight.misfit(*other));
    }
    // A meeting of rays is better evidence than a last known place.
    const double worth = misfit ? 1 : 0.5;
    const Duration gap = time_ - identity.seen;
    if (!misfit) {
        misfit = sight.ray.distance_to(identity.position) /
                 (sight.tolerance_m(identity.position) + speed_m_per_s * to_seconds(std::min(gap, longest_gap)));
    }
    if (track.is_prop) return worth / (1 + std::min(*misfit, 100.0));
    return worth == 1 || gap < longest_gap ? worth * (1 - *misfit) : 0;
}

void TrackJoiner::adopt(std::span<Sight> sights, std::size_t camera) {
    Sights strays;
    for (Sight& sight : sights) {
        const bool may_be_fused =
            sight.is_person && sight.is_placed && time_ - sight.member->appeared < fusion_patience;
        if (sight.track->camera == camera && sight.member->identity == 0 && sight.is_live && !may_be_fused)
            strays.push_back(&sight);
    }
    if (strays.empty()) return;
    std::map<std::uint32_t, Sights> owned = by_identity(sights);
    std::vector<std::uint32_t> ids;
    std::vector<Pairing> offers;
    for (const auto& [id, identity] : identities_) {
        for (int row = 0; row < std::ssize(strays); ++row) {
            const double gain = strays[row]->is_placed ? gain_of(*strays[row], identity, owned[id]) : 0;
            if (gain > 0) offers.push_back({row, static_cast<int>(ids.size()), gain});
        }
        ids.push_back(id);
    }
    const std::vector<int> columns = best_assignment(offers, std::ssize(strays), std::ssize(ids));
    for (std::size_t row = 0; row < strays.size(); ++row)
        strays[row]->member->identity = columns[row] >= 0 ? ids[columns[row]] : new_identity(*strays[row]->track);
}

Track TrackJoiner::joined(Identity& identity, const Sights& own, const WorldState& world) const {
    // Each camera sees another outline, so the light should not change between them for a small gain.
    constexpr double loyalty = 1.5;
    const Sight& lead = *std::ranges::max(own, {}, [&](const Sight* sight) {
        return sight->quality * (sight->track->id == identity.lead ? loyalty : 1);
    });
    Track track = *lead.track;
    std::vector<Ray> rays;
    std::vector<const Track*> views;
    for (const Sight* sight : own) {
        // One missed frame should not take the depth away.
        if (sight != &lead && !sight->is_live && time_ - sight->track->seen > fresh) continue;
        const Vec2 centre = place(*sight->track, track.seen + track.row_delay).box.centre();
        rays.push_back(ray_through(world.sightline(*sight->track), centre, sight->ray.weight));
        views.push_back(sight->track);
    }
    std::optional<Vec3> centre = triangulate(rays);
    if (const FusedPerson& person = identity.person; person.id != 0 && track.seen - identity.fused < fusion_patience) {
        const Vec2 place = person.place + person.velocity * to_seconds(track.seen - identity.fused);
        centre = {place.x, place.y, person.height_m / 2};
    }
    // A prop's own pose is better than any guess.
    if (centre && !(track.prop_path && track.prop_path->surfaces)) {
        track.surface = surface_through(*centre, lead.ray.origin, lead.is_person);
        track.position = world.sightline(track).to_venue(track.path.points.front());
        triangulate_joints(track, views, world);
    }
    // The light of a camera's new track is only coming up.
    if (identity.lead != 0 && time_ < identity.fade_out) track.fade_in = std::min(track.fade_in, identity.fade_in);
    identity.lead = track.id;
    identity.fade_in = track.fade_in;
    identity.fade_out = track.fade_out;
    identity.seen = std::max(identity.seen, track.seen);
    identity.position = track.position;
    return track;
}

void TrackJoiner::apply(WorldState& world, std::span<const Frame> frames) {
    time_ = world.exposure;
    forget_old();
    follow_lenses(*world.venue);
    std::vector<Track> seen = std::exchange(world.tracks, {});
    std::vector<Sight> sights;
    sights.reserve(seen.size());
    for (Track& track : seen) sights.push_back(sight_of(track, world));
    if (time_ - fused_ >= fusion_interval) fuse_people(sights, world, frames);
    for (const auto& [id, own] : by_identity(sights)) release_misfits(own);
    for (std::size_t camera = 0; camera < frames.size(); ++camera) adopt(sights, camera);
    for (const auto& [id, own] : by_identity(sights)) {
        if (world.tracks.size() == max_tracks) break;
        world.tracks.emplace_back(joined(identities_.at(id), own, world)).id = id;
    }
}

}  // namespace followspot
