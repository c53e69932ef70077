#pragma once

#include "core/worker.h"
#include "engine/status.h"
#include "gpu/gl_context.h"

namespace followspot {

/// Steps one observer on a thread of its own, and changes over to another without a pause. An observer that throws is
/// stepped again. Any thread may call it.
class ObserverThread {
public:
    /// With a context, which must outlive it, the thread has interop slots for its observer. It then returns only
    /// after one step, in which the observer may register them with CUDA: that would hold up drawing.
    ObserverThread(ObserverLinks links, std::shared_ptr<Observer> first, GlContext* context, std::size_t outputs = 1);

    /// Null for none. The one before is let go as soon as its step has ended.
    void use(std::shared_ptr<Observer> observer);
    void configure(const DetectOptions& options, std::shared_ptr<const Venue> venue);

    ObserverReport report() const;

private:
    struct Wanted {
        std::shared_ptr<Observer> observer;
        DetectOptions options;
        std::shared_ptr<const Venue> venue;
    };

    void step();
    void take_wanted();
    void publish_status(bool failed);

    ObserverLinks links_;
    std::shared_ptr<Observer> observer_;
    Guarded<Wanted> wanted_;
    std::atomic<bool> changed_ = false;
    Guarded<ObserverReport> report_;
    bool delivered_ = false;
    TimePoint status_due_;
    std::string last_warning_;
    std::atomic<TimePoint> last_step_ = Clock::now();
    std::optional<Worker> thread_;
};

}  // namespace followspot
