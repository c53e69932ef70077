#include "engine/tracking.h"

#include <algorithm>

#include "detect/card_corners.h"
#include "world/blend.h"

namespace followspot {
namespace {

/// A rolling shutter shears a moving prop, which would pass for a tilt. This moves each corner to where it was when
/// the prop's middle row was exposed.
void remove_shear(Observation& observation, const WorldState& world, Duration readout) {
    const Frame& frame = observation.frame;
    for (std::size_t index = 0; readout != Duration::zero() && index < observation.props.size(); ++index) {
        PropSighting& sighting = observation.props[index];
        const Detection& detection = observation.detections[index];
        const auto own = std::ranges::find_if(world.tracks, [&](const Track& track) {
            return track.prop_path && track.camera == observation.camera && track.class_id == detection.class_id &&
                   track.tag == sighting.tag;
        });
        if (!sighting.corners || own == world.tracks.end()) continue;
        const TimePoint time = frame.exposure + own->row_delay;
        const Quad expected = place(*own, time).corners;
        const double middle_row = frame.framing.to_sensor(detection.box.centre()).y;
        for (std::size_t i = 0; i < expected.size(); ++i) {
            Vec2& corner = (*sighting.corners)[i];
            const Duration later = scaled(readout, frame.framing.to_sensor(corner).y - middle_row);
            corner = corner - (place(*own, time + later).corners[i] - expected[i]);
        }
    }
}

}  // namespace

Tracking::Tracking(std::shared_ptr<ProjectionHistory> projections) : projections_(std::move(projections)) {
    configure({});
}

void Tracking::configure(TrackingOptions options) {
    options_ = std::move(options);
    const std::vector<VenueCamera>& cameras = options_.venue->cameras;
    frames_.resize(cameras.size());
    exposures_.resize(cameras.size());
    depths_.resize(cameras.size());
    for (std::size_t i = 0; i < cameras.size(); ++i) depths_[i].configure(cameras[i], options_.depth);
    ghost_filters_.resize(cameras.size() * max_observers);
    appearance_readers_.resize(ghost_filters_.size());
    tracker_.set_hold(options_.hold);
    tracker_.set_cameras(cameras);
    std::vector<ClassNames> names = classes_.by_observer();
    names.resize(ghost_filters_.size());
    for (std::size_t observer = 0; observer < names.size(); ++observer) {
        if (observer < options_.class_names.size() && (!names[observer] || names[observer]->empty()))
            names[observer] = options_.class_names[observer];
        if (!names[observer] || (!is_in_use(observer) && !names[observer]->empty()))
            names[observer] = make_class_names();
    }
    if (names != classes_.by_observer()) use_classes(std::move(names));
    apply_class_options();
}

bool Tracking::is_in_use(std::size_t observer) const {
    const std::size_t camera = observer / max_observers;
    return camera < frames_.size() && observer % max_observers < options_.observers[camera];
}

void Tracking::use_classes(std::vector<ClassNames> by_observer) {
    ClassTable classes(std::move(by_observer));
    const std::vector<std::string>&before = *classes_.names(), &after = *classes.names();
    std::vector<int> numbers(before.size());
    for (int old = 0; old < std::ssize(before); ++old)
        numbers[old] = old < std::ssize(after) && after[old] == before[old] ? old : classes.find(before[old]);
    tracker_.renumber_classes(numbers);
    lock_.renumber_classes(numbers);
    classes_ = std::move(classes);
}

void Tracking::apply_class_options() {
    const auto mark = [&](const std::vector<std::string>& names, auto& by_class, auto value) {
        for (const std::string& name : names) {
            if (const int number = classes_.find(name); number >= 0) by_class[number] = value;
        }
    };
    followed_.assign(classes_.names()->size(), options_.followed.empty());
    mark(options_.followed, followed_, true);
    std::vector<Motion> motion(followed_.size(), Motion::automatic);
    mark(options_.steady, motion, Motion::steady);
    mark(options_.agile, motion, Motion::agile);
    tracker_.declare_motion(std::move(motion));
}

void Tracking::drop_unwanted(Observation& observation) {
    if (options_.drop_ghosts && observation.may_be_own_light && observation.props.empty() &&
        options_.venue->cameras[observation.camera].calibrated) {
        GhostFilter& filter = ghost_filters_[observation.observer];
        if (!filter) filter = make_ghost_filter(projections_);
        filter(observation, options_.venue);
    }
    const std::vector<int>& numbers = classes_.numbers(observation.observer);
    for (Detection& detection : observation.detections) {
        const Vec2 centre = observation.frame.framing.to_sensor(detection.box.centre());
        const auto covers = [&](const Polygon& area) { return contains(area, centre); };
        detection.class_id = numbers.at(detection.class_id);
        // Whoever teaches a prop or asks for tags wants them followed.
        const bool is_wanted = followed_[detection.class_id] || !observation.props.empty();
        if (!is_wanted || std::ranges::any_of(options_.ignored[observation.camera], covers)) detection.score = 0;
    }
    observation.class_names = classes_.names();
}

void Tracking::refine_corners(Observation& observation) const {
    if (observation.keypoint_count != std::tuple_size_v<Quad>) return;
    const TimePoint exposure = observation.frame.exposure;
    const bool knows_light = options_.drop_ghosts && options_.venue->cameras[observation.camera].calibrated;
    std::vector<std::pair<std::size_t, Frame>> shown;
    const Venue& venue = *world_->venue;
    for (std::size_t projector = 0; projector < venue.projectors.size(); ++projector) {
        if (venue.beams[projector].brightness > 0) shown.emplace_back(projector, projections_->at(exposure, projector));
    }
    const auto known_of = [&](const Detection& detection) -> KnownCard {
        const auto own = std::ranges::find_if(world_->tracks, [&](const Track& track) {
            return track.camera == observation.camera && track.corners.known && !track.is_prop &&
                   track.measured.contains(detection.box.centre());
        });
        if (own == world_->tracks.end()) return {};
        const auto own_light = [sightline = world_->sightline(*own), &shown](Vec2 pixel) {
            float light = 0;
            for (const auto& [projector, picture] : shown) {
                const std::uint8_t* beam = pixel_at(
                    picture, sightline.venue.beams[projector].in_output(sightline.to_output(pixel, projector)));
                light += beam != nullptr ? linear_light(*std::max_element(beam, beam + 3)) : 0;
            }
            return light;
        };
        return {place(*own, exposure + own->row_delay).corners, knows_light ? OwnLight(own_light) : nullptr};
    };
    observation.outlines.resize(observation.detections.size());
    for (std::size_t index = 0; index < observation.detections.size(); ++index) {
        Detection& detection = observation.detections[index];
        if (detection.score <= 0) continue;
        const std::optional<Quad> outline = outline_of(observation, index, known_of(detection));
        if (outline) detection.box = bounds_of(*outline);
        observation.outlines[index] = outline;
    }
}

ThrownLight Tracking::light_on(const Observation& observation) const {
    const std::size_t projector = main_projector(*options_.venue, observation.camera);
    const auto to_output = [this, &observation, projector](const Box& box) {
        Sightline sightline{*options_.venue, observation.camera, observation.frame.framing};
        float best = 0;
        for (const Track& track : world_->tracks) {
            const float overlap = track.camera == observation.camera ? iou(track.measured, box) : 0;
            if (overlap <= best || !track.surface) continue;
            best = overlap;
            sightline.surface = *track.surface;
        }
        return Affine::near(box.centre(), [&](Vec2 pixel) {
            return options_.venue->beams[projector].in_output(sightline.to_output(pixel, projector));
        });
    };
    return {projections_->at(observation.frame.exposure, projector), to_output};
}

bool Tracking::take(Observation observation, TimePoint now) {
    if (!is_in_use(observation.observer)) return false;
    Frame& newest = frames_[observation.camera];
    if (!same_view(newest, observation.frame)) {
        // A slow observer may still be reporting on the image as it was before.
        if (observation.frame.number < newest.number) return false;
        if (newest.pixels || frames_.size() == 1) lock_ = ObjectLock();
        newest = observation.frame;
    }
    if (observation.frame.exposure >= newest.exposure) newest = observation.frame;
    if (observation.class_names != classes_.by_observer()[observation.observer]) {
        std::vector<ClassNames> names = classes_.by_observer();
        names[observation.observer] = observation.class_names;
        use_classes(std::move(names));
        apply_class_options();
    }
    if (observation.observer == observer_number(observation.camera, 0))
        exposures_[observation.camera] = observation.frame.exposure;
    drop_unwanted(observation);
    refine_corners(observation);
    remove_shear(observation, *world_, options_.venue->cameras[observation.camera].readout);
    const ThrownLight light = light_on(observation);
    if (observation.props.empty())
        observation.appearances =
            appearance_readers_[observation.observer].read(observation.frame, observation.detections, light);
    std::vector<int> covered = classes_.numbers(observation.observer);
    std::ranges::sort(covered);
    tracker_.update(observation, now, std::move(covered));
    if (observation.has_masks) silhouettes_.update(tracker_.tracks(now), observation.camera, observation.frame, light);
    return true;
}

SharedWorld Tracking::world(TimePoint now) {
    WorldState world{std::ranges::max(exposures_), options_.venue,      {}, classes_.names(),
                     options_.prediction,          tracker_.tracks(now)};
    const std::vector<VenueCamera>& cameras = options_.venue->cameras;
    std::erase_if(world.tracks, [&](const Track& track) {
        return track.camera >= cameras.size() || cameras[track.camera].calibrated != cameras.front().calibrated;
    });
    for (const Frame& frame : frames_) world.framings.push_back(frame.framing);
    for (Track& track : world.tracks) {
        if (!track.is_prop && world.class_name(track) != card_class) track.corners = {};
        const double row = world.framings[track.camera].to_sensor(track.measured.centre()).y;
        track.row_delay = scaled(cameras[track.camera].readout, std::clamp(row, 0.0, 1.0) - 0.5);
    }
    for (std::size_t camera = 0; camera < depths_.size(); ++camera) depths_[camera].locate(world, camera);
    silhouettes_.apply(world.tracks);
    if (frames_.size() > 1) joiner_.apply(world, frames_);
    casting_.apply(world);
    lock_.apply(world.tracks);
    return world_ = std::make_shared<const WorldState>(std::move(world));
}

}  // namespace followspot
