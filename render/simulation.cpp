#include "render/simulation.h"

#include <glad/gl.h>

#include <algorithm>

#include "render/body_field.h"

namespace followspot {
namespace {

constexpr std::array grid_rows{108, 270, 540};
constexpr std::array<GLenum, 3> grid_formats{GL_RGBA32F, GL_RGBA32F, GL_RGBA16F};

// As in stage.glsl and simulate.comp.
constexpr GLuint first_grid_unit = 5, particles_binding = 5, step_binding = 3;
constexpr std::size_t all_particle_bytes = 48UL * max_particles;
constexpr int particle_row = 64;
struct alignas(16) StepUniforms {
    std::int32_t job;
    std::uint32_t number;
    float lag_s;
};

}  // namespace

/// A step may be taken a little early. Otherwise the frames of a 60 Hz display, which fall right on the steps, would
/// take none or two as their times jitter.
std::int64_t last_step_after(Duration time) {
    return (time + simulation_step / 4) / simulation_step;
}

SimulationGrids::SimulationGrids(Size picture) {
    for (std::size_t index = 0; index < textures.size(); ++index) {
        sizes[index] = grid_size(picture, grid_rows[index]);
        textures[index] = make_texture(sizes[index], grid_formats[index]);
        // A driver gets a texture's memory at its first use, which must not be in a show.
        glClearTexImage(textures[index].name(), 0, GL_RGBA, GL_FLOAT, nullptr);
    }
}

SimulationState::SimulationState(Size picture) : grids_(picture), particles_(make_buffer(all_particle_bytes)) {}

void SimulationState::clear() {
    steps = 0;
    glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    for (const GlObject& texture : grids_.textures) glClearTexImage(texture.name(), 0, GL_RGBA, GL_FLOAT, nullptr);
    glClearNamedBufferData(particles_.name(), GL_R32F, GL_RED, GL_FLOAT, nullptr);
}

void SimulationState::copy(const SimulationState& other, const Effect& effect) {
    steps = other.steps;
    // Either may have been written by another context, which counts here only once it is bound.
    use();
    other.use();
    for (std::size_t index = 0; index < grids_.textures.size(); ++index) {
        if (effect.passes[index] == 0) continue;
        glCopyImageSubData(other.grids_.textures[index].name(), GL_TEXTURE_2D, 0, 0, 0, 0,
                           grids_.textures[index].name(), GL_TEXTURE_2D, 0, 0, 0, 0, grids_.sizes[index].width,
                           grids_.sizes[index].height, 1);
    }
    if (effect.geometry == Effect::Geometry::particles)
        glCopyNamedBufferSubData(other.particles_.name(), particles_.name(), 0, 0, all_particle_bytes);
}

void SimulationState::step(const StepTools& tools, Duration lag, SimulationGrids& spare) {
    const auto run = [&](int part, int job, Size cells) {
        use();
        glUseProgram(tools.programs.stepping(tools.effect, part).name());
        const StepUniforms uniforms{job, static_cast<std::uint32_t>(steps), static_cast<float>(to_seconds(lag))};
        tools.uploads.bind_uniforms(step_binding, bytes_of(uniforms));
        dispatch_over(cells);
    };
    ++steps;
    for (int index = 0; index < std::ssize(grids_.textures); ++index) {
        for (int pass = 0; pass < tools.effect.passes[index]; ++pass) {
            glBindImageTexture(0, spare.textures[index].name(), 0, GL_FALSE, 0, GL_WRITE_ONLY, grid_formats[index]);
            run(index, pass, grids_.sizes[index]);
            std::swap(grids_.textures[index], spare.textures[index]);
        }
    }
    if (tools.effect.geometry == Effect::Geometry::particles)
        run(EffectPrograms::particles_part, particle_row,
            {particle_row, (tools.particles + particle_row - 1) / particle_row});
}

void SimulationState::use() const {
    for (GLuint unit = first_grid_unit; const GlObject& texture : grids_.textures)
        glBindTextureUnit(unit++, texture.name());
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, particles_binding, particles_.name());
}

void Simulation::restart(Duration time) {
    start_ = time;
    state_.clear();
}

void Simulation::advance(Duration time, const StepTools& tools) {
    const std::int64_t due = last_step_after(time - start_);
    state_.steps = std::max(state_.steps, due - max_steps_per_frame);
    while (state_.steps < due) state_.step(tools, since_step(time) - simulation_step, spare_);
}

void SimulationPool::make_all() {
    for (Loan& loan : loans_) {
        if (!loan.simulation) loan.simulation.emplace(output_);
    }
}

Simulation* SimulationPool::for_layer(const PreparedLayer& layer, std::uint64_t frame) {
    const auto is_free = [&](const Loan& loan) { return loan.ticket == 0 || loan.last_frame + 1 < frame; };
    Playback& playback = *layer.playback;
    auto* loan = std::ranges::find_if(
        loans_, [&](const Loan& other) { return !is_free(other) && other.ticket == playback.simulation_ticket; });
    const bool carries_on = loan != loans_.end() && loan->effect == layer.effect;
    if (loan == loans_.end()) loan = std::ranges::find_if(loans_, is_free);
    if (loan == loans_.end()) return nullptr;
    Simulation& simulation = loan->simulation ? *loan->simulation : loan->simulation.emplace(output_);
    if (!carries_on) {
        loan->ticket = playback.simulation_ticket = ++last_ticket_;
        loan->effect = layer.effect;
        simulation.restart(playback.time);
    }
    loan->last_frame = frame;
    return &simulation;
}

}  // namespace followspot
