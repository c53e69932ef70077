#include "io/udp.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

constexpr int highest_port = 65535;
constexpr std::size_t largest_datagram = 65536;
/// The system may grant less.
constexpr int socket_buffer_bytes = 4 << 20;

const sockaddr* address_of(const Endpoint& endpoint) {
    return reinterpret_cast<const sockaddr*>(&endpoint.address);
}

/// IPv4 comes first, since most OSC programs listen on nothing else.
Endpoint resolve(const std::string& host, int port, int flags) {
    const addrinfo hints{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
    addrinfo* found = nullptr;
    const int status =
        getaddrinfo(lower_case(host) == "localhost" ? "127.0.0.1" : host.c_str(), text(port).c_str(), &hints, &found);
    if (status != 0 && flags == AI_NUMERICHOST) fail(excerpt(host), " is not an address such as 127.0.0.1 or 0.0.0.0");
    if (status != 0) fail(excerpt(host), ": ", gai_strerror(status));
    const addrinfo* best = found;
    while (best != nullptr && best->ai_family != AF_INET) best = best->ai_next;
    if (best == nullptr) best = found;
    Endpoint endpoint{.length = best->ai_addrlen};
    std::memcpy(&endpoint.address, best->ai_addr, best->ai_addrlen);
    freeaddrinfo(found);
    return endpoint;
}

in_addr ipv4_of(const std::string& host) {
    in_addr address{};
    if (inet_pton(AF_INET, host.c_str(), &address) != 1) fail(excerpt(host), " is not an IPv4 address");
    return address;
}

/// The network cards that have this IPv4 address, or all of them for 0.0.0.0. Only then is the loopback device one.
std::vector<unsigned> cards_with(in_addr address) {
    std::vector<unsigned> cards;
    ifaddrs* all = nullptr;
    if (getifaddrs(&all) != 0) fail("the network cards cannot be listed: ", system_cause());
    for (const ifaddrs* card = all; card != nullptr; card = card->ifa_next) {
        if (card->ifa_addr == nullptr || card->ifa_addr->sa_family != AF_INET) continue;
        if ((card->ifa_flags & IFF_LOOPBACK) != 0 && address.s_addr != INADDR_ANY) continue;
        const in_addr own = reinterpret_cast<const sockaddr_in*>(card->ifa_addr)->sin_addr;
        const unsigned index = if_nametoindex(card->ifa_name);
        if ((address.s_addr == INADDR_ANY || address.s_addr == own.s_addr) && std::ranges::count(cards, index) == 0)
            cards.push_back(index);
    }
    freeifaddrs(all);
    return cards;
}

}  // namespace

std::string Endpoint::host() const {
    std::array<char, NI_MAXHOST> name{};
    getnameinfo(address_of(*this), length, name.data(), name.size(), nullptr, 0, NI_NUMERICHOST);
    return name.data();
}

int Endpoint::port() const {
    std::array<char, NI_MAXSERV> name{};
    getnameinfo(address_of(*this), length, nullptr, 0, name.data(), name.size(), NI_NUMERICSERV);
    return static_cast<int>(parse_number(name.data()).value_or(0));
}

Endpoint Endpoint::with_port(int port) const {
    return local_endpoint(host(), port);
}

Endpoint local_endpoint(const std::string& address, int port) {
    return resolve(address, port, AI_NUMERICHOST);
}

Destination parse_destination(std::string_view host_and_port) {
    const std::string_view whole = trimmed(host_and_port);
    const std::size_t colon = whole.rfind(':');
    std::string_view host = whole.substr(0, colon == std::string_view::npos ? 0 : colon);
    const double port = parse_number(whole.substr(colon + 1)).value_or(0);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    if (host.empty() || port < 1 || port > highest_port || port != std::floor(port))
        fail(excerpt(whole), " is not HOST:PORT with a port from 1 to ", highest_port);
    return {std::string(host), static_cast<int>(port)};
}

