#pragma once

// PJLink class 1, which most installed projectors speak.

#include <condition_variable>
#include <thread>

#include "core/error.h"
#include "io/connection.h"
#include "io/udp.h"

namespace followspot {

/// From HOST or HOST:PORT. Throws.
Destination parse_projector_address(std::string_view address);

/// What must go before the first command, for a projector's first line. Throws.
std::string pjlink_login(std::string_view greeting, const std::string& password);

/// The value in the answer to a command such as POWR. Throws if the projector refuses, with the cause in words.
std::string pjlink_value(std::string_view command, std::string_view answer);

/// The values of LAMP and ERST in words. The second is empty if all is well. Both throw for a malformed one.
std::string pjlink_lamps(std::string_view value);
std::string pjlink_errors(std::string_view value);

/// Switches one projector and watches it, from a thread of its own. Any thread.
class PjlinkProjector {
public:
    /// It is asked every `interval`, and ten times as often until it is as it should be.
    PjlinkProjector(Destination destination, std::string password, Notify notify, Duration interval = 30s);

    /// While on is wanted it is switched on whenever it is found off, as after a power cut of its own. It is switched
    /// off only once, so that someone can work with it after hours.
    void want_power(bool on);

    Connection connection() const;

private:
    void run(const std::stop_token& stop);
    bool visit(std::optional<bool> power, const std::stop_token& stop);
    void report(const std::string& fault);

    Destination destination_;
    std::string password_;
    Notify notify_;
    Duration interval_;

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::optional<bool> wanted_;
    Connection connection_;

    std::jthread thread_;
};

}  // namespace followspot
