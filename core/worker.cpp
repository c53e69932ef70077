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
    thread_ = std::jthread(
        [name, urgency, body = std::move(body), promise = std::move(promise)](const std::stop_token& stop) mutable {
            configure_thread(name, urgency);
            try {
                body([&](const std::function<void()>& step) {
                    promise.set_value();
                    while (!stop.stop_requested()) step();
                });
            } catch (...) {
                promise.set_exception(std::current_exception());
            }
        });
    ready.get();
}

}  // namespace followspot
