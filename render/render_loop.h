#pragma once

#include "core/records.h"
#include "gpu/gl_context.h"
#include "render/painter.h"
#include "render/readback.h"

namespace followspot {

inline constexpr double software_rate_hz = 120;

struct RenderOptions {
    Size size;
    double rate_hz = 0;  ///< Zero: the display's refresh, or 120 on the software clock.
    float load_rounds = 0;
    std::size_t projector = 0;             ///< Its place in the venue.
    Box area{0, 0, 1, 1};                  ///< Of the whole picture.
    std::shared_ptr<SharedStates> shared;  ///< Null if it runs simulations of its own.
};

struct RenderLinks {
    Mailbox<RenderInput>& world;
    GapBoard& gaps;
    FrameRecords& records;
    Mailbox<RenderState>& state;
    LookLoader& looks;
    Mailbox<Projection>& projections;
};

/// The render thread's work. After its start it neither allocates, locks nor logs, and waits only for its turn
/// among the outputs. Made, stepped and destroyed with the output's context current.
class RenderLoop {
public:
    RenderLoop(GlContext& output, const RenderOptions& options, const RenderLinks& links);

    /// Sleeps until the next frame is due, then draws and presents it.
    void step();

    Frame last_picture() const { return painter_.read_picture(); }

private:
    void follow_display();
    bool wait_for_wake(TimePoint wake);

    GlContext& output_;
    RenderOptions options_;
    bool in_software_;
    RenderLinks links_;
    Painter painter_;
    Readback readback_;
    Pacer pacer_;
    int refresh_hz_ = -1;
    Duration last_draw_{};
};

}  // namespace followspot
