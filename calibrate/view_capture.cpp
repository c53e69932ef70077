#include "calibrate/view_capture.h"

#include <barrier>
#include <future>
#include <utility>

#include "calibrate/pattern_capture.h"
#include "calibrate/result.h"

namespace followspot {
namespace {

/// Changes the pattern only when every camera that still watches has asked for the next.
class SharedProjector {
public:
    SharedProjector(Rig& rig, std::ptrdiff_t cameras) : rig_(rig), barrier_(cameras, Answer{this}) {}

    TimePoint project(const Pattern& pattern) {
        {
            const std::lock_guard lock(mutex_);
            asked_ = pattern;
        }
        barrier_.arrive_and_wait();
        if (failure_) std::rethrow_exception(failure_);
        return shown_;
    }

    bool any_camera(bool wishes) {
        if (wishes) wished_ = true;
        barrier_.arrive_and_wait();
        return any_wished_;
    }

    void leave() { barrier_.arrive_and_drop(); }

private:
    struct Answer {
        SharedProjector* to;
        void operator()() const noexcept { to->answer(); }
    };

    void answer() {
        any_wished_ = wished_.exchange(false);
        try {
            if (const std::optional<Pattern> pattern = std::exchange(asked_, std::nullopt))
                shown_ = rig_.project(*pattern);
        } catch (...) {
            failure_ = std::current_exception();
        }
    }

    Rig& rig_;
    std::barrier<Answer> barrier_;
    std::mutex mutex_;
    std::optional<Pattern> asked_;
    std::atomic<bool> wished_ = false;
    // The answers, which stand until all have arrived again.
    TimePoint shown_;
    bool any_wished_ = false;
    std::exception_ptr failure_;
};

class WatchingRig final : public Rig {
public:
    WatchingRig(Rig& own, SharedProjector& projector) : own_(own), projector_(projector) {}
    WatchingRig(const WatchingRig&) = delete;
    WatchingRig& operator=(const WatchingRig&) = delete;
    ~WatchingRig() override { projector_.leave(); }

    Size output_size() const override { return own_.output_size(); }
    TimePoint project(const Pattern& pattern) override { return projector_.project(pattern); }
    bool any_camera(bool wishes) override { return projector_.any_camera(wishes); }
    Frame next_frame() override { return own_.next_frame(); }
    bool lock_exposure() override { return own_.lock_exposure(); }
    void idle(Duration time) override { own_.idle(time); }
    void progress(double fraction, const std::string& activity) override { own_.progress(fraction, activity); }

private:
    Rig& own_;
    SharedProjector& projector_;
};

std::optional<ViewCapture> capture_view(Rig& own, SharedProjector& projector) {
    constexpr double delay_progress = 0.3;
    WatchingRig rig(own, projector);
    try {
        PatternCapture capture(rig);
        const DelayMeasurement delay = capture.measure_delay(delay_progress);
        return ViewCapture{capture.capture_gray_codes(delay_progress),
                           delay.uncertainty <= max_delay_uncertainty ? std::optional(delay) : std::nullopt};
    } catch (const Refusal&) {
        return std::nullopt;
    }
}

}  // namespace

std::vector<std::optional<ViewCapture>> capture_views(std::span<const std::unique_ptr<Rig>> rigs) {
    SharedProjector projector(*rigs.front(), std::ssize(rigs));
    std::vector<std::future<std::optional<ViewCapture>>> watching;
    watching.reserve(rigs.size());
    for (const std::unique_ptr<Rig>& rig : rigs)
        watching.push_back(std::async(std::launch::async, capture_view, std::ref(*rig), std::ref(projector)));
    std::vector<std::optional<ViewCapture>> views;
    views.reserve(rigs.size());
    for (auto& view : watching) views.push_back(view.get());
    return views;
}

}  // namespace followspot
