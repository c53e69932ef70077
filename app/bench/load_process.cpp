#include "app/bench/load_process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <iostream>

#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"

namespace followspot {

LoadProcess::LoadProcess(const Settings& settings) {
    std::vector<std::string> words{"followspot", "bench", "load"};
    for (const SettingDeclaration& declaration : setting_declarations()) {
        if (const std::string value = value_text(declaration.get(settings));
            declaration.name.starts_with("model.") && !value.empty())
            words.push_back(text(declaration.flag, "=", value));
    }
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail("cannot talk to a second process");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    const int error = posix_spawn(&process_, std::filesystem::read_symlink("/proc/self/exe").c_str(), &actions, nullptr,
                                  arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    socket_ = ends[0];
    if (error != 0) fail("cannot start a second process: ", std::generic_category().message(error));
}

LoadProcess::~LoadProcess() {
    close(socket_);
    waitpid(process_, nullptr, 0);
}

std::string LoadProcess::exchange_lines() {
    std::string line;
    send(socket_, "\n", 1, MSG_NOSIGNAL);
    for (char letter = 0; letter != '\n'; line += letter) {
        if (read(socket_, &letter, 1) != 1) fail("the second process has ended early");
    }
    return line;
}

void LoadProcess::start() {
    exchange_lines();
}

Json LoadProcess::stop() {
    return Json::parse(exchange_lines());
}

void bench_load(const Settings& settings, const BenchOptions& /*options*/, const Notify& /*notify*/) {
    const std::unique_ptr<CudaDetector> detector = make_cuda_detector(bench_model_of(settings), cuda_options(settings));
    detector->stage(bench_frame(), {});
    for (std::string line; std::getline(std::cin, line);) {
        std::cout << "running\n" << std::flush;
        Histogram times;
        const TimePoint start = Clock::now();
        for (pollfd input{STDIN_FILENO, POLLIN, 0}; poll(&input, 1, 0) == 0;) times.add(run_whole(*detector));
        std::getline(std::cin, line);
        std::cout << json_text(run_json({.inferences = times.summary(), .elapsed = Clock::now() - start})["inference"])
                  << '\n'
                  << std::flush;
    }
}

}  // namespace followspot
