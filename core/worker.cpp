#include "core/worker.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <future>

namespace followspot {

void configure_thread(const char* name, Worker::Urgency urgency) {
    pthread_setname_np(pthread_self(), name);
    prctl(PR_SET_TIMERSLACK, 1);  // By default the kernel lets every sleep run 50 microseconds late.
    if (urgency == Worker::Urgency::real_time) {
        const sched_param lowest_real_time{1};
        pthread_setschedparam(pthread_self(), SCHED_RR | SCHED_RESET_ON_FORK, &lowest_real_time);
    } else if (urgency == Worker::Urgency::background) {
        constexpr int niceness = 10;
        setpriority(PRIO_PROCESS, 0, niceness);
    }
}

Worker::Worker(const char* name, Urgency urgency, std::function<void(const Repeat&)> body) {
    std::promise<void> promise;
    std::future<void> ready = promise.get_future();
    thread_ = std::jthread([this, name, urgency, body = std::move(body),
                            promise = std::move(promise)](const std::stop_token& stop) mutable {
        configure_thread(name, urgency);
        bool started = false;
        try {
            body([&](const std::function<void()>& step) {
                started = true;
                promise.set_value();
                while (!stop.stop_requested()) {
                    try {
                        step();
                    } catch (const std::exception& error) {
                        note(error);
                        std::this_thread::sleep_for(10ms);
                    }
                }
            });
        } catch (const std::exception& error) {
            started ? note(error) : promise.set_exception(std::current_exception());
        }
    });
    ready.get();
}

Worker::Worker(const char* name, const std::function<void()>& step)
    : Worker(name, Urgency::normal, [step](const Repeat& repeat) { repeat(step); }) {}

void Worker::note(const std::exception& error) {
    failure_.with([&](Failure& failure) { failure = {error.what(), Clock::now()}; });
}

std::string Worker::failure() const {
    const Failure failure = failure_.copy();
    return Clock::now() - failure.time < 1s ? failure.cause : "";
}

}  // namespace followspot
