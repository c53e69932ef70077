#include "engine/stepped_tracking.h"

namespace followspot {

SteppedTracking::SteppedTracking(std::vector<std::unique_ptr<Observer>> observers, const EngineOptions& options,
                                 std::shared_ptr<ProjectionHistory> projections, const Notify& notify)
    : view_(options.views.front()), tracking_(std::move(projections)), observers_(std::move(observers)) {
    tracking_.configure(options.tracking);
    lit_.world = tracking_.world({});
    for (std::size_t place = 0; place < observers_.size(); ++place) {
        const auto deliver = [this, place](Observation observation) {
            const TimePoint start = Clock::now();
            observation.observer = observer_number(0, place);
            if (place == 0) lit_.slot = observation.slot;
            tracking_.take(std::move(observation), now_);
            lit_.world = tracking_.world(now_);
            records_.push({WorkRecord::Kind::tracking, start, Clock::now() - start});
        };
        links_.push_back({frames_, turns_, records_, deliver, notify, place == 0 ? &ring_ : nullptr, options.detect,
                          options.tracking.venue});
    }
}

SteppedTracking::~SteppedTracking() = default;

void SteppedTracking::observe(const Frame& frame, const std::function<TimePoint()>& clock) {
    frames_.put(apply_view(view_, frame));
    for (std::size_t place = 0; place < observers_.size(); ++place) {
        while (observers_[place]->step(links_[place], now_ = clock())) {
        }
    }
}

}  // namespace followspot
