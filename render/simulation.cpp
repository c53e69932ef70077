#include "render/simulation.h"

#include <glad/gl.h>

#include <algorithm>

#include "render/body_field.h"

namespace followspot {
namespace {

constexpr Duration step = Duration(1s) / steps_per_s;
constexpr int max_steps_per_frame = 6;

// As in stage.glsl and simulate.comp.
constexpr GLuint first_grid_unit = 5, particles_binding = 5, step_binding = 3;
constexpr std::size_t particle_bytes = 48;
constexpr int particle_row = 64;
struct alignas(16) StepUniforms {
    std::int32_t job;
    std::uint32_t number;
    float lag_s;
};

}  // namespace

Simulation::Grid::Grid(Size output, int rows, unsigned texel_format)
    : size(grid_size(output, rows)),
      format(texel_format),
      textures{make_texture(size, format), make_texture(size, format)} {
    // A driver gets a texture's memory at its first use, which must not be in a show.
    for (const GlObject& texture : textures) glClearTexImage(texture.name(), 0, GL_RGBA, GL_FLOAT, nullptr);
}

Simulation::Simulation(Size output)
    : grids_{Grid(output, 108, GL_RGBA32F), Grid(output, 270, GL_RGBA32F), Grid(output, 540, GL_RGBA16F)},
      particles_(make_buffer(max_particles * particle_bytes)) {}

void Simulation::restart(Duration time) {
    start_ = time;
    last_step_ = 0;
    glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    for (const Grid& grid : grids_) glClearTexImage(grid.textures[0].name(), 0, GL_RGBA, GL_FLOAT, nullptr);
    glClearNamedBufferData(particles_.name(), GL_R32F, GL_RED, GL_FLOAT, nullptr);
}

/// A step may be taken a little early. Otherwise the frames of a 60 Hz display, which fall right on the steps, would
/// take none or two as their times jitter.
std::int64_t Simulation::last_step_at(Duration time) const {
    return (time - start_ + step / 4) / step;
}

Duration Simulation::since_step(Duration time) const {
    return time - start_ - last_step_ * step;
}

void Simulation::advance(Duration time, const Effect& effect, int particles, EffectPrograms& programs,
                         UploadRing& uploads) {
    const auto run = [&](int part, int job, Size cells) {
        use();
        glUseProgram(programs.stepping(effect, part).name());
        const StepUniforms uniforms{job, static_cast<std::uint32_t>(last_step_),
                                    static_cast<float>(to_seconds(since_step(time)))};
        uploads.bind_uniforms(step_binding, bytes_of(uniforms));
        dispatch_over(cells);
    };
    const std::int64_t due = last_step_at(time);
    for (last_step_ = std::max(last_step_, due - max_steps_per_frame); last_step_ < due;) {
        ++last_step_;
        for (int index = 0; index < std::ssize(grids_); ++index) {
            Grid& grid = grids_[index];
            for (int pass = 0; pass < effect.passes[index]; ++pass) {
                glBindImageTexture(0, grid.textures[1].name(), 0, GL_FALSE, 0, GL_WRITE_ONLY, grid.format);
                run(index, pass, grid.size);
                std::swap(grid.textures[0], grid.textures[1]);
            }
        }
        if (effect.geometry == Effect::Geometry::particles)
            run(EffectPrograms::particles_part, particle_row,
                {particle_row, (particles + particle_row - 1) / particle_row});
    }
}

void Simulation::use() const {
    for (GLuint unit = first_grid_unit; const Grid& grid : grids_) glBindTextureUnit(unit++, grid.textures[0].name());
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, particles_binding, particles_.name());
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
