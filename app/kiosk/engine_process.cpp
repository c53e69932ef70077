#include "app/kiosk/engine_process.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>

namespace followspot {
namespace {

constexpr std::size_t longest_line = 4096;

/// A process that is stuck inside a driver cannot be killed, and must not take the supervisor with it.
constexpr Duration time_to_die = 3s;

using Words = std::unique_ptr<char*, decltype(&g_strfreev)>;

Words own_command_line() {
    // Read once: after an upgrade the link names a deleted file.
    static const std::string program = std::filesystem::read_symlink("/proc/self/exe");
    GStrvBuilder* words = g_strv_builder_new();
    g_strv_builder_add(words, program.c_str());
    std::ifstream in("/proc/self/cmdline");
    for (std::string word; std::getline(in, word, '\0');) g_strv_builder_add(words, word.c_str());
    Words result(g_strv_builder_end(words), g_strfreev);
    g_strv_builder_unref(words);
    return result;
}

}  // namespace

EngineProcess::EngineProcess(const EngineCommand& command, int memory, Notify notify) : notify_(std::move(notify)) {
    const Words arguments = own_command_line();
    const Words environment(g_environ_setenv(g_get_environ(), engine_variable, "1", TRUE), g_strfreev);
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
        fail("cannot talk to the engine: ", std::generic_category().message(errno));
    link_ = ends[0];
    order(command);

    const auto die_with_parent = [](void*) { prctl(PR_SET_PDEATHSIG, SIGKILL); };
    GError* error = nullptr;
    g_spawn_async_with_pipes_and_fds(nullptr, arguments.get(), environment.get(),
                                     static_cast<GSpawnFlags>(G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO),
                                     die_with_parent, nullptr, ends[1], -1, -1, &memory, &engine_memory, 1, &process_,
                                     nullptr, nullptr, &messages_, &error);
    close(ends[1]);
    if (error != nullptr) {
        const std::unique_ptr<GError, decltype(&g_error_free)> owned(error, g_error_free);
        close(link_);
        fail("cannot start the engine: ", error->message);
    }
    fcntl(messages_, F_SETFL, O_NONBLOCK);
}

EngineProcess::~EngineProcess() {
    if (!status_) kill(process_, SIGKILL);
    wait_for(time_to_die);
    close(link_);
    close(messages_);
}

std::optional<int> EngineProcess::poll() {
    int status = 0;
    if (!status_ && waitpid(process_, &status, WNOHANG) == process_) status_ = status;
    pass_on_messages();
    return status_;
}

std::optional<int> EngineProcess::stop(Duration patience) {
    shutdown(link_, SHUT_WR);
    if (!status_) kill(process_, SIGCONT);
    return wait_for(patience);
}

std::optional<int> EngineProcess::wait_for(Duration patience) {
    for (const TimePoint end = Clock::now() + patience; !poll() && Clock::now() < end;)
        std::this_thread::sleep_for(10ms);
    return status_;
}

void EngineProcess::pass_on_messages() {
    constexpr std::string_view prefix = "followspot: ";
    std::array<char, 1 << 16> buffer;  // All that a pipe holds.
    const ssize_t count = std::max<ssize_t>(0, read(messages_, buffer.data(), buffer.size()));
    for (const char letter : std::string_view(buffer.data(), count)) {
        if (letter != '\n') line_ += letter;
        if (line_.empty() || (letter != '\n' && line_.size() < longest_line)) continue;
        notify_(Severity::info, line_.substr(line_.starts_with(prefix) ? prefix.size() : 0));
        line_.clear();
    }
}

}  // namespace followspot
