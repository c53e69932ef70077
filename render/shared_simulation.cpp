#include "render/shared_simulation.h"

#include <glad/gl.h>

#include <algorithm>

#include "render/warp/lens_block.h"

namespace followspot {
namespace {

/// A layer that nobody has stepped for this long starts afresh when it comes back.
constexpr std::int64_t steps_remembered = steps_per_s / 4;

/// As in objects.glsl.
constexpr unsigned view_binding = 4;
struct ViewBlock {
    LensBlock from_view, to_view, from_own, to_own;
    Floats plane, picture_px;
};

}  // namespace

SharedSimulation::SharedSimulation(std::shared_ptr<SharedStates> shared, std::size_t projector)
    : shared_(std::move(shared)), projector_(projector), table_(shared_->picture), spare_(shared_->picture) {
    jobs_.reserve(StepLedger::places);
}

SharedSimulation::~SharedSimulation() {
    finish_gl(Clock::now());
    finished();
}

SimulationState& SharedSimulation::state_at(std::size_t place) {
    std::optional<SimulationState>& state = shared_->states[place];
    return state ? *state : state.emplace(shared_->picture);
}

void SharedSimulation::make_all() {
    for (std::size_t place = 0; place < StepLedger::places; ++place) state_at(place);
}

void SharedSimulation::begin_frame(const RenderInput& lit, TimePoint photon, const CommonView& view) {
    finished();
    lit_ = &lit;
    view_ = &view;
    photon_ = photon;
    due_ = last_step_after(photon.time_since_epoch());
}

Duration SharedSimulation::since(std::int64_t step) const {
    return photon_.time_since_epoch() - step * simulation_step;
}

std::optional<StepLedger::Entry> SharedSimulation::hold(const PreparedLayer& layer, std::int64_t wanted) {
    const std::optional<StepLedger::Entry> entry =
        shared_->ledger.hold(layer.identity, layer.playback->shared.earliest_step, wanted);
    if (!entry) return entry;
    if (held_[entry->place]) shared_->ledger.release(entry->place);
    held_.set(entry->place);
    return entry;
}

void SharedSimulation::plan_step(const PreparedLayer& layer) {
    const std::optional<StepLedger::Entry> last =
        shared_->ledger.last_begun(layer.identity, layer.playback->shared.earliest_step);
    if (last && last->step >= (last->author == projector_ ? due_ + 1 : due_)) return;
    const std::optional<StepLedger::Entry> from = hold(layer, due_);
    if (const std::optional<std::size_t> place = shared_->ledger.claim(layer.identity, due_ + 1, projector_))
        jobs_.push_back({&layer, from, *place});
}

void SharedSimulation::bind_view(ObjectTable& own_table) const {
    const PinholeModel& common = view_->lens;
    const PinholeModel own =
        (view_->projectors[projector_] ? lit_->world->venue->projectors[projector_] : common).resized({1, 1});
    const Size picture = shared_->picture;
    const auto row_at = [&](double y) { return transfer(own, common.resized(picture), {0.5, y}, view_->plane); };
    const double scale = own_table.picture().height / std::max((row_at(1) - row_at(0)).length(), 1.0);
    const ViewBlock block{ray_block(common),    projection_block(common),
                          ray_block(own),       projection_block(own),
                          Floats(view_->plane), {picture.width * scale, picture.height * scale, 0, 0}};
    own_table.uploads().bind_uniforms(view_binding, bytes_of(block));
}

std::optional<Duration> SharedSimulation::use(const PreparedLayer& layer, std::uint64_t frame, ObjectTable& own_table) {
    Playback::Shared& own = layer.playback->shared;
    if (own.frame == 0 || own.frame + 1 < frame) own.earliest_step = due_ - steps_remembered;
    own.frame = frame;
    plan_step(layer);
    const std::optional<StepLedger::Entry> drawn = hold(layer, due_);
    if (!drawn) return std::nullopt;
    // Binding the state anew is what makes another context's writes to it visible here.
    state_at(drawn->place).use();
    bind_view(own_table);
    constexpr Duration farthest = max_steps_per_frame * simulation_step;
    return std::clamp(since(drawn->step), -farthest, farthest);
}

void SharedSimulation::step(const Job& job, Duration elapsed, EffectPrograms& programs) {
    const PreparedLayer& layer = *job.layer;
    SimulationState& state = state_at(job.place);
    if (job.from) {
        state.copy(state_at(job.from->place), *layer.effect);
    } else {
        state.clear();
    }
    shapes_.begin(layer, layer.playback->shared.fades, elapsed);
    shapes_.draw_bodies(layer.effect->far_field);
    const std::int64_t last = due_ + 1, taken = job.from ? job.from->step : due_;
    for (std::int64_t step = std::max(taken, last - max_steps_per_frame) + 1; step <= last; ++step)
        state.step({*layer.effect, shapes_.uniforms.element_count, programs, table_.uploads()}, since(step), spare_);
}

void SharedSimulation::step(EffectPrograms& programs) {
    if (jobs_.empty()) return;
    const Duration elapsed = std::max(photon_ - std::exchange(last_stepped_, photon_).value_or(photon_), Duration());
    table_.update(*lit_, photon_, elapsed, view_);
    for (Job& job : jobs_) {
        step(job, elapsed, programs);
        job.is_done = true;
    }
    // Another context sees a shader's writes only after a barrier in this one, and then a fence.
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

void SharedSimulation::finished() {
    StepLedger& ledger = shared_->ledger;
    for (const Job& job : jobs_) job.is_done ? ledger.publish(job.place) : ledger.abandon(job.place);
    jobs_.clear();
    for (std::size_t place = 0; place < held_.size(); ++place) {
        if (held_[place]) ledger.release(place);
    }
    held_.reset();
}

}  // namespace followspot
