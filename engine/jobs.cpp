#include "engine/jobs.h"

#include <malloc.h>

#include <utility>

#include "core/time.h"

namespace followspot {
namespace {

bool has_ended(const std::shared_future<void>& work) {
    return work.wait_for(0s) == std::future_status::ready;
}

void release(Part& part) {
    part.reset();
    // The allocator would keep what each load has used in a pool of that thread's, where nothing else can have it.
    malloc_trim(0);
}

}  // namespace

bool Jobs::Job::is_done() const {
    return has_ended(done);
}

std::size_t Jobs::busy() {
    threads_.remove_if([](const auto& thread) { return has_ended(thread.second); });
    return threads_.size();
}

std::shared_future<void> Jobs::run(const std::string& device, std::function<void()> work) {
    busy();
    std::shared_future<void> before;
    for (const auto& [its_device, thread] : threads_) {
        if (!device.empty() && its_device == device) before = thread;
    }
    // What the closure holds would otherwise live as long as the future.
    auto body = [before, work = std::move(work)]() mutable {
        if (before.valid()) std::exchange(before, {}).wait();
        std::exchange(work, nullptr)();
    };
    return threads_.emplace_back(device, std::async(std::launch::async, std::move(body))).second;
}

std::shared_ptr<Jobs::Job> Jobs::start(const std::string& device, Make make) {
    auto job = std::make_shared<Job>(Job{device});
    job->done = run(device, [job, cancelled = job->stop.get_token(), make = std::move(make)] {
        try {
            if (!cancelled.stop_requested()) job->part = make(cancelled);
        } catch (const std::exception& error) {
            job->failure = error.what();
        }
    });
    return job;
}

void Jobs::cancel(const std::shared_ptr<Job>& job) {
    job->stop.request_stop();
    if (job->is_done() && !job->part) return;
    run(job->device, [job] {
        job->done.wait();
        release(job->part);
    });
}

void Jobs::retire(const std::string& device, Part part) {
    run(device, [held = std::make_shared<Part>(std::move(part))] {
        while (held->use_count() > 1) std::this_thread::sleep_for(2ms);
        release(*held);
    });
}

}  // namespace followspot
