#pragma once

#include <sys/types.h>

#include "app/run/json.h"
#include "show/settings.h"

namespace followspot {

/// A second copy of this program that runs a model on the GPU, beyond the governor's reach. It takes one line of
/// standard input to start and one to stop, and ends when that input does, so it cannot outlive its parent.
class LoadProcess {
public:
    explicit LoadProcess(const Settings& settings);
    LoadProcess(const LoadProcess&) = delete;
    LoadProcess& operator=(const LoadProcess&) = delete;
    ~LoadProcess();

    /// Returns when the model is loaded and running.
    void start();

    /// The `inference` object of a report, for the time since `start`.
    Json stop();

private:
    std::string exchange_lines();

    pid_t process_ = 0;
    int socket_ = -1;
};

}  // namespace followspot