Endpoint look_up(const Destination& destination) {
    return resolve(destination.host, destination.port, 0);
}

std::string listening_problem() {
    if (errno == EADDRINUSE) return "it is in use";
    return errno == EADDRNOTAVAIL || errno == ENODEV ? "this machine does not have that address" : system_cause();
}

UdpSocket::UdpSocket(Role role, const Endpoint& endpoint, const std::string& via)
    : socket_(socket(endpoint.address.ss_family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)),
      buffer_(largest_datagram) {
    const bool listens = role != Role::talk;
    const int broadcast = listens ? 0 : 1;
    setsockopt(socket_.get(), SOL_SOCKET, SO_BROADCAST, &broadcast, sizeof broadcast);
    setsockopt(socket_.get(), SOL_SOCKET, listens ? SO_RCVBUF : SO_SNDBUF, &socket_buffer_bytes,
               sizeof socket_buffer_bytes);
    if (!via.empty()) {
        const in_addr card = ipv4_of(via);
        if (setsockopt(socket_.get(), IPPROTO_IP, IP_MULTICAST_IF, &card, sizeof card) != 0)
            fail("via=", via, ": this machine does not have that address");
    }
    Endpoint target = endpoint;
    if (role == Role::listen_to_all && endpoint.address.ss_family == AF_INET) {
        const in_addr address = ipv4_of(endpoint.host());
        cards_ = cards_with(address);
        // A socket that is bound to an address hears no broadcast, so it is bound to that address's card instead.
        if (address.s_addr != INADDR_ANY && !cards_.empty()) {
            if (setsockopt(socket_.get(), SOL_SOCKET, SO_BINDTOIFINDEX, cards_.data(), sizeof cards_[0]) != 0)
                fail("cannot listen on the network card of ", endpoint.host(), ": ", system_cause());
            target = local_endpoint("0.0.0.0", endpoint.port());
        }
    }
    if ((listens ? bind : connect)(socket_.get(), address_of(target), target.length) == 0) return;
    const std::string cause = listens ? listening_problem() : system_cause();
    fail("UDP port ", endpoint.port(), " of ", endpoint.host(), ": ", cause);
}

void UdpSocket::join(const std::string& group) {
    const in_addr address = ipv4_of(group);
    if (!IN_MULTICAST(ntohl(address.s_addr))) fail(group, " is not a multicast group");
    bool joined = cards_.empty();
    for (const unsigned card : cards_) {
        const ip_mreqn request{.imr_multiaddr = address, .imr_ifindex = static_cast<int>(card)};
        joined |= setsockopt(socket_.get(), IPPROTO_IP, IP_ADD_MEMBERSHIP, &request, sizeof request) == 0;
    }
    if (!joined) fail("the multicast group ", group, " cannot be joined: ", system_cause());
}

Endpoint UdpSocket::local() const {
    Endpoint endpoint;
    getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&endpoint.address), &endpoint.length);
    return endpoint;
}

std::optional<Datagram> UdpSocket::receive(Duration timeout) {
    pollfd wanted{socket_.get(), POLLIN};
    if (poll(&wanted, 1, static_cast<int>(std::ceil(to_ms(std::max(timeout, Duration::zero()))))) <= 0)
        return std::nullopt;
    Endpoint sender;
    const ssize_t size = recvfrom(socket_.get(), buffer_.data(), buffer_.size(), 0,
                                  reinterpret_cast<sockaddr*>(&sender.address), &sender.length);
    if (size < 0) return std::nullopt;
    return Datagram{{buffer_.data(), static_cast<std::size_t>(size)}, sender};
}

bool UdpSocket::send(std::string_view bytes, const Endpoint& to) const {
    const auto attempt = [&] {
        return sendto(socket_.get(), bytes.data(), bytes.size(), 0, address_of(to), to.length) >= 0;
    };
    // That nobody took an earlier datagram is reported in place of sending this one.
    return attempt() || (errno == ECONNREFUSED && attempt());
}

}  // namespace followspot
