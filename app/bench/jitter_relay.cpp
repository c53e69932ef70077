#include "app/bench/jitter_relay.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "core/error.h"
#include "io/udp.h"

namespace followspot {
namespace {

sockaddr* address_of(Endpoint& endpoint) {
    return reinterpret_cast<sockaddr*>(&endpoint.address);
}

int tcp_socket(int flags = 0) {
    const int made = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), on = 1;
    setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return made;
}

int listen_on_any_port(const Descriptor& listener) {
    Endpoint own = local_endpoint("127.0.0.1", 0);
    if (bind(listener.get(), address_of(own), own.length) != 0 || listen(listener.get(), 4) != 0)
        fail("no TCP port can be had: ", system_cause());
    getsockname(listener.get(), address_of(own), &own.length);
    return own.port();
}

}  // namespace

int free_tcp_port() {
    return listen_on_any_port(Descriptor(tcp_socket()));
}

JitterRelay::JitterRelay(int to_port, Duration jitter)
    : listener_(tcp_socket(SOCK_NONBLOCK)),
      port_(listen_on_any_port(listener_)),
      to_port_(to_port),
      jitter_(jitter),
      thread_("relay", [this] { step(); }) {}

void JitterRelay::step() {
    std::this_thread::sleep_for(250us);
    if (cut_) return;
    if (const int caller = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC); caller >= 0) {
        ends_.emplace();
        (*ends_)[0].socket.emplace(caller);
        Endpoint to = local_endpoint("127.0.0.1", to_port_);
        if (connect((*ends_)[1].socket.emplace(tcp_socket()).get(), address_of(to), to.length) != 0) ends_.reset();
    }
    for (std::size_t side = 0; ends_ && side < 2; ++side) {
        End &own = (*ends_)[side], &other = (*ends_)[1 - side];
        for (; !own.to_send.empty() && own.to_send.front().first <= Clock::now(); own.to_send.pop_front())
            send(own.socket->get(), own.to_send.front().second.data(), own.to_send.front().second.size(), MSG_NOSIGNAL);
        std::array<char, 4096> piece{};
        const ssize_t count = recv(own.socket->get(), piece.data(), piece.size(), MSG_DONTWAIT);
        if (count > 0)
            other.to_send.emplace_back(Clock::now() + scaled(jitter_, std::uniform_real_distribution()(random_)),
                                       std::string(piece.data(), count));
        if (count == 0 || (count < 0 && errno != EAGAIN)) ends_.reset();
    }
}

}  // namespace followspot
