#pragma once

#include <condition_variable>
#include <thread>

#include "core/error.h"
#include "io/track_packets.h"
#include "io/udp.h"

namespace followspot {

/// What the inference thread last found.
struct TrackNews {
    TrackSet tracks;
    Aim aim;
    std::vector<std::string> names;
};

/// Sends tracks from a thread of its own, which also looks names up. The newest tracks win.
class TrackSender {
public:
    TrackSender(TrackProtocol protocol, Notify notify);

    /// Any thread. With none it stops. The one before is told that every track has gone.
    void send_to(std::optional<Destination> destination);

    /// Any thread. Never waits for the network.
    void offer(const TrackSet& tracks, const Aim& aim, std::span<const std::string> names);

private:
    struct Link {
        Link(TrackProtocol protocol, const Endpoint& endpoint);
        bool send(std::span<const SentTrack> tracks);

        Endpoint to;
        UdpSocket socket;
        TrackEncoder encoder;
    };

    void run(const std::stop_token& stop);
    void deliver(const Destination& destination, const TrackNews& news);
    void hang_up();

    TrackProtocol protocol_;
    Notify notify_;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::optional<Destination> destination_;
    std::unique_ptr<TrackNews> news_ = std::make_unique<TrackNews>();
    bool fresh_ = false, redirected_ = false;

    // The sending thread's own.
    std::optional<Link> link_;
    TimePoint retry_at_;
    std::string last_warning_;

    std::jthread thread_;
};

}  // namespace followspot
