#pragma once

#include <optional>

#include "render/effect_programs.h"
#include "render/prepared.h"

namespace followspot {

inline constexpr Duration simulation_step = Duration(1s) / steps_per_s;
/// After a frame that took very long the rest are skipped, since catching up would make the next frame late too.
inline constexpr int max_steps_per_frame = 6;

/// The number of the last step that is due this long after step zero.
std::int64_t last_step_after(Duration time);

/// The coarse, medium and fine grid over a picture.
struct SimulationGrids {
    explicit SimulationGrids(Size picture);

    std::array<Size, 3> sizes;
    std::array<GlObject, 3> textures;
};

/// What a step is taken with, besides the layer's uniforms and the body field, which must be bound.
struct StepTools {
    const Effect& effect;
    int particles;
    EffectPrograms& programs;
    UploadRing& uploads;
};

/// One simulated layer after some step, on the GPU: three grids and a list of particles.
class SimulationState {
public:
    explicit SimulationState(Size picture);

    void clear();
    /// Takes over the parts that the effect uses.
    void copy(const SimulationState& other, const Effect& effect);

    /// Takes a step that is `lag` before the bodies' moment. It exchanges textures with `spare`.
    void step(const StepTools& tools, Duration lag, SimulationGrids& spare);

    /// Binds it where stage.glsl reads it.
    void use() const;

    std::int64_t steps = 0;  ///< Since it was cleared.

private:
    SimulationGrids grids_;
    GlObject particles_;
};

/// A simulated layer of an output that is alone. It moves in fixed steps of its layer's clock, so it does not depend on
/// the refresh rate.
class Simulation {
public:
    explicit Simulation(Size output) : state_(output), spare_(output) {}

    /// Makes all its state zero, at this time of its layer's clock.
    void restart(Duration time);

    /// True if `advance` would take a step.
    bool is_due(Duration time) const { return last_step_after(time - start_) > state_.steps; }

    /// Takes the steps that are due.
    void advance(Duration time, const StepTools& tools);

    /// How far drawing must carry the state on. It is negative just after a step that was taken early.
    Duration since_step(Duration time) const { return time - start_ - state_.steps * simulation_step; }

    void use() const { state_.use(); }

private:
    SimulationState state_;
    SimulationGrids spare_;
    Duration start_{};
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
