// Follows the props that were taught by their looks, on every frame.

#include "detect/props/prop_observer.h"

#include <algorithm>
#include <future>
#include <utility>

#include "core/text.h"
#include "detect/card_corners.h"
#include "detect/props/flat_tracker.h"
#include "detect/props/prop_search.h"
#include "detect/props/shape_tracker.h"
#include "show/prop_view.h"
#include "show/props.h"
#include "world/blend.h"

namespace followspot {
namespace {

/// Not OpenCV's `parallel_for_`, which runs on one thread for as long as a search or a network is using it.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
    constexpr unsigned most_threads = 4;
    const std::size_t threads =
        std::min<std::size_t>(count, std::clamp(std::thread::hardware_concurrency(), 1U, most_threads));
    std::atomic<std::size_t> next = 0;
    const auto take_turns = [&] {
        for (std::size_t index = next++; index < count; index = next++) work(index);
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < threads) helpers.push_back(std::async(std::launch::async, take_turns));
    take_turns();
    for (std::future<void>& helper : helpers) helper.get();
}

class PropObserver final : public Observer {
public:
    PropObserver(const ObserverRequest& request, std::vector<FollowedProp> props, std::vector<std::string> class_names,
                 std::vector<std::string> problems, std::unique_ptr<PropPlanes> planes)
        : status_{request.name, "taught props", make_class_names(std::move(class_names))},
          projections_(request.settings.drop_ghosts ? request.projections : nullptr),
          planes_(std::move(planes)),
          untold_(std::move(problems)),
          props_(std::move(props)) {
        for (const std::string& problem : untold_) status_.reason += (status_.reason.empty() ? "" : "; ") + problem;
        std::vector<const PropTracker*> trackers(props_.size());
        std::ranges::transform(props_, trackers.begin(), [](const FollowedProp& one) { return one.tracker.get(); });
        if (!request.stepped && !props_.empty()) search_.emplace(std::move(trackers));
    }

    ObserverStatus status() const override { return status_; }
    std::optional<TimePoint> step(const ObserverLinks& links, TimePoint now) override;
    void stop() override { last_number_ = 0; }

private:
    std::optional<PropMatch> find(std::size_t index, const Frame& frame, const ProjectedLight& light);
    ProjectedLight light_on(std::size_t index, const Frame& frame, const ObserverLinks& links) const;

