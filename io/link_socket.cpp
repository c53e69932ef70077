#include "io/link_socket.h"

#include <sys/eventfd.h>
#include <zmq.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "io/link_messages.h"

namespace followspot {
namespace {

template <typename Number>
void set_option(void* socket, int option, Number value) {
    zmq_setsockopt(socket, option, &value, sizeof value);
}

std::string address_of(void* socket, const std::string& host, int port) {
    const bool is_ipv6 = host.find(':') != std::string::npos;
    set_option(socket, ZMQ_IPV6, is_ipv6 ? 1 : 0);
    return is_ipv6 ? text("tcp://[", host, "]:", port) : text("tcp://", host, ":", port);
}

}  // namespace

LinkSocket::LinkSocket(int type, std::size_t largest_message)
    : woken_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      context_(zmq_ctx_new(), zmq_ctx_term),
      socket_(zmq_socket(context_.get(), type), zmq_close),
      leads_(type == ZMQ_ROUTER) {
    constexpr int most_queued = 8, heartbeat_ms = 250, silence_ms = 1500;
    if (!socket_) fail(zmq_strerror(zmq_errno()));
    set_option(socket_.get(), ZMQ_LINGER, 0);
    set_option(socket_.get(), ZMQ_MAXMSGSIZE, static_cast<std::int64_t>(largest_message));
    set_option(socket_.get(), ZMQ_SNDHWM, most_queued);
    set_option(socket_.get(), ZMQ_RCVHWM, most_queued);
    // TCP alone would take minutes to give up on a cable that has been pulled, and longer and longer to try again.
    set_option(socket_.get(), ZMQ_HEARTBEAT_IVL, heartbeat_ms);
    set_option(socket_.get(), ZMQ_HEARTBEAT_TIMEOUT, silence_ms);
    set_option(socket_.get(), ZMQ_CONNECT_TIMEOUT, silence_ms);
    set_option(socket_.get(), ZMQ_HANDSHAKE_IVL, silence_ms);
}

LinkSocket::LinkSocket(const Endpoint& own) : LinkSocket(ZMQ_ROUTER, largest_ping) {
    set_option(socket_.get(), ZMQ_ROUTER_MANDATORY, 1);
    if (zmq_bind(socket_.get(), address_of(socket_.get(), own.host(), own.port()).c_str()) != 0)
        fail("TCP port ", own.port(), " of ", own.host(), ": ", listening_problem());
}

LinkSocket::LinkSocket(const Destination& leader) : LinkSocket(ZMQ_DEALER, largest_link_message) {
    // A ping that waited for the connection would say nothing of the clocks.
    set_option(socket_.get(), ZMQ_IMMEDIATE, 1);
    if (zmq_connect(socket_.get(), address_of(socket_.get(), leader.host, leader.port).c_str()) != 0)
        fail(excerpt(leader.host), " is not a host's name or address");
}

std::optional<LinkSocket::Message> LinkSocket::receive(Duration timeout) {
    std::array<zmq_pollitem_t, 2> wanted{{{socket_.get(), 0, ZMQ_POLLIN, 0}, {nullptr, woken_.get(), ZMQ_POLLIN, 0}}};
    zmq_poll(wanted.data(), wanted.size(), std::lround(std::ceil(to_ms(std::max(timeout, Duration::zero())))));
    eventfd_t wakes = 0;
    eventfd_read(woken_.get(), &wakes);
    std::optional<Message> message;
    for (bool has_more = true; has_more;) {
        zmq_msg_t part;
        zmq_msg_init(&part);
        const bool has_part = zmq_msg_recv(&part, socket_.get(), ZMQ_DONTWAIT) >= 0;
        if (has_part) {
            std::string& content = message ? message->bytes : leads_ ? message.emplace().peer : message.emplace().bytes;
            content.assign(static_cast<const char*>(zmq_msg_data(&part)), zmq_msg_size(&part));
        }
        has_more = has_part && zmq_msg_more(&part) != 0;
        zmq_msg_close(&part);
    }
    return message;
}

bool LinkSocket::send(const std::string& peer, std::string_view bytes) {
    if (leads_ && zmq_send(socket_.get(), peer.data(), peer.size(), ZMQ_DONTWAIT | ZMQ_SNDMORE) < 0) return false;
    return zmq_send(socket_.get(), bytes.data(), bytes.size(), ZMQ_DONTWAIT) >= 0;
}

void LinkSocket::wake() const {
    eventfd_write(woken_.get(), 1);
}

}  // namespace followspot
