#pragma once

#include <deque>

#include "core/records.h"
#include "core/worker.h"
#include "engine/tracking.h"
#include "io/sink.h"
#include "render/render_state.h"

namespace followspot {

class RemoteWorld;

using CastingChange = std::function<void(Casting&)>;

/// Runs tracking as observations arrive, and hands each new world to the outputs and the sinks. It outlasts a restart
/// of the outputs. Any thread but a render thread may call it, and none waits for tracking.
class TrackingThread {
public:
    struct Report {
        SharedWorld world = std::make_shared<const WorldState>();
        std::vector<Frame> frames;
        std::uint32_t tracks_seen = 0;
        std::uint32_t locked = 0;
    };

    TrackingThread(std::shared_ptr<ProjectionHistory> projections, WorkRecords& records, LatencyRecords& latencies);

    /// Replaces one of the same observer that is still waiting.
    void deliver(Observation observation);

    void configure(TrackingOptions options);
    void lock_to(std::uint32_t id);
    /// Changes are made in order, on the tracking thread.
    void change_casting(CastingChange change);
    void use_sinks(std::vector<std::shared_ptr<Sink>> sinks);
    /// While there is one, its world takes the place of our own.
    void use_remote(std::shared_ptr<const RemoteWorld> remote);

    /// Waits until nothing more is written to the mailboxes before. Slots that were delivered earlier are not passed
    /// on, since they belong to the OpenGL contexts of those outputs.
    void use_outputs(std::vector<Mailbox<RenderInput>*> outputs);

    Report report() const { return report_.copy(); }
    std::string failure() const { return thread_.failure(); }

private:
    struct Inbox {
        std::deque<Observation> observations;
        std::optional<TrackingOptions> options;
        std::optional<std::uint32_t> lock;
        std::vector<CastingChange> casting;
        std::vector<std::shared_ptr<Sink>> sinks;
        std::shared_ptr<const RemoteWorld> remote;
        bool dirty = false;
    };

    void post(const std::function<void(Inbox&)>& change);
    void step();

    WorkRecords& records_;
    LatencyRecords& latencies_;
    std::mutex inbox_mutex_;
    std::condition_variable posted_;
    Inbox inbox_;

    std::mutex step_mutex_;  ///< Held while the next three are in use.
    Tracking tracking_;
    std::vector<Mailbox<RenderInput>*> outputs_;
    SlotLease slot_;

    Guarded<Report> report_;
    Worker thread_;
};

}  // namespace followspot
