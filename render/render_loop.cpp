#include "render/render_loop.h"

#include "core/wait.h"
#include "gpu/driver_turn.h"
#include "gpu/software_turn.h"

namespace followspot {

RenderLoop::RenderLoop(GlContext& output, const RenderOptions& options, const RenderLinks& links)
    : output_(output),
      options_(options),
      in_software_(draws_in_software()),
      links_(links),
      painter_(options.size, links.looks, options.projector, options.area, options.shared),
      readback_(links.projections, options.size),
      pacer_(from_seconds(1 / (options.rate_hz > 0 ? options.rate_hz : software_rate_hz)), output.has_window()) {
    painter_.set_load(options.load_rounds);
    const SoftwareTurn turn(SoftwareTurn::Among::outputs);
    // Drivers are slow at the first use of anything.
    for (const bool whole : {false, true}) readback_.start(painter_.target(), whole);
    finish_gl(Clock::now());
    pacer_.keep_reserve(Clock::now() + 1s);
}

void RenderLoop::follow_display() {
    if (output_.refresh_hz() == refresh_hz_) return;
    refresh_hz_ = output_.refresh_hz();
    output_.set_swap_interval(
        options_.rate_hz > 0 ? std::max(1, static_cast<int>(std::lround(refresh_hz_ / options_.rate_hz))) : 1);
    pacer_.look_for_vsync();
}

/// A new cue may take far longer to draw than the lead allows for. One that is ready in good time is drawn early, and
/// for one that comes later this returns false.
bool RenderLoop::wait_for_wake(TimePoint wake) {
    const bool has_reserve = pacer_.has_reserve();
    if (!has_reserve) {
        std::this_thread::sleep_until(wake - pacer_.reserve());
        if (painter_.has_new_cue()) {
            const TimePoint now = std::min(wake, Clock::now());
            links_.gaps.post({.open = now, .close = now, .next_open = wake});
            pacer_.wake_early(now);
            return true;
        }
    }
    // With several outputs, each further claim would be one more switch.
    if (options_.projector == 0 && !in_software_ && Clock::now() < wake) {
        sleep_precisely_until(wake - switch_time);
        const DriverTurn turn;
        painter_.claim_gpu();
    }
    sleep_precisely_until(wake);
    return has_reserve || !painter_.has_new_cue();
}

void RenderLoop::step() {
    follow_display();
    const FramePlan plan = pacer_.plan(Clock::now());
    const bool takes_new_looks = wait_for_wake(plan.wake);
    std::optional<SoftwareTurn> turn;
    if (in_software_) turn.emplace(SoftwareTurn::Among::outputs);
    const bool had_new_cue = painter_.has_new_cue();
    FrameRecord record{.wake = Clock::now(), .lead = pacer_.lead(), .nominal_hz = refresh_hz_};

    DriverTurn sending;
    const RenderState& state = links_.state.read();
    const bool copied = state.video || state.copy != RenderState::Copy::none;
    record.state = state.serial;
    const TimePoint photon = plan.vblank + state.light_delay;
    const RenderInput& lit = links_.world.read();
    if (lit.world->exposure != TimePoint()) record.age = photon - lit.world->exposure;
    record.exposure = lit.world->exposure;
    // A frame stays lit for its whole period, so it is right for the middle of that.
    painter_.draw(lit, photon + pacer_.period() / 2, state, !takes_new_looks);
    if (output_.has_window()) painter_.show(output_.window_size());
    if (copied) readback_.start(painter_.target(), state.video || state.copy == RenderState::Copy::whole);
    sending.finish(record.wake + last_draw_);
    painter_.finished();
    turn.reset();
    record.draw_end = Clock::now();
    last_draw_ = record.draw_end - record.wake;
    pacer_.set_wary(links_.looks.is_busy());
    if (had_new_cue || painter_.may_get_busier()) pacer_.keep_reserve(record.draw_end);
    links_.gaps.post(pacer_.drawn(record.draw_end).value_or(Gap()));

    const TimePoint swap_start = Clock::now();
    if (output_.has_window()) {
        output_.swap();
        output_.wait_until_shown();
        // A driver that cannot tell waits at the first use of the next back buffer, so this is where vblank shows.
        Painter::touch_window();
        finish_gl(plan.vblank);
    }
    record.swap_end = Clock::now();
    record.presentation = pacer_.swapped(swap_start, record.swap_end);
    record.period = pacer_.period();
    record.vsync = pacer_.has_vsync();
    record.gl_error = take_gl_error();
    links_.records.push(record);
    if (copied) readback_.publish(record.presentation.time + state.light_delay);
}

}  // namespace followspot
