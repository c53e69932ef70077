#pragma once

#include <functional>
#include <string>
#include <thread>

#include "core/mailbox.h"
#include "core/time.h"

namespace followspot {

/// A thread that sets itself up, and then steps until the worker is destroyed.
class Worker {
public:
    enum class Urgency {
        background,  ///< Yields to everything else, and so do the threads that it starts.
        normal,
        real_time  ///< Where the system allows it.
    };

    /// Calls `step` again and again, and returns when it is time to stop. A step that throws is followed by a short
    /// pause and the next step.
    using Repeat = std::function<void(const std::function<void()>& step)>;

    /// `body` sets up, calls `repeat`, and cleans up. The constructor returns once it has called `repeat`, and
    /// throws what it threw before that.
    Worker(const char* name, Urgency urgency, std::function<void(const Repeat& repeat)> body);

    /// For a thread with nothing to set up.
    Worker(const char* name, const std::function<void()>& step);

    /// Any thread. What a step has thrown within the last second; empty if none has.
    std::string failure() const;

private:
    struct Failure {
        std::string cause;
        TimePoint time;
    };

    void note(const std::exception& error);

    Guarded<Failure> failure_;
    std::jthread thread_;
};

/// Names the calling thread, and asks for precise sleeps and its share of the CPU.
void configure_thread(const char* name, Worker::Urgency urgency);

}  // namespace followspot
