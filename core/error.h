#pragma once

#include <functional>
#include <sstream>
#include <stdexcept>
#include <string>

namespace followspot {

/// Streams its arguments into one string.
template <typename... Parts>
std::string text(const Parts&... parts) {
    std::ostringstream out;
    (out << ... << parts);
    return out.str();
}

/// A failure whose message is for the user: one line, with the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

template <typename... Parts>
[[noreturn]] void fail(const Parts&... parts) {
    throw Error(text(parts...));
}

/// Runs `work`, and puts `subject` (a file, a line, a layer) in front of the message of any Error from it.
template <typename Work>
auto about(const std::string& subject, Work&& work) {
    try {
        return std::forward<Work>(work)();
    } catch (const Error& error) {
        fail(subject, ": ", error.what());
    }
}

enum class Severity { info, warning };

/// Tells the user about something that does not stop the show. Any thread but the render thread may call it.
using Notify = std::function<void(Severity, const std::string&)>;

}  // namespace followspot
