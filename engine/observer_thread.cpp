#include "engine/observer_thread.h"

#include <utility>

#include "core/wait.h"
#include "gpu/interop_ring.h"

namespace followspot {

ObserverThread::ObserverThread(ObserverLinks links, std::shared_ptr<Observer> first, GlContext* context,
                               std::size_t outputs)
    : links_(std::move(links)) {
    links_.deliver = [this, deliver = std::move(links_.deliver)](Observation observation) {
        deliver(std::move(observation));
        delivered_ = true;
    };
    configure(links_.options, links_.venue);
    use(std::move(first));
    thread_.emplace("observer", Worker::Urgency::normal, [this, context, outputs](const Worker::Repeat& repeat) {
        std::optional<CurrentContext> current;
        std::optional<InteropRing> ring;
        if (context != nullptr) {
            current.emplace(*context);
            links_.slot_writer = &ring.emplace(outputs);
        }
        if (context != nullptr) step();
        repeat([this] { step(); });
        if (observer_) observer_->stop();
    });
}

void ObserverThread::use(std::shared_ptr<Observer> observer) {
    wanted_.with([&](Wanted& wanted) { wanted.observer.swap(observer); });
    changed_ = true;
}

void ObserverThread::configure(const DetectOptions& options, std::shared_ptr<const Venue> venue) {
    wanted_.with([&](Wanted& wanted) {
        wanted.options = options;
        wanted.venue.swap(venue);
    });
    changed_ = true;
}

ObserverReport ObserverThread::report() const {
    ObserverReport report = report_.copy();
    report.silence = Clock::now() - last_step_.load();
    return report;
}

void ObserverThread::take_wanted() {
    Wanted wanted = wanted_.copy();
    links_.options = wanted.options;
    links_.venue = std::move(wanted.venue);
    if (wanted.observer == observer_) return;
    const std::shared_ptr<Observer> old = std::exchange(observer_, std::move(wanted.observer));
    report_.with([](ObserverReport& report) { report = {}; });
    last_warning_.clear();
    if (old) old->stop();
}

void ObserverThread::publish_status(bool failed) {
    ObserverStatus status = observer_->status();
    const bool is_new = report_.with([&](ObserverReport& report) {
        const bool differs = report.name.empty() || report.on_gpu != status.on_gpu;
        static_cast<ObserverStatus&>(report) = status;
        if (std::exchange(delivered_, false) && !failed) report.failure.clear();
        return differs;
    });
    if (is_new) links_.notify(Severity::info, describe(status));
}

void ObserverThread::step() {
    constexpr Duration longest_rest = 20ms;
    last_step_ = Clock::now();
    if (changed_.exchange(false)) take_wanted();
    if (!observer_) return std::this_thread::sleep_for(longest_rest / 4);
    const std::uint64_t newest = links_.frames.as_decoded().number;
    std::optional<TimePoint> next;
    bool failed = false;
    try {
        next = observer_->step(links_, Clock::now());
    } catch (const std::exception& error) {
        failed = true;
        const std::string cause = error.what();
        report_.with([&](ObserverReport& report) { report.failure = cause; });
        if (std::exchange(last_warning_, cause) != cause)
            links_.notify(Severity::warning, text(observer_->status().name, ": ", cause));
    }
    // Between a network's slices there is no time for this.
    if (!next || delivered_ || Clock::now() >= status_due_) {
        status_due_ = Clock::now() + longest_rest;
        publish_status(failed);
    }
    next ? pause_for_event(*next) : links_.frames.wait_for_newer(newest, Clock::now() + longest_rest);
}

}  // namespace followspot
