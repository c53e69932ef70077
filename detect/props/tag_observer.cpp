// Finds tags on every frame: those that stand alone, and the props that are made of them. It is an observer of its own
// so that reading a large image does not delay the props that are followed by their looks.

#include "detect/props/tag_observer.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/text.h"
#include "detect/card_corners.h"
#include "detect/props/prop_observer.h"
#include "detect/props/tag_finder.h"
#include "show/props.h"

namespace followspot {
namespace {

bool carries(const Prop& prop, const std::string& family, int id) {
    return prop.tag_family == family && std::ranges::count(prop.tags, id, &PropTag::id) > 0;
}

class TagObserver final : public Observer {
public:
    explicit TagObserver(const ObserverRequest& request);

    ObserverStatus status() const override { return status_; }
    std::optional<TimePoint> step(const ObserverLinks& links, TimePoint now) override;
    void stop() override { last_number_ = 0; }

private:
    void add_sightings(const std::string& family, std::span<const FoundTag> found, Observation& observation) const;

    ObserverStatus status_;
    std::string lone_family_;
    double lone_side_m_;
    std::vector<Prop> props_;  ///< In the order of their classes. That of lone tags follows.
    std::vector<std::string> untold_;
    std::map<std::string, TagFinder> finders_;
    std::uint64_t last_number_ = 0;
};

TagObserver::TagObserver(const ObserverRequest& request)
    : status_{request.name, "tags"},
      lone_family_(lower_case(request.settings.tags)),
      lone_side_m_(request.settings.tag_size_m) {
    if (!lone_family_.empty()) about("props.tags", [&] { finders_.try_emplace(lone_family_, lone_family_); });
    std::vector<std::string> unusable;
    for (const std::string& name : items_of(request.settings.props)) {
        Prop prop;
        try {
            prop = read_prop(request.settings, name);
            if (prop.kind != Prop::Kind::tags) continue;
            about(prop_path(request.settings.props_folder, name), [&] { check_tags(prop, props_); });
            finders_.try_emplace(prop.tag_family, prop.tag_family);
            props_.push_back(prop);
        } catch (const Error& error) {
            // The observer of the other props reports a file that cannot be read.
            if (prop.kind != Prop::Kind::tags) continue;
            unusable.push_back(name);
            status_.reason += (status_.reason.empty() ? "" : "; ") + untold_.emplace_back(error.what());
        }
    }
    std::vector<std::string> names(props_.size());
    std::ranges::transform(props_, names.begin(), &Prop::name);
    if (!lone_family_.empty()) names.emplace_back(tag_class);
    names.insert(names.end(), unusable.begin(), unusable.end());
    if (names.empty()) status_.method = "no tags in use";
    status_.class_names = make_class_names(std::move(names));
}

void TagObserver::add_sightings(const std::string& family, std::span<const FoundTag> found,
                                Observation& observation) const {
    const auto add = [&](std::size_t class_id, int tag, const Quad& corners, Vec2 size_m) {
        if (observation.detections.size() == max_detections) return;
        observation.detections.push_back({bounds_of(corners), 1, static_cast<std::int32_t>(class_id)});
        observation.props.push_back({tag, corners, size_m});
    };
    for (std::size_t index = 0; index < props_.size(); ++index) {
        const Prop& prop = props_[index];
        if (prop.tag_family != family) continue;
        if (const std::optional<Quad> corners = prop_corners(prop, found)) add(index, -1, *corners, prop.size_m);
    }
    if (family != lone_family_) return;
    for (const FoundTag& tag : found) {
        if (std::ranges::none_of(props_, [&](const Prop& prop) { return carries(prop, family, tag.id); }))
            add(props_.size(), tag.id, tag.corners, {lone_side_m_, lone_side_m_});
    }
}

std::optional<TimePoint> TagObserver::step(const ObserverLinks& links, TimePoint now) {
    for (const std::string& problem : std::exchange(untold_, {}))
        links.notify(Severity::warning, problem + "; the show runs without this prop");
    Observation observation{links.frames.get(), status_.class_names};
    const Frame& frame = observation.frame;
    if (std::exchange(last_number_, frame.number) == frame.number || status_.class_names->empty()) return std::nullopt;
    const TimePoint start = Clock::now();
    for (auto& [family, finder] : finders_) add_sightings(family, finder.find(frame), observation);
    const Duration time = Clock::now() - start;
    links.records.push({WorkRecord::Kind::cpu_network, now, time});
    links.records.push({WorkRecord::Kind::inference, now, time});
    links.deliver(std::move(observation));
    return now;
}

}  // namespace

void check_tags(const Prop& prop, std::span<const Prop> others) {
    for (const PropTag& tag : prop.tags) {
        tag_cells(prop.tag_family, tag.id);
        for (const Prop& other : others) {
            if (carries(other, prop.tag_family, tag.id))
                fail("tag ", tag.id, " is already on ", excerpt(other.name), "; give each prop tags of its own");
        }
    }
}

extern const ObserverType tag_observer{
    .name = tag_observer_name, .make = make_observer<TagObserver>, .settings = {"props."}, .files = prop_files};

}  // namespace followspot
