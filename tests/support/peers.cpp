#include "tests/support/peers.h"

#include <unistd.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <utility>

#include "core/error.h"

namespace followspot::test {

Endpoint loopback(int port) {
    return local_endpoint("127.0.0.1", port);
}

int free_port() {
    // Below the ports that the system hands out by itself, and apart from those of the test that runs beside this one.
    static int next = 10000 + getpid() % 500 * 40;
    for (;; ++next) {
        try {
            const UdpSocket trial(UdpSocket::Role::listen, loopback(next));
            return next++;
        } catch (const Error&) {
            if (next > 32000) throw;
        }
    }
}

int free_tcp_port() {
    const Descriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    Endpoint own = loopback(0);
    auto* address = reinterpret_cast<sockaddr*>(&own.address);
    if (bind(listener.get(), address, own.length) != 0) fail(system_cause());
    getsockname(listener.get(), address, &own.length);
    return own.port();
}

std::string Peer::address() const {
    return text("127.0.0.1:", port());
}

std::vector<OscMessage> Peer::receive() {
    const std::optional<Datagram> datagram = socket_.receive(10ms);
    return datagram ? parse_osc(datagram->bytes).value() : std::vector<OscMessage>();
}

bool Peer::hears(const std::function<bool(const OscMessage&)>& fits) {
    for (const TimePoint end = Clock::now() + 60s; Clock::now() < end;) {
        if (std::ranges::any_of(receive(), fits)) return true;
    }
    return false;
}

Background::Background(const std::vector<std::string>& words, const std::string& log) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    const Descriptor out(open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
        posix_spawn_file_actions_adddup2(&actions, out.get(), stream);
    const int error = posix_spawnp(&pid_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) fail("cannot run ", words[0]);
}

int Background::stop() {
    if (pid_ == 0) return -1;
    int status = 0;
    kill(pid_, SIGTERM);
    waitpid(std::exchange(pid_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

std::string damaged(std::string packet, std::uint32_t seed) {
    std::minstd_rand random(seed + 1);
    random.discard(3);
    const std::string_view telling("\0\xFF\x7F,/#bsifdhTNI[", 16);
    for (auto count = random() % 4 + 1; count > 0; --count) packet[random() % packet.size()] = telling[random() % 16];
    if (random() % 3 == 0) packet.resize(random() % (packet.size() + 8));
    return packet;
}

}  // namespace followspot::test
