// Tracks as plain OSC and as TUIO.

#include <condition_variable>
#include <thread>
#include <utility>

#include "io/sender.h"
#include "io/track_packets.h"

namespace followspot {
namespace {

/// With no news a receiver still hears that we are there, and that tracks have faded.
constexpr Duration heartbeat = 500ms;

/// Sends from a thread of its own, which also looks the name up. The newest world wins. At the end the receiver is
/// told that every track has gone.
class TrackSink final : public Sink {
public:
    TrackSink(TrackProtocol protocol, const SinkAddress& address, const Notify& notify)
        : protocol_(protocol),
          sender_(protocol == TrackProtocol::osc ? "OSC" : "TUIO", address, notify),
          thread_([this](const std::stop_token& stop) { run(stop); }) {}

    void offer(SharedWorld world) override {
        const std::lock_guard lock(mutex_);
        offered_.swap(world);
        changed_.notify_one();
    }

    Connections connections() const override { return {sender_.connection()}; }

private:
    void run(const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), "tracks out");
        for (SharedWorld world = std::make_shared<const WorldState>(); !stop.stop_requested();) {
            send(tracks_to_send(*world, Clock::now()));
            std::unique_lock lock(mutex_);
            if (changed_.wait_for(lock, stop, heartbeat, [&] { return offered_ != nullptr; }))
                world = std::exchange(offered_, nullptr);
        }
        if (sender_.is_open()) send({});
    }

    void send(std::span<const SentTrack> tracks) {
        if (!sender_.is_open()) encoder_.reset();
        sender_.send(tracks.size(), [&](const std::string& own_host) {
            if (!encoder_) encoder_.emplace(protocol_, own_host);
            return encoder_->encode(tracks, Clock::now());
        });
        if (sender_.is_open() && protocol_ == TrackProtocol::tuio && tracks.size() > most_tuio_objects)
            sender_.warn(text("past the limit of ", most_tuio_objects, " objects in TUIO, so the newest are not sent"));
    }

    TrackProtocol protocol_;
    Sender sender_;
    std::optional<TrackEncoder> encoder_;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    SharedWorld offered_;

    std::jthread thread_;
};

template <TrackProtocol Protocol>
std::unique_ptr<Sink> make(const SinkAddress& address, const Settings& /*settings*/, const Notify& notify) {
    return std::make_unique<TrackSink>(Protocol, address, notify);
}

}  // namespace

extern const SinkType osc_sink{"osc", make<TrackProtocol::osc>};
extern const SinkType tuio_sink{"tuio", make<TrackProtocol::tuio>};

}  // namespace followspot
