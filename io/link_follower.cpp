// A leader's cues as an input, and its world in place of a camera. Each has its own connection, so that no cue waits
// behind a silhouette.

#include <algorithm>
#include <utility>

#include "core/worker.h"
#include "io/link.h"
#include "io/link_messages.h"
#include "io/link_socket.h"
#include "io/names.h"
#include "io/remote_world.h"
#include "show/observer_type.h"

namespace followspot {
namespace {

constexpr std::string_view prefix = "leader:";

/// Keeps asking a leader, and knows its clock. One thread at a time.
class LeaderLine {
public:
    LeaderLine(const std::string& address, bool wants_world)
        : socket_(parse_destination(address)),
          wants_world_(wants_world),
          connection_{.name = "Leader " + address, .fault = "it has not been reached yet"} {}

    /// Waits a moment for a message. Its time points are on our clock.
    std::optional<LinkMessage> receive(const Notify& notify) {
        constexpr Duration ping_interval = 50ms, patience = 1s;
        if (const TimePoint now = Clock::now(); now >= ping_at_) {
            socket_.send({}, link_bytes(LinkPing{now.time_since_epoch(), wants_world_}));
            ping_at_ = now + ping_interval;
        }
        const std::optional<LinkSocket::Message> message = socket_.receive(ping_at_ - Clock::now());
        const TimePoint now = Clock::now();
        std::optional<LinkMessage> parsed = message ? read(message->bytes, now) : std::nullopt;
        if (parsed) {
            const auto* said = std::get_if<LinkState>(&*parsed);
            connection_.note(said != nullptr ? "cue " + short_name(said->state.cue.name) : "its world", now);
            if (!std::exchange(connection_.fault, {}).empty())
                notify(Severity::info, text(connection_.name, ": following its ", wants_world_ ? "world" : "cues"));
        } else if (connection_.fault.empty() && now - connection_.last_time.value_or(now) > patience) {
            connection_.fault = "it is lost";
            notify(Severity::warning, text(connection_.name, " is lost; ",
                                           wants_world_ ? "waiting for its world" : "the cue holds until it is back"));
        }
        return parsed;
    }

    const Connection& connection() const { return connection_; }

private:
    std::optional<LinkMessage> read(std::string_view bytes, TimePoint now) {
        const std::optional<Duration> offset = clock_.offset();
        std::optional<LinkMessage> parsed = parse_link(bytes, offset.value_or(Duration()));
        if (!parsed || std::holds_alternative<LinkPing>(*parsed)) {
            ++connection_.dropped;
            return std::nullopt;
        }
        const auto* said = std::get_if<LinkState>(&*parsed);
        if (said == nullptr) return offset ? parsed : std::nullopt;
        clock_.add(*said, now);
        return clock_.offset() ? parse_link(bytes, *clock_.offset()) : std::nullopt;
    }

    LinkSocket socket_;
    bool wants_world_;
    ClockOffset clock_;
    TimePoint ping_at_;
    Connection connection_;
};

class Follower final : public Input {
public:
    Follower(const std::string& address, Notify notify)
        : notify_(std::move(notify)),
          line_(address, false),
          connection_(line_.connection()),
          thread_("follower", [this] { step(); }) {}

    std::vector<Command> take(const Show& /*show*/, const ShaderInputs& /*inputs*/, TimePoint /*now*/) override {
        return {};
    }

    std::optional<LeaderState> leader() const override {
        const std::lock_guard lock(mutex_);
        return state_;
    }

    Connections connections() const override {
        const std::lock_guard lock(mutex_);
        return {connection_};
    }

private:
    void step() {
        const std::optional<LinkMessage> message = line_.receive(notify_);
        const std::lock_guard lock(mutex_);
        if (const auto* said = message ? std::get_if<LinkState>(&*message) : nullptr) state_ = said->state;
        connection_ = line_.connection();
    }

    Notify notify_;
    LeaderLine line_;

    mutable std::mutex mutex_;
    std::optional<LeaderState> state_;
    Connection connection_;

    Worker thread_;
};

class LeaderObserver final : public RemoteWorld {
public:
    explicit LeaderObserver(const ObserverRequest& request) : line_(request.name.substr(prefix.size()), true) {}

    ObserverStatus status() const override {
        const Connection& connection = line_.connection();
        return {.name = "leader",
                .method = "the leader's tracks",
                .class_names = class_names_,
                // Whether the leader has these shows only once someone is on stage.
                .keypoint_count = max_keypoints,
                .gives_masks = true,
                .input_problem = connection.fault.empty() ? "" : text(connection.name, ": ", connection.fault),
                .input_fps = connection.fault.empty() ? 1 / to_seconds(interval_) : 0};
    }

    std::optional<TimePoint> step(const ObserverLinks& links, TimePoint /*now*/) override {
        constexpr Duration repeat_interval = 100ms;
        std::optional<LinkMessage> message = line_.receive(links.notify);
        const TimePoint now = Clock::now();
        auto* world = message ? std::get_if<WorldState>(&*message) : nullptr;
        if (world == nullptr && now < delivered_ + repeat_interval) return now;
        Frame frame = links.frames.get();
        frame.exposure = now;
        if (world != nullptr) {
            if (*world->class_names != *class_names_) class_names_ = world->class_names;
            interval_ += (std::clamp<Duration>(now - arrived_, 1ms, 1s) - interval_) / 8;
            arrived_ = now;
            world_.with([&](WorldState& newest) { newest = std::move(*world); });
        }
        delivered_ = now;
        if (!frame.pixels) return now;
        links.deliver({std::move(frame), class_names_});
        links.records.push({WorkRecord::Kind::inference, now, Clock::now() - now});
        return now;
    }

    SharedWorld in_place_of(const WorldState& own) const override {
        WorldState world = world_.copy();
        world.venue = own.venue;
        world.prediction = own.prediction;
        world.framings.resize(own.framings.size());
        std::erase_if(world.tracks, [&](const Track& track) { return track.camera >= own.framings.size(); });
        return std::make_shared<const WorldState>(std::move(world));
    }

private:
    LeaderLine line_;
    ClassNames class_names_ = make_class_names();
    Guarded<WorldState> world_;
    TimePoint delivered_, arrived_;
    Duration interval_ = 20ms;
};

}  // namespace

std::unique_ptr<Input> follow_leader(const std::string& address, const Notify& notify) {
    return std::make_unique<Follower>(address, notify);
}

extern const ObserverType leader_observer{.name = prefix,
                                          .make =
                                              [](const ObserverRequest& request) {
                                                  return about(request.name,
                                                               [&] { return make_observer<LeaderObserver>(request); });
                                              },
                                          .needs_images = false};

}  // namespace followspot
