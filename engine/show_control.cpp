#include "engine/show_control.h"

#include "engine/live_show.h"
#include "io/osc_inbox.h"
#include "io/track_sender.h"

namespace followspot {
namespace {

constexpr Duration retry_interval = 1s;

/// The OSC port, which a thread of its own keeps empty, so that no burst overflows it.
class OscPort {
public:
    OscPort(const Endpoint& endpoint, const Notify& notify)
        : socket_(UdpSocket::Role::listen, endpoint),
          inbox_(notify),
          thread_("osc", Worker::Urgency::normal,
                  [this](const Worker::Repeat& repeat) { repeat([this] { step(); }); }) {}

    OscRequests take() {
        const std::lock_guard lock(mutex_);
        return inbox_.take(Clock::now());
    }

    void send(const OscMessage& message, const Endpoint& to) const { socket_.send(osc_bytes(message), to); }

private:
    void step() {
        const std::optional<Datagram> datagram = socket_.receive(50ms);
        const std::lock_guard lock(mutex_);
        if (datagram) inbox_.receive(*datagram, Clock::now());
    }

    UdpSocket socket_;
    std::mutex mutex_;
    OscInbox inbox_;
    Worker thread_;
};

std::string health_of(LiveShow& live, bool is_drawing) {
    const EngineStatus status = live.engine().status();
    if (live.gl().waits_for_display()) return "projector: it is not connected";
    if (!is_drawing) return "projector: no frames are drawn";
    if (!status.source.problem.empty()) return "camera: " + status.source.problem;
    if (to_seconds(status.inference_silence) > live.show().settings.watchdog_s) return "detector: it has stopped";
    return "ok";
}

OscMessage status_of(LiveShow& live) {
    const RecentTiming timing = live.engine().telemetry().recent(1s);
    const std::vector<FrameRecord>& frames = timing.frames;
    const bool is_drawing = frames.size() > 1 && Clock::now() - frames.back().presentation.time < 2s;
    const double rate = is_drawing ? fps(to_ms(frames.back().presentation.time - frames.front().presentation.time) /
                                         static_cast<double>(frames.size() - 1))
                                   : 0;
    return {"/followspot/status",
            {rate, std::min(rate, fps(to_ms(timing.slowest_in_minute))), health_of(live, is_drawing)}};
}

/// Where tracks go in one protocol.
struct Outlet {
    const char* path;
    std::string Settings::* setting;
    std::shared_ptr<TrackSender> sender;
    std::string destination;
};

}  // namespace

struct ShowControl::State {
    State(LiveShow& show, Notify tell) : live(show), notify(std::move(tell)) {}

    /// `trouble` is told what cannot be had.
    void follow(const Settings& settings, const std::function<void(const std::string&)>& trouble) {
        for (Outlet& outlet : outlets) {
            const std::string& wanted = settings.*outlet.setting;
            if (std::exchange(outlet.destination, wanted) == wanted) continue;
            try {
                outlet.sender->send_to(wanted.empty() ? std::nullopt : std::optional(parse_destination(wanted)));
            } catch (const Error& error) {
                outlet.sender->send_to(std::nullopt);
                trouble(text(outlet.path, ": ", error.what()));
            }
        }
        const std::pair wanted(settings.osc_address, settings.osc_port);
        const bool changed = std::exchange(listening_on, wanted) != wanted;
        if (changed) port.reset();
        if (port || settings.osc_port == 0 || (!changed && Clock::now() < retry_at)) return;
        retry_at = Clock::now() + retry_interval;
        try {
            port.emplace(local_endpoint(settings.osc_address, settings.osc_port), notify);
            notify(Severity::info, text("OSC is taken on UDP port ", settings.osc_port, " of ", settings.osc_address));
        } catch (const Error& error) {
            if (changed) trouble(text("OSC: ", error.what()));
        }
    }

    void follow_with_warnings() {
        follow(live.show().settings, [&](const std::string& cause) { notify(Severity::warning, cause); });
    }

    bool obey(const OscRequests& requests) {
        if (requests.changes.empty() && requests.cues.empty()) return false;
        Show show = live.show();
        const auto inputs = [&](const std::string& file) { return live.engine().looks().inputs_of(file); };
        carry_out(requests, show, inputs, warnings, Clock::now());
        if (show == live.show()) return false;
        live.apply(show);
        return true;
    }

    LiveShow& live;
    Notify notify;
    WarningLimiter warnings{notify};
    std::array<Outlet, 2> outlets{
        {{"network.osc_tracks", &Settings::osc_tracks, std::make_shared<TrackSender>(TrackProtocol::osc, notify)},
         {"network.tuio", &Settings::tuio, std::make_shared<TrackSender>(TrackProtocol::tuio, notify)}}};
    std::pair<std::string, int> listening_on;
    std::optional<OscPort> port;
    TimePoint retry_at;
};

ShowControl::ShowControl(LiveShow& live, Notify notify, bool patient)
    : state_(std::make_unique<State>(live, std::move(notify))) {
    if (!patient) state_->follow(live.show().settings, [](const std::string& cause) { fail(cause); });
    live.listen_to_tracks([senders = std::array{state_->outlets[0].sender, state_->outlets[1].sender}](
                              const TrackSet& tracks, const Aim& aim, std::span<const std::string> names) {
        for (const auto& sender : senders) sender->offer(tracks, aim, names);
    });
}

ShowControl::~ShowControl() {
    state_->live.listen_to_tracks({});
}

bool ShowControl::poll() {
    State& state = *state_;
    state.follow_with_warnings();
    if (!state.port) return false;
    const OscRequests requests = state.port->take();
    const bool changed = state.obey(requests);
    if (!requests.status_to.empty()) {
        const OscMessage status = status_of(state.live);
        for (const Endpoint& asker : requests.status_to) state.port->send(status, asker);
    }
    return changed;
}

}  // namespace followspot
