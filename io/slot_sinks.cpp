// Slots as PosiStageNet, as OSC in metres, and as ADM-OSC.

#include <algorithm>
#include <condition_variable>
#include <thread>
#include <utility>

#include "io/sender.h"
#include "io/slot_packets.h"

namespace followspot {
namespace {

/// Sends at a steady rate from a thread of its own, whatever the camera's is, since a moving light shows every uneven
/// step. Slots are given out as each world is offered, so that all destinations agree on them.
class SlotSink final : public Sink {
public:
    SlotSink(std::string_view protocol, SlotEncoder encoder, const SinkAddress& address, const Settings& settings,
             const Notify& notify)
        : encoder_(std::move(encoder)),
          period_(from_seconds(1 / address.rate_hz)),
          ahead_(address.ahead),
          has_plan_(settings.stage.picture_width_m != StageSettings().picture_width_m),
          sender_(protocol, address, notify),
          table_(settings),
          thread_([this](const std::stop_token& stop) { run(stop); }) {}

    void offer(SharedWorld world) override {
        const std::lock_guard lock(mutex_);
        table_.update(std::move(world), Clock::now());
    }

    Connections connections() const override { return {sender_.connection()}; }

private:
    void run(const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), "slots out");
        std::condition_variable_any stopping;
        std::vector<SlotState> states;
        for (TimePoint due = Clock::now(); !stop.stop_requested(); due = std::max(due + period_, Clock::now())) {
            std::unique_lock lock(mutex_);
            stopping.wait_until(lock, stop, due, [] { return false; });
            const SlotTable table = table_;
            lock.unlock();
            states = table.states(Clock::now(), ahead_);
            send(states);
            if (!has_plan_ && !table.world().tracks.empty() && !has_metres(*table.world().venue) && sender_.is_open())
                sender_.warn(
                    "these are not true metres: make a 3D calibration, or set stage.picture_width_m and "
                    "stage.picture_depth_m");
        }
        for (SlotState& state : states) state.place.reset();
        if (sender_.is_open()) send(states);
    }

    void send(std::span<const SlotState> states) {
        sender_.send(std::ranges::count_if(states, [](const SlotState& state) { return state.place.has_value(); }),
                     [&](const std::string& /*own_host*/) { return encoder_(states, Clock::now()); });
    }

    SlotEncoder encoder_;
    Duration period_, ahead_;
    bool has_plan_;
    Sender sender_;

    std::mutex mutex_;
    SlotTable table_;

    std::jthread thread_;
};

std::unique_ptr<Sink> make_psn(const SinkAddress& address, const Settings& settings, const Notify& notify) {
    return std::make_unique<SlotSink>("PosiStageNet", psn_encoder(address), address, settings, notify);
}

std::unique_ptr<Sink> make_stage(const SinkAddress& address, const Settings& settings, const Notify& notify) {
    return std::make_unique<SlotSink>("OSC in metres", stage_encoder(address), address, settings, notify);
}

std::unique_ptr<Sink> make_adm(const SinkAddress& address, const Settings& settings, const Notify& notify) {
    return std::make_unique<SlotSink>("ADM-OSC", adm_encoder(address), address, settings, notify);
}

}  // namespace

extern const SinkType psn_sink{"psn", make_psn, "ahead_ms, rate, via, z"};
extern const SinkType stage_sink{"stage", make_stage, "ahead_ms, rate, via, joints"};
extern const SinkType adm_sink{"adm", make_adm, "ahead_ms, rate, via, reach_m"};

}  // namespace followspot
