#pragma once

#include "render/shape_painter.h"
#include "render/simulation.h"
#include "render/step_ledger.h"

namespace followspot {

/// The states of the simulated layers, for all outputs whose contexts share their objects. Its last owner must have
/// one of those contexts current.
struct SharedStates {
    explicit SharedStates(Size common_picture) : picture(common_picture) {}

    Size picture;
    StepLedger ledger;
    std::array<std::optional<SimulationState>, StepLedger::places> states;  ///< By the ledger's places.
};

/// One output's part in simulations that all outputs draw. The output that took a layer's last step takes the next, a
/// step ahead of what is drawn, so that it is ready for all. Any other takes over when the step that it should draw has
/// not been begun. Render thread; after `make_all` and a step it allocates nothing, and it never waits.
class SharedSimulation {
public:
    SharedSimulation(std::shared_ptr<SharedStates> shared, std::size_t projector);
    SharedSimulation(const SharedSimulation&) = delete;
    SharedSimulation& operator=(const SharedSimulation&) = delete;
    ~SharedSimulation();

    /// The first output must call it before any other starts.
    void make_all();

    void forget_objects() { table_.clear(); }

    /// Before each picture's looks. `lit` and `view` must last until `step`.
    void begin_frame(const RenderInput& lit, TimePoint photon, const CommonView& view);

    /// Binds a layer's state and the way from it to this output, and says how far drawing must carry it on. Nothing if
    /// it has no state yet. `frame` counts the pictures in which looks were drawn.
    std::optional<Duration> use(const PreparedLayer& layer, std::uint64_t frame, ObjectTable& own_table);

    /// After the looks: takes the steps that have fallen to this output. It unbinds the output's own table.
    void step(EffectPrograms& programs);

    /// The GPU has finished the picture, so others may read what it wrote, and write what it read.
    void finished();

private:
    struct Job {
        const PreparedLayer* layer = nullptr;
        std::optional<StepLedger::Entry> from;
        std::size_t place = 0;
        bool is_done = false;
    };

    std::optional<StepLedger::Entry> hold(const PreparedLayer& layer, std::int64_t wanted);
    void plan_step(const PreparedLayer& layer);
    void step(const Job& job, Duration elapsed, EffectPrograms& programs);
    void bind_view(ObjectTable& own_table) const;
    SimulationState& state_at(std::size_t place);
    Duration since(std::int64_t step) const;

    std::shared_ptr<SharedStates> shared_;
    std::size_t projector_;
    ObjectTable table_;  ///< In the common view. It is kept up only while this output takes steps.
    ShapePainter shapes_{table_};
    SimulationGrids spare_;
    std::optional<TimePoint> last_stepped_;

    const RenderInput* lit_ = nullptr;
    const CommonView* view_ = nullptr;
    TimePoint photon_;
    std::int64_t due_ = 0;
    std::bitset<StepLedger::places> held_;
    std::vector<Job> jobs_;
};

}  // namespace followspot
