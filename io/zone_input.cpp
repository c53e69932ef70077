#include "io/zone_input.h"

#include <algorithm>
#include <limits>

#include "core/mailbox.h"
#include "core/text.h"
#include "io/stage_map.h"
#include "io/zones.h"

namespace followspot {
namespace {

constexpr Duration look_interval = 10ms;

struct NewestWorld final : Sink {
    void offer(SharedWorld offered) override {
        world.with([&](SharedWorld& held) { held.swap(offered); });
    }

    Guarded<SharedWorld> world;
};

class ZoneInput final : public WatchingInput {
public:
    ZoneInput(const Settings& settings, const Notify& notify)
        : stage_(settings.stage),
          classes_(items_of(lower_case(settings.zones.classes))),
          watcher_(settings.zones),
          runner_("zones", notify) {
        for (const std::string& address : items_of(settings.zones.send_to)) {
            receivers_.push_back(about("zones.send_to", [&] {
                const Destination destination = parse_destination(address);
                return local_endpoint(destination.host, destination.port);
            }));
        }
        for (const Zone& zone : watcher_.zones()) connections_.push_back({"Zone " + zone.name});
    }

    Sink& sink() override { return newest_; }

    std::vector<Command> take(const Show& show, const ShaderInputs& shader_inputs, TimePoint now) override {
        std::vector<Command> commands;
        if (now < look_at_) return commands;
        look_at_ = now + look_interval;
        const ZoneWatcher::News news = watcher_.update(visitors(now), now);
        for (const ZoneWatcher::Passage& passage : news.passages) announce(passage, now);
        for (const Action* action : news.actions) runner_.run(*action, show, shader_inputs, now, commands);
        return commands;
    }

    Connections connections() const override {
        Connections all = connections_;
        if (!runner_.fault().empty()) all.push_back({.name = "Zone events", .fault = runner_.fault()});
        return all;
    }

private:
    std::vector<ZoneWatcher::Visitor> visitors(TimePoint now) const {
        std::vector<ZoneWatcher::Visitor> visitors;
        const SharedWorld world = newest_.world.copy();
        if (!world) return visitors;
        for (const Track& track : world->tracks) {
            const bool counts =
                classes_.empty() || std::ranges::count(classes_, lower_case(world->class_name(track))) > 0;
            if (!counts || now >= track.fade_out) continue;
            // Where it was last seen: a prediction could carry someone who stops short over the line.
            const Vec3 position = stage_place(stage_, *world, track, track.seen).position;
            visitors.push_back({track.id, {position.x, position.y}});
        }
        return visitors;
    }

    void announce(const ZoneWatcher::Passage& passage, TimePoint now) {
        connections_[passage.zone].note(
            text("object ", passage.id, passage.is_entry ? " entered; " : " left; ", passage.count, " inside"), now);
        std::string start = "/followspot/zone/" + watcher_.zones()[passage.zone].name;
        std::ranges::replace(start, ' ', '_');
        const auto id = static_cast<std::int32_t>(passage.id & std::numeric_limits<std::int32_t>::max());
        for (const Endpoint& receiver : receivers_) {
            runner_.send({start + (passage.is_entry ? "/enter" : "/leave"), {id}}, receiver, now);
            runner_.send({start + "/count", {static_cast<std::int32_t>(passage.count)}}, receiver, now);
        }
    }

    StageSettings stage_;
    std::vector<std::string> classes_;
    ZoneWatcher watcher_;
    ActionRunner runner_;
    std::vector<Endpoint> receivers_;
    Connections connections_;
    NewestWorld newest_;
    TimePoint look_at_;
};

}  // namespace

std::unique_ptr<WatchingInput> watch_zones(const Settings& settings, const Notify& notify) {
    return std::make_unique<ZoneInput>(settings, notify);
}

}  // namespace followspot
