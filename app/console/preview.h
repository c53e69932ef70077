#pragma once

#include <optional>

#include "core/worker.h"
#include "render/render_state.h"

namespace followspot {

/// One cue on the live tracks, small, drawn by a thread that yields to all others.
class Preview {
public:
    struct Request {
        LookSet look_set;
        SharedWorld world;
        Size output;  ///< Gives the picture its shape.
        std::size_t projector = 0;
    };

    /// Asks for one picture, in place of any that has not been begun. Never waits.
    void request(Request request);

    /// The newest. It has no pixels until there is one of the cue with this name.
    Frame picture_of(const std::string& cue) const;
    std::string failure() const { return thread_ ? thread_->failure() : ""; }

private:
    struct Canvas;

    void step(Canvas& canvas);

    Guarded<std::optional<Request>> request_;
    Guarded<std::pair<std::string, Frame>> picture_;  ///< With its cue's name.
    std::optional<Worker> thread_;
};

}  // namespace followspot