    ObserverStatus status_;
    std::shared_ptr<ProjectionHistory> projections_;  ///< Null if our own light is not allowed for.
    std::unique_ptr<PropPlanes> planes_;              ///< May be null.
    std::vector<std::string> untold_;
    std::vector<FollowedProp> props_;  ///< In the order of their classes.
    std::uint64_t last_number_ = 0;
    std::optional<PropSearch> search_;
};

ProjectedLight PropObserver::light_on(std::size_t index, const Frame& frame, const ObserverLinks& links) const {
    Sightline sightline{*links.venue, links.camera, frame.framing};
    const VenueCamera& camera = links.venue->cameras[links.camera];
    if (planes_) sightline.surface = planes_->at(static_cast<int>(index), frame.exposure).value_or(sightline.surface);
    const std::size_t projector = main_projector(*links.venue, links.camera);
    // A search may outlast the links' hold on the venue.
    return {projections_ && camera.calibrated ? projections_->at(frame.exposure, projector) : Frame(),
            [sightline, projector, venue = links.venue](Vec2 pixel) {
                return venue->beams[projector].in_output(sightline.to_output(pixel, projector));
            }};
}

std::optional<PropMatch> PropObserver::find(std::size_t index, const Frame& frame, const ProjectedLight& light) {
    PropTracker& tracker = *props_[index].tracker;
    // A prop that has just been taught needs no search, which might prefer something else that looks like it.
    for (const PropView& view : std::exchange(props_[index].prop.views, {})) {
        if (const std::optional<Quad> corners = corners_if_unmoved(view, frame)) tracker.resume(frame, *corners);
    }
    std::optional<PropMatch> match = tracker.follow(frame, light);
    if (!match) {
        std::optional<PropSearch::Find> found;
        if (search_) {
            found = search_->take_find(index);
        } else if (const std::optional<PropMatch> searched = tracker.search(frame, light)) {
            found = {frame, searched->corners};
        }
        if (found && same_view(found->frame, frame)) {
            tracker.resume(found->frame, found->corners);
            match = tracker.follow(frame, light);
        }
    }
    if (search_) match ? search_->call_off(index) : search_->look_for(index, frame, light);
    return match;
}

std::optional<TimePoint> PropObserver::step(const ObserverLinks& links, TimePoint now) {
    for (const std::string& problem : std::exchange(untold_, {}))
        links.notify(Severity::warning, problem + "; the show runs without this prop");
    const Frame frame = links.frames.get();
    if (std::exchange(last_number_, frame.number) == frame.number) return std::nullopt;
    const TimePoint start = Clock::now();
    std::vector<std::optional<PropMatch>> matches(props_.size());
    in_parallel(props_.size(),
                [&](std::size_t index) { matches[index] = find(index, frame, light_on(index, frame, links)); });

    Observation observation{frame, status_.class_names};
    for (int index = 0; index < std::ssize(props_); ++index) {
        const std::optional<PropMatch>& match = matches[index];
        if (!match) continue;
        const Prop& prop = props_[index].prop;
        observation.detections.push_back({bounds_of(match->corners), match->confidence, index});
        observation.props.push_back(
            {.corners = prop.kind == Prop::Kind::flat ? std::optional(match->corners) : std::nullopt,
             .size_m = prop.size_m});
    }
    const Duration time = Clock::now() - start;
    links.records.push({WorkRecord::Kind::cpu_network, now, time});
    links.records.push({WorkRecord::Kind::inference, now, time});
    links.deliver(observation);
    if (planes_) planes_->learn(std::move(observation), links);
    if (const std::string failure = search_ ? search_->failure() : ""; !failure.empty()) fail(failure);
    return now;
}

}  // namespace

std::unique_ptr<PropTracker> make_prop_tracker(const Prop& prop) {
    return prop.kind == Prop::Kind::flat ? make_flat_tracker(prop) : make_shape_tracker(prop);
}

std::unique_ptr<Observer> make_prop_observer(const ObserverRequest& request, std::vector<FollowedProp> given,
                                             std::unique_ptr<PropPlanes> planes) {
    Settings settings = request.settings;
    for (const FollowedProp& one : given) remove_prop_name(settings, one.prop.name);
    std::vector<std::string> unusable, problems;
    for (const std::string& name : items_of(settings.props)) {
        if (request.cancelled.stop_requested()) fail("cancelled");
        try {
            const Prop prop = read_prop(settings, name);
            if (prop.kind == Prop::Kind::tags) continue;
            std::unique_ptr<PropTracker> tracker =
                about(prop_path(settings.props_folder, name), [&] { return make_prop_tracker(prop); });
            given.push_back({prop, std::move(tracker)});
        } catch (const std::exception& error) {
            unusable.push_back(name);
            problems.emplace_back(error.what());
        }
    }
    std::vector<std::string> names(given.size());
    std::ranges::transform(given, names.begin(), [](const FollowedProp& one) { return one.prop.name; });
    names.insert(names.end(), unusable.begin(), unusable.end());
    return std::make_unique<PropObserver>(request, std::move(given), std::move(names), std::move(problems),
                                          std::move(planes));
}

std::vector<std::filesystem::path> prop_files(const ObserverRequest& request) {
    std::vector<std::filesystem::path> files;
    for (const std::string& name : items_of(request.settings.props))
        files.push_back(prop_path(request.settings.props_folder, name));
    return files;
}

}  // namespace followspot
