#include "io/track_sender.h"

#include <utility>

namespace followspot {
namespace {

/// With no news a receiver still hears that we are there, and that tracks have faded.
constexpr Duration heartbeat = 500ms;
constexpr Duration retry_interval = 2s;

}  // namespace

TrackSender::Link::Link(TrackProtocol protocol, const Endpoint& endpoint)
    : to(endpoint), socket(UdpSocket::Role::talk, to), encoder(protocol, socket.local().host()) {}

bool TrackSender::Link::send(std::span<const SentTrack> tracks) {
    for (const std::string& packet : encoder.encode(tracks, Clock::now())) {
        if (!socket.send(packet, to)) return errno == EAGAIN || errno == ENOBUFS || errno == ECONNREFUSED;
    }
    return true;
}

TrackSender::TrackSender(TrackProtocol protocol, Notify notify) : protocol_(protocol), notify_(std::move(notify)) {}

void TrackSender::send_to(std::optional<Destination> destination) {
    const std::lock_guard lock(mutex_);
    destination_ = std::move(destination);
    redirected_ = true;
    changed_.notify_one();
    if (destination_ && !thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void TrackSender::offer(const TrackSet& tracks, const Aim& aim, std::span<const std::string> names) {
    const std::lock_guard lock(mutex_);
    if (!destination_) return;
    news_->tracks = tracks;
    news_->aim = aim;
    news_->names.assign(names.begin(), names.end());
    fresh_ = true;
    changed_.notify_one();
}

void TrackSender::run(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "tracks out");
    auto news = std::make_unique<TrackNews>();
    while (!stop.stop_requested()) {
        std::unique_lock lock(mutex_);
        changed_.wait_for(lock, stop, heartbeat, [&] { return fresh_ || redirected_; });
        if (std::exchange(fresh_, false)) news.swap(news_);
        const bool redirected = std::exchange(redirected_, false);
        const std::optional<Destination> destination = destination_;
        lock.unlock();
        if (redirected) hang_up();
        if (destination && !stop.stop_requested()) deliver(*destination, *news);
    }
    hang_up();
}

void TrackSender::deliver(const Destination& destination, const TrackNews& news) {
    if (Clock::now() < retry_at_) return;
    const auto warn = [&](const std::string& cause) {
        if (std::exchange(last_warning_, cause) != cause)
            notify_(Severity::warning, text("tracks for ", destination.host, ":", destination.port, ": ", cause));
    };
    try {
        if (!link_) link_.emplace(protocol_, look_up(destination));
        const std::vector<SentTrack> tracks = tracks_to_send(news.tracks, news.aim, news.names, Clock::now());
        if (!link_->send(tracks)) fail(system_cause());
        if (protocol_ == TrackProtocol::tuio && tracks.size() > most_tuio_objects)
            warn(text("past the limit of ", most_tuio_objects, " in TUIO, so the newest are left out"));
    } catch (const Error& error) {
        link_.reset();
        retry_at_ = Clock::now() + retry_interval;
        warn(text(error.what(), "; trying again"));
    }
}

void TrackSender::hang_up() {
    if (link_) link_->send({});
    link_.reset();
    retry_at_ = {};
    last_warning_.clear();
}

}  // namespace followspot
