// Tracks as plain OSC and as TUIO.

#include <condition_variable>
#include <thread>
#include <utility>

#include "io/sink.h"
#include "io/track_packets.h"

namespace followspot {
namespace {

/// With no news a receiver still hears that we are there, and that tracks have faded.
constexpr Duration heartbeat = 500ms;
constexpr Duration retry_interval = 2s;

struct Link {
    Link(TrackProtocol protocol, const Endpoint& endpoint)
        : to(endpoint), socket(UdpSocket::Role::talk, to), encoder(protocol, socket.local().host()) {}

    bool send(std::span<const SentTrack> tracks) {
        for (const std::string& packet : encoder.encode(tracks, Clock::now())) {
            if (!socket.send(packet, to)) return errno == EAGAIN || errno == ENOBUFS || errno == ECONNREFUSED;
        }
        return true;
    }

    Endpoint to;
    UdpSocket socket;
    TrackEncoder encoder;
};

/// Sends from a thread of its own, which also looks the name up. The newest world wins. At the end the receiver is
/// told that every track has gone.
class TrackSink final : public Sink {
public:
    TrackSink(TrackProtocol protocol, Destination destination, Notify notify)
        : protocol_(protocol),
          destination_(std::move(destination)),
          notify_(std::move(notify)),
          thread_([this](const std::stop_token& stop) { run(stop); }) {}

    void offer(SharedWorld world) override {
        const std::lock_guard lock(mutex_);
        offered_.swap(world);
        changed_.notify_one();
    }

private:
    void run(const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), "tracks out");
        for (SharedWorld world = std::make_shared<const WorldState>(); !stop.stop_requested();) {
            send(*world);
            std::unique_lock lock(mutex_);
            if (changed_.wait_for(lock, stop, heartbeat, [&] { return offered_ != nullptr; }))
                world = std::exchange(offered_, nullptr);
        }
        if (link_) link_->send({});
    }

    void send(const WorldState& world) {
        if (Clock::now() < retry_at_) return;
        try {
            if (!link_) link_.emplace(protocol_, look_up(destination_));
            const std::vector<SentTrack> tracks = tracks_to_send(world, Clock::now());
            if (!link_->send(tracks)) fail(system_cause());
            if (protocol_ == TrackProtocol::tuio && tracks.size() > most_tuio_objects)
                warn(text("past the limit of ", most_tuio_objects, " objects in TUIO, so the newest are not sent"));
        } catch (const std::exception& error) {
            link_.reset();
            retry_at_ = Clock::now() + retry_interval;
            warn(text(error.what(), "; trying again"));
        }
    }

    void warn(const std::string& cause) {
        if (std::exchange(last_warning_, cause) != cause)
            notify_(Severity::warning, text("tracks for ", destination_.host, ":", destination_.port, ": ", cause));
    }

    TrackProtocol protocol_;
    Destination destination_;
    Notify notify_;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    SharedWorld offered_;

    // The sending thread's own.
    std::optional<Link> link_;
    TimePoint retry_at_;
    std::string last_warning_;

    std::jthread thread_;
};

template <TrackProtocol Protocol>
std::unique_ptr<Sink> make(const Destination& destination, const Notify& notify) {
    return std::make_unique<TrackSink>(Protocol, destination, notify);
}

}  // namespace

extern const SinkType osc_sink{"osc", make<TrackProtocol::osc>};
extern const SinkType tuio_sink{"tuio", make<TrackProtocol::tuio>};

}  // namespace followspot
