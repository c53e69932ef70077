#pragma once

#include <optional>

#include "render/effect_programs.h"
#include "render/prepared.h"

namespace followspot {

/// The state of one simulated layer, on the GPU: three grids and a list of particles. It moves in fixed steps of its
/// layer's clock, so it does not depend on the refresh rate.
class Simulation {
public:
    explicit Simulation(Size output);

    /// Makes all its state zero, at this time of its layer's clock.
    void restart(Duration time);

    /// True if `advance` would take a step.
    bool is_due(Duration time) const { return last_step_at(time) > last_step_; }

    /// Takes the steps that are due, with the layer's uniforms and the body field bound. After a frame that took very
    /// long it skips some, since catching up would make the next frame late too.
    void advance(Duration time, const Effect& effect, int particles, EffectPrograms& programs, UploadRing& uploads);

    /// How far drawing must carry the state on. It is negative just after a step that was taken early.
    Duration since_step(Duration time) const;

    /// Binds the state where stage.glsl reads it.
    void use() const;

private:
    struct Grid {
        Grid(Size output, int rows, unsigned texel_format);

        Size size;
        unsigned format;
        std::array<GlObject, 2> textures;  ///< The newest first.
    };

    std::int64_t last_step_at(Duration time) const;

    std::array<Grid, 3> grids_;
    GlObject particles_;
    Duration start_{};
    std::int64_t last_step_ = 0;
};

/// Lends simulations to the layers that are being drawn, so that a show's memory does not grow with its cues. A layer
/// that misses a frame loses its state. Render thread; after `make_all` it allocates nothing.
class SimulationPool {
public:
    explicit SimulationPool(Size output) : output_(output) {}

    void make_all();

    /// Null while all are lent out.
    Simulation* for_layer(const PreparedLayer& layer, std::uint64_t frame);

private:
    struct Loan {
        std::optional<Simulation> simulation;
        const Effect* effect = nullptr;
        std::uint64_t ticket = 0, last_frame = 0;
    };

    Size output_;
    /// Enough for a cross-fade between any two looks.
    std::array<Loan, 2 * max_simulated_layers> loans_;
    std::uint64_t last_ticket_ = 0;
};

}  // namespace followspot
