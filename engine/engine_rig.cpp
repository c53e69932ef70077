#include "engine/engine_rig.h"

#include <utility>

namespace followspot {
namespace {

constexpr Duration patience = 10s, pause = 2ms;

class EngineRig final : public Rig {
public:
    EngineRig(Engine& engine, std::size_t camera, std::size_t output, bool simulated, RigProgress progress,
              std::shared_ptr<void> in_use)
        : engine_(engine),
          capture_(engine.capture(camera)),
          output_(output),
          simulated_(simulated),
          progress_(std::move(progress)),
          in_use_(std::move(in_use)) {}

    ~EngineRig() override {
        for (std::size_t output = 0; output < engine_.output_count(); ++output) {
            engine_.output(output).change_state([&](RenderState& state) {
                state.pattern = {};
                if (state.copy == RenderState::Copy::whole) state.copy = RenderState::Copy::small;
            });
        }
        if (locked_) locked_->lock_exposure(false);
    }

    Size output_size() const override { return engine_.output(output_).size(); }

    TimePoint project(const Pattern& pattern) override {
        for (std::size_t other = 0; other < engine_.output_count(); ++other) {
            if (other != output_)
                engine_.output(other).change_state(
                    [](RenderState& state) { state.pattern = {.kind = Pattern::Kind::flat, .level = 0}; });
        }
        const std::uint32_t serial = engine_.output(output_).change_state([&](RenderState& state) {
            if (state.master.blackout) fail("the blackout is on; turn it off to calibrate");
            state.pattern = pattern;
            if (simulated_) state.copy = RenderState::Copy::whole;
        });
        wait_until([&] { return engine_.telemetry(output_).first_shown(serial).has_value(); },
                   "the projector shows no frames");
        return engine_.telemetry(output_).first_shown(serial).value();
    }

    Frame next_frame() override {
        NewestFrame& frames = capture_.sensor;
        wait_until([&] { return frames.get().number > last_number_; }, "the camera delivers no frames");
        Frame frame = frames.get();
        last_number_ = frame.number;
        return frame;
    }

    bool lock_exposure() override {
        locked_ = capture_.source();
        return locked_ && locked_->lock_exposure(true);
    }

    std::optional<Duration> exposure_time() const override { return capture_.status().exposure_time; }

    void progress(double share, const std::string& doing) override {
        share_ = share;
        doing_ = doing;
        if (progress_) progress_(share, doing);
    }

private:
    void wait_until(const std::function<bool()>& done, const char* otherwise) const {
        for (const TimePoint end = Clock::now() + patience; !done(); std::this_thread::sleep_for(pause)) {
            if (Clock::now() > end) fail(otherwise);
            if (progress_) progress_(share_, doing_);
        }
    }

    Engine& engine_;
    Capture& capture_;
    std::size_t output_;
    bool simulated_;
    RigProgress progress_;
    std::shared_ptr<void> in_use_;
    std::shared_ptr<Source> locked_;
    std::uint64_t last_number_ = 0;
    double share_ = 0;
    std::string doing_;
};

}  // namespace

std::unique_ptr<Rig> make_engine_rig(Engine& engine, std::size_t camera, std::size_t output, bool simulated,
                                     RigProgress progress, std::shared_ptr<void> in_use) {
    return std::make_unique<EngineRig>(engine, camera, output, simulated, std::move(progress), std::move(in_use));
}

}  // namespace followspot
