#pragma once

#include <functional>

#include "core/mailbox.h"
#include "io/sink.h"

namespace followspot {

/// Sends to one destination whatever becomes of it: it looks the name up, tries again after a failure, and warns once.
/// One thread at a time, which may have to wait for a name server.
class Sender {
public:
    /// It is given this machine's address.
    using Encode = std::function<std::vector<std::string>(const std::string& own_host)>;

    Sender(std::string_view protocol, SinkAddress address, Notify notify);

    /// `encode` is not called while the destination cannot be reached.
    void send(std::size_t objects, const Encode& encode);

    /// Unless it was the last warning too.
    void warn(const std::string& cause);

    bool is_open() const { return socket_.has_value(); }

    /// Any thread.
    Connection connection() const { return connection_.copy(); }

private:
    SinkAddress address_;
    Notify notify_;
    Endpoint to_;
    std::optional<UdpSocket> socket_;
    std::string own_host_, last_warning_;
    TimePoint retry_at_;
    Guarded<Connection> connection_;
};

}  // namespace followspot
