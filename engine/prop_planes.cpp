// Gives the observer of props the planes that tracking lights them in. `detect/` cannot ask `track/` itself.

#include <algorithm>

#include "detect/props/prop_observer.h"
#include "track/depth_estimator.h"
#include "track/prop_tracks.h"

namespace followspot {
namespace {

/// Filters of its own: they get the same sightings as tracking's, and so need not wait for its thread.
class TrackedPlanes final : public PropPlanes {
public:
    explicit TrackedPlanes(DepthOptions depth) : options_(std::move(depth)) {}

    void learn(Observation observation, const ObserverLinks& links) override {
        constexpr Duration memory = 1s;
        const TimePoint exposure = observation.frame.exposure;
        const VenueCamera& camera = links.venue->cameras[links.camera];
        observation.camera = links.camera;
        tracks_.update(observation, camera, exposure, memory, last_id_);
        world_ = {exposure,
                  links.venue,
                  std::vector(links.camera + 1, observation.frame.framing),
                  observation.class_names,
                  {},
                  tracks_.tracks(exposure)};
        depth_.configure(camera, options_);
        depth_.locate(world_, links.camera);
    }

    std::optional<Surface> at(int class_id, TimePoint exposure) const override {
        const auto track = std::ranges::find(world_.tracks, class_id, &Track::class_id);
        return track == world_.tracks.end() ? std::nullopt : place(*track, exposure).surface;
    }

private:
    DepthOptions options_;
    PropTracks tracks_;
    DepthEstimator depth_;
    std::uint32_t last_id_ = 0;
    WorldState world_;
};

std::unique_ptr<Observer> make(const ObserverRequest& request) {
    return make_prop_observer(request, {}, std::make_unique<TrackedPlanes>(depth_options(request.settings)));
}

}  // namespace

extern const ObserverType prop_observer{.name = prop_observer_name,
                                        .make = make,
                                        .settings = {"props.names", "props.folder", "track.drop_ghosts", "depth."},
                                        .files = prop_files};

}  // namespace followspot
