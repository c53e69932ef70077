#include "render/render_loop.h"

#include "core/wait.h"

namespace followspot {

RenderLoop::RenderLoop(GlContext& output, const RenderOptions& options, const RenderLinks& links)
    : output_(output),
      options_(options),
      links_(links),
      painter_(options.size, links.looks, options.projector, options.area),
      readback_(links.projections, options.size),
      pacer_(from_seconds(1 / (options.rate_hz > 0 ? options.rate_hz : software_rate_hz)), output.has_window()) {
    painter_.set_load(options.load_rounds);
}

void RenderLoop::follow_display() {
    if (output_.refresh_hz() == refresh_hz_) return;
    refresh_hz_ = output_.refresh_hz();
    output_.set_swap_interval(
        options_.rate_hz > 0 ? std::max(1, static_cast<int>(std::lround(refresh_hz_ / options_.rate_hz))) : 1);
    pacer_.look_for_vsync();
}

void RenderLoop::step() {
    follow_display();
    const FramePlan plan = pacer_.plan(Clock::now());
    sleep_precisely_until(plan.wake);
    FrameRecord record{.wake = Clock::now(), .lead = pacer_.lead(), .nominal_hz = refresh_hz_};

    const RenderState& state = links_.state.read();
    const bool copied = state.video || state.copy != RenderState::Copy::none;
    record.state = state.serial;
    const TimePoint photon = plan.vblank + state.light_delay;
    const RenderInput& lit = links_.world.read();
    if (lit.world->exposure != TimePoint()) record.age = photon - lit.world->exposure;
    record.exposure = lit.world->exposure;
    // A frame stays lit for its whole period, so it is right for the middle of that.
    painter_.draw(lit, photon + pacer_.period() / 2, state);
    if (output_.has_window()) painter_.show(output_.window_size());
    if (copied) readback_.start(painter_.target(), state.video || state.copy == RenderState::Copy::whole);
    finish_gl(record.wake + last_draw_);
    painter_.finished();
    record.draw_end = Clock::now();
    last_draw_ = record.draw_end - record.wake;
    pacer_.set_wary(links_.looks.is_busy());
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
