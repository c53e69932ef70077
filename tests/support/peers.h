#pragma once

// The other ends of the network, all on the loopback address and on ports that the system picks.

#include <functional>

#include "io/osc.h"
#include "io/udp.h"

namespace followspot::test {

Endpoint loopback(int port);

/// One that was free a moment ago.
int free_port();
int free_tcp_port();

/// Sends and takes OSC.
class Peer {
public:
    int port() const { return socket_.local().port(); }
    std::string address() const;  ///< HOST:PORT.

    void send_packet(int port, std::string_view packet) const { socket_.send(packet, loopback(port)); }
    void send(int port, const OscMessage& message) const { send_packet(port, osc_bytes(message)); }

    /// The messages of the next packet; none if nothing comes within a moment.
    std::vector<OscMessage> receive();

    /// Reads until a message fits. False if none does for a long time.
    bool hears(const std::function<bool(const OscMessage&)>& fits);

private:
    UdpSocket socket_{UdpSocket::Role::listen, loopback(0)};
};

/// A program that runs beside the test, with its output and its messages in a file.
class Background {
public:
    Background(const std::vector<std::string>& words, const std::string& log);
    Background(const Background&) = delete;
    Background& operator=(const Background&) = delete;
    ~Background() { stop(); }

    /// Asks it to end, and returns its exit status.
    int stop();

private:
    int pid_ = 0;
};

/// A packet that is no OSC, or only nearly, made from one that is.
std::string damaged(std::string packet, std::uint32_t seed);

}  // namespace followspot::test
