#pragma once

#include "engine/setup.h"
#include "engine/stepped_tracking.h"
#include "render/mask_map.h"
#include "show/command.h"
#include "world/prop.h"

namespace followspot {

struct RehearsalOptions {
    Duration ahead{};      ///< A frame's answer uses only frames exposed at least this long before it.
    bool relight = false;  ///< The observers see the footage under the show's picture.
    bool draws = false;    ///< The picture is wanted, even if not for that.
    bool labels = false;
    std::vector<AssignPerformer> names;  ///< Each is given as soon as its track is there.
    std::optional<Prop> taught;          ///< Followed beside the show's props, and in place of one with its name.
};

/// Footage through a show's own observers, tracking and drawing, on the footage's clock, so that a run is the same on
/// any machine. The camera's image is the output. Inference takes no time.
class Rehearsal {
public:
    struct Answer {
        SharedWorld world;
        TimePoint time;          ///< On the world's clock.
        std::vector<Track> lit;  ///< Those in the picture whose light has not begun to fade.
        Frame labels;            ///< If asked for: N marks the Nth of those.
        Frame under_light;       ///< If asked for: the footage under the show's picture.
    };

    /// The show's cameras and outputs are not used, but for the observers and the view. Throws if an observer cannot
    /// be made, or needs no images.
    Rehearsal(Show show, Size size, const RehearsalOptions& options, const Notify& notify);

    /// A frame of the footage as the observers of this show get it.
    static Frame viewed(const Show& show, const Frame& frame);

    /// Frames come in the order of their exposures, which count from zero.
    Answer step(Frame frame);

    /// The tracks that were to be given a name, and have not appeared.
    std::vector<std::uint32_t> awaited_tracks() const;

private:
    static Frame under(const Frame& footage, const Frame& picture);

    RehearsalOptions options_;
    std::shared_ptr<ProjectionHistory> projections_ = std::make_shared<ProjectionHistory>();
    std::unique_ptr<GlSystem> gl_ = make_headless_gl();
    std::unique_ptr<GlContext> context_ = gl_->make_hidden_context();
    CurrentContext current_{*context_};
    std::optional<SteppedTracking> tracking_;
    RenderState state_;
    std::optional<LookLoader> looks_;
    std::optional<Painter> painter_;
    std::optional<MaskMap> mask_map_;
    std::vector<std::pair<std::size_t, std::uint32_t>> names_to_give_;  ///< A place in the cast, and a track.
    std::deque<Frame> waiting_;
    bool has_begun_ = false;
};

}  // namespace followspot
