#include "engine/tracking_thread.h"

#include <utility>

#include "io/remote_world.h"

namespace followspot {

TrackingThread::TrackingThread(std::shared_ptr<ProjectionHistory> projections, WorkRecords& records,
                               LatencyRecords& latencies)
    : records_(records),
      latencies_(latencies),
      tracking_(std::move(projections)),
      thread_("tracking", [this] { step(); }) {}

void TrackingThread::post(const std::function<void(Inbox&)>& change) {
    {
        const std::lock_guard lock(inbox_mutex_);
        change(inbox_);
        inbox_.dirty = true;
    }
    posted_.notify_one();
}

void TrackingThread::deliver(Observation observation) {
    observation.delivered = Clock::now();
    post([&](Inbox& inbox) {
        std::erase_if(inbox.observations, [&](const Observation& old) { return old.observer == observation.observer; });
        inbox.observations.push_back(std::move(observation));
    });
}

void TrackingThread::configure(TrackingOptions options) {
    post([&](Inbox& inbox) { inbox.options = std::move(options); });
}

void TrackingThread::lock_to(std::uint32_t id) {
    post([&](Inbox& inbox) { inbox.lock = id; });
}

void TrackingThread::change_casting(CastingChange change) {
    post([&](Inbox& inbox) { inbox.casting.push_back(std::move(change)); });
}

void TrackingThread::use_sinks(std::vector<std::shared_ptr<Sink>> sinks) {
    post([&](Inbox& inbox) { inbox.sinks.swap(sinks); });
}

void TrackingThread::use_remote(std::shared_ptr<const RemoteWorld> remote) {
    post([&](Inbox& inbox) { inbox.remote.swap(remote); });
}

void TrackingThread::use_outputs(std::vector<Mailbox<RenderInput>*> outputs) {
    const std::lock_guard lock(step_mutex_);
    outputs_ = std::move(outputs);
    slot_.reset();
    post([](Inbox& inbox) { inbox.observations.clear(); });
}

void TrackingThread::step() {
    std::unique_lock waiting(inbox_mutex_);
    if (!posted_.wait_for(waiting, 20ms, [&] { return inbox_.dirty; })) return;
    waiting.unlock();
    const std::lock_guard stepping(step_mutex_);
    waiting.lock();
    Inbox news = std::exchange(inbox_, {.sinks = inbox_.sinks, .remote = inbox_.remote});
    waiting.unlock();

    const TimePoint now = Clock::now();
    if (news.options) tracking_.configure(std::move(*news.options));
    for (const CastingChange& change : news.casting) change(tracking_.casting());
    std::optional<LatencyRecord> latency;
    for (Observation& observation : news.observations) {
        const bool has_slots = observation.observer == 0;
        if (const Frame& frame = observation.frame; observation.observer == 0) {
            latency = {frame.exposure,     frame.arrival,        frame.decoded,         observation.taken,
                       observation.staged, observation.inferred, observation.delivered, now};
        }
        SlotLease slot = std::move(observation.slot);
        if (tracking_.take(std::move(observation), now) && has_slots) slot_ = std::move(slot);
    }
    if (news.lock) tracking_.lock_to(*news.lock);
    const SharedWorld world = news.remote ? news.remote->in_place_of(*tracking_.world(now)) : tracking_.world(now);
    for (Mailbox<RenderInput>* output : outputs_) {
        output->draft() = {world, slot_};
        output->publish();
        output->draft().slot.reset();
    }
    if (latency) {
        latency->tracked = Clock::now();
        latencies_.push(*latency);
    }
    if (!news.observations.empty()) {
        records_.push({WorkRecord::Kind::tracking, now, Clock::now() - now});
        for (const std::shared_ptr<Sink>& sink : news.sinks) sink->offer(world);
    }
    report_.with(
        [&](Report& report) { report = {world, tracking_.frames(), tracking_.tracks_seen(), tracking_.locked()}; });
}

}  // namespace followspot
