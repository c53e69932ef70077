#pragma once

#include <sys/socket.h>

#include <optional>
#include <string>
#include <vector>

#include "core/descriptor.h"
#include "core/time.h"

namespace followspot {

/// An IPv4 or IPv6 address with a port.
struct Endpoint {
    sockaddr_storage address{};
    socklen_t length = sizeof(sockaddr_storage);

    std::string host() const;  ///< In numbers.
    int port() const;
    Endpoint with_port(int port) const;
};

/// For an address in numbers, or localhost. Looks no name up. Throws.
Endpoint local_endpoint(const std::string& address, int port);

struct Destination {
    std::string host;
    int port = 0;
};

/// From HOST:PORT or [IPV6]:PORT. Throws.
Destination parse_destination(std::string_view host_and_port);

/// May wait seconds for a name server. Throws.
Endpoint look_up(const Destination& destination);

/// Why a port could not be listened on, from errno.
std::string listening_problem();

struct Datagram {
    std::string_view bytes;  ///< They live until the next one is received.
    Endpoint sender;
};

/// One thread may receive while others send.
class UdpSocket {
public:
    enum class Role {
        listen,  ///< On the endpoint.
        talk,    ///< To it.
        /// Also to the broadcasts on that address's network card. On the loopback address it is the same as `listen`.
        listen_to_all
    };

    /// Throws, naming the endpoint and the cause. `via` is the IPv4 address of the card that multicast leaves by.
    UdpSocket(Role role, const Endpoint& endpoint, const std::string& via = {});

    /// After `listen_to_all`: takes an IPv4 multicast group too, on that card or on all. Does nothing on the loopback
    /// address. Throws.
    void join(const std::string& group);

    Endpoint local() const;

    std::optional<Datagram> receive(Duration timeout);

    /// Never blocks. False, with errno set, if the system did not take it.
    bool send(std::string_view bytes, const Endpoint& to) const;

private:
    Descriptor socket_;
    std::vector<char> buffer_;
    std::vector<unsigned> cards_;  ///< The indices of those that it takes broadcasts from.
};

}  // namespace followspot
