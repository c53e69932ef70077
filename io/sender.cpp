#include "io/sender.h"

#include <utility>

namespace followspot {

Sender::Sender(std::string_view protocol, SinkAddress address, Notify notify)
    : address_(std::move(address)), notify_(std::move(notify)) {
    connection_.with([&](Connection& connection) {
        connection.name = text(protocol, " to ", address_.destination.host, ":", address_.destination.port);
    });
}

void Sender::send(std::size_t objects, const Encode& encode) {
    constexpr Duration retry_interval = 2s;
    if (Clock::now() < retry_at_) return;
    try {
        if (!socket_) {
            to_ = look_up(address_.destination);
            own_host_ = socket_.emplace(UdpSocket::Role::talk, to_, address_.via).local().host();
        }
        const std::vector<std::string> packets = encode(own_host_);
        std::uint64_t dropped = 0;
        for (const std::string& packet : packets) {
            if (socket_->send(packet, to_)) continue;
            if (errno != EAGAIN && errno != ENOBUFS && errno != ECONNREFUSED) fail(system_cause());
            ++dropped;
        }
        connection_.with([&](Connection& connection) {
            if (!packets.empty()) connection.note(text(objects, objects == 1 ? " object" : " objects"), Clock::now());
            connection.dropped += dropped;
            connection.fault.clear();
        });
    } catch (const std::exception& error) {
        socket_.reset();
        retry_at_ = Clock::now() + retry_interval;
        connection_.with([&](Connection& connection) { connection.fault = error.what(); });
        warn(text(error.what(), "; trying again"));
    }
}

void Sender::warn(const std::string& cause) {
    const Destination& to = address_.destination;
    if (std::exchange(last_warning_, cause) != cause)
        notify_(Severity::warning, text("tracks for ", to.host, ":", to.port, ": ", cause));
}

}  // namespace followspot
