#pragma once

#include <memory>

#include "io/udp.h"

namespace followspot {

/// ZeroMQ over TCP, which connects again by itself. One thread at a time, but for `wake`.
class LinkSocket {
public:
    /// A leader's. Throws, naming the port and the cause.
    explicit LinkSocket(const Endpoint& own);
    /// A follower's. It does not wait for the leader.
    explicit LinkSocket(const Destination& leader);

    struct Message {
        std::string peer;  ///< Tells a leader's followers apart.
        std::string bytes;
    };

    std::optional<Message> receive(Duration timeout);

    /// Never waits. False if the peer is gone, or too far behind.
    bool send(const std::string& peer, std::string_view bytes);

    /// Any thread. Ends the wait in `receive`.
    void wake() const;

private:
    LinkSocket(int type, std::size_t largest_message);

    Descriptor woken_;
    std::unique_ptr<void, int (*)(void*)> context_, socket_;
    bool leads_;
};

}  // namespace followspot
