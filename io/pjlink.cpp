#include "io/pjlink.h"

#include <glib.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "core/text.h"
#include "show/parameter.h"

namespace followspot {
namespace {

constexpr int usual_port = 4352;
constexpr std::size_t longest_line = 136;
constexpr Duration patience = 5s;

/// The projector has understood, but cannot or will not do it.
struct Refused : Error {
    using Error::Error;
};

/// One TCP connection. Every call throws if it fails, takes too long, or is told to stop.
class Conversation {
public:
    Conversation(const Endpoint& to, const std::string& password, std::stop_token stop)
        : socket_(socket(to.address.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)), stop_(std::move(stop)) {
        if (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&to.address), to.length) != 0 &&
            errno != EINPROGRESS)
            fail(system_cause());
        login_ = pjlink_login(read_line(), password);
    }

    std::string ask(std::string_view command, std::string_view value = "?") {
        const std::string line = text(std::exchange(login_, {}), "%1", command, ' ', value, '\r');
        if (send(socket_.get(), line.data(), line.size(), MSG_NOSIGNAL) < 0) fail(system_cause());
        return pjlink_value(command, read_line());
    }

private:
    std::string read_line() {
        constexpr int slice_ms = 50;
        std::string line;
        for (const TimePoint end = Clock::now() + patience; Clock::now() < end && !stop_.stop_requested();) {
            if (pollfd wanted{socket_.get(), POLLIN}; poll(&wanted, 1, slice_ms) <= 0) continue;
            char letter = 0;
            const ssize_t count = recv(socket_.get(), &letter, 1, 0);
            if (count <= 0) fail(count == 0 ? "it has closed the connection" : system_cause());
            if (letter == '\r') return line;
            // Some projectors follow a line with one of these.
            if (letter != '\n' && letter != '\0') line += letter;
            if (line.size() > longest_line) fail("its answer is too long for PJLink");
        }
        fail("it does not answer");
    }

    Descriptor socket_;
    std::stop_token stop_;
    std::string login_;
};

bool is_digits(std::string_view words) {
    return !words.empty() && words.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

Destination parse_projector_address(std::string_view address) {
    const bool has_port = address.find(':') != std::string_view::npos && !address.ends_with(']');
    return parse_destination(has_port ? std::string(address) : text(address, ":", usual_port));
}

std::string pjlink_login(std::string_view greeting, const std::string& password) {
    constexpr std::string_view with_password = "pjlink 1 ";
    if (lower_case(trimmed(greeting)) == "pjlink 0") return "";
    if (!lower_case(greeting).starts_with(with_password)) fail(excerpt(greeting), " is not PJLink's greeting");
    if (password.empty()) fail("it needs a password: set schedule.password");
    const std::string salted = text(trimmed(greeting.substr(with_password.size())), password);
    return std::unique_ptr<char, void (*)(void*)>(g_compute_checksum_for_string(G_CHECKSUM_MD5, salted.c_str(), -1),
                                                  g_free)
        .get();
}

std::string pjlink_value(std::string_view command, std::string_view answer) {
    const std::string start = lower_case(text("%1", command, "="));
    if (lower_case(answer) == "pjlink erra") fail("the password is wrong");
    if (!lower_case(answer).starts_with(start)) fail(excerpt(answer), " is no answer to ", command);
    const std::string_view value = trimmed(answer.substr(start.size()));
    const std::string word = lower_case(value);
    if (word == "err1" || word == "err2" || word == "err3") throw Refused(text("it does not take ", command, " now"));
    if (word == "err4") throw Refused("it reports that it has failed");
    return std::string(value);
}

std::string pjlink_lamps(std::string_view value) {
    const std::vector<std::string> fields = items_of(value, ' ');
    if (fields.empty() || fields.size() % 2 != 0 || !std::ranges::all_of(fields, is_digits))
        fail(excerpt(value), " is not a list of lamps");
    std::string words = fields.size() > 2 ? "lamps " : "lamp ";
    for (std::size_t i = 0; i < fields.size(); i += 2) words += text(i > 0 ? ", " : "", fields[i], " h");
    return words;
}

std::string pjlink_errors(std::string_view value) {
    constexpr std::array parts{"fan", "lamp", "temperature", "cover", "filter", "other"};
    if (value.size() != parts.size() || !is_digits(value)) fail(excerpt(value), " is not a list of errors");
    std::string words;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (value[i] != '0')
            words += text(words.empty() ? "" : ", ", parts[i], value[i] == '1' ? " warning" : " error");
    }
    return words;
}

PjlinkProjector::PjlinkProjector(Destination destination, std::string password, Notify notify, Duration interval)
    : destination_(std::move(destination)),
      password_(std::move(password)),
      notify_(std::move(notify)),
      interval_(interval),
      connection_{text("Projector ", destination_.host, ":", destination_.port)},
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void PjlinkProjector::want_power(bool on) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(wanted_, on) != on) changed_.notify_one();
}

Connection PjlinkProjector::connection() const {
    const std::lock_guard lock(mutex_);
    return connection_;
}

void PjlinkProjector::run(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "pjlink");
    std::optional<bool> reached;
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        const std::optional<bool> wanted = wanted_;
        lock.unlock();
        bool is_settled = false;
        try {
            is_settled = visit(wanted == false && reached == false ? std::nullopt : wanted, stop);
        } catch (const std::exception& error) {
            if (!stop.stop_requested()) report(error.what());
        }
        if (is_settled || wanted != false) reached = wanted;
        lock.lock();
        changed_.wait_for(lock, stop, is_settled ? interval_ : interval_ / 10, [&] { return wanted_ != wanted; });
    }
}

/// True if it is as it should be.
bool PjlinkProjector::visit(std::optional<bool> power, const std::stop_token& stop) {
    constexpr std::array states{"off", "on", "cooling down", "warming up"};
    Conversation conversation(look_up(destination_), password_, stop);
    std::string refusal;
    const auto ask = [&](const char* command, const char* value, bool matters) -> std::string {
        try {
            return conversation.ask(command, value);
        } catch (const Refused& refused) {
            if (matters) refusal = refused.what();
            return "";
        }
    };
    const std::string state = ask("POWR", "?", true);
    const bool is_known = state.size() == 1 && state[0] >= '0' && state[0] <= '3';
    if (!is_known && refusal.empty()) fail(excerpt(state), " is not a state of power");
    // It takes no orders while it warms up or cools down.
    if (power && state == (*power ? "0" : "1")) ask("POWR", *power ? "1" : "0", true);
    // A laser projector has no lamp, and some say little while they are off.
    const std::string lamps = ask("LAMP", "?", false), errors = ask("ERST", "?", false);
    const std::string words =
        text(is_known ? states[state[0] - '0'] : "unknown", lamps.empty() ? "" : "; " + pjlink_lamps(lamps));
    const std::string fault = errors.empty() ? "" : pjlink_errors(errors);
    report(fault.empty() ? refusal : fault);
    std::unique_lock lock(mutex_);
    const bool is_news = split(connection_.last_message, ';').front() != split(words, ';').front();
    connection_.note(words, Clock::now());
    lock.unlock();
    if (is_news) notify_(Severity::info, text(connection_.name, ": ", words));
    return !power || state == (*power ? "1" : "0");
}

void PjlinkProjector::report(const std::string& fault) {
    std::unique_lock lock(mutex_);
    const bool is_news = std::exchange(connection_.fault, fault) != fault;
    lock.unlock();
    if (is_news && !fault.empty()) notify_(Severity::warning, text(connection_.name, ": ", fault));
}

}  // namespace followspot
