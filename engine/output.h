#pragma once

#include "core/worker.h"
#include "media/video_out.h"
#include "render/render_loop.h"

namespace followspot {

struct OutputSetup {
    RenderOptions render;
    RenderState state;
    LookSet look_set;
};

struct OutputLinks {
    GapBoard& gaps;
    FrameRecords& records;
    std::shared_ptr<ProjectionHistory> projections;  ///< Gets the copies that the render state asks for.
    std::filesystem::path state_folder;
    Notify notify;
};

/// One projector's threads: drawing, loading looks, and keeping copies of what was drawn. Made, stopped and destroyed
/// on the main thread; any thread may call the rest until it has been stopped.
class Output {
public:
    /// Starts drawing, or throws. `gl` must outlive it.
    Output(GlSystem& gl, const OutputSetup& setup, OutputLinks links);
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    ~Output();

    /// Changes what the renderer is told, and returns the serial that its frames will carry.
    std::uint32_t change_state(const std::function<void(RenderState&)>& change);
    RenderState state() const { return state_.copy(); }

    /// It gets the frames that the render state asks for as video. In a matte, white is opaque and black is clear.
    void use_video(std::shared_ptr<VideoOut> video, bool is_matte);

    /// For the tracking thread to write.
    Mailbox<RenderInput>& world() { return world_; }
    LookLoader& looks() { return *looks_; }
    const GlContext& context() const { return *context_; }
    Size size() const { return size_; }

    /// The driver has reset the GPU, so this output must be made anew.
    bool is_lost() const { return lost_; }
    /// What one of its threads has thrown within the last second.
    std::string failure() const;

    /// Returns the last projector frame.
    Frame stop();

private:
    void start(const OutputSetup& setup, bool in_software);
    void keep_projection(TimePoint& last_photon);

    struct Video {
        std::shared_ptr<VideoOut> out;
        bool is_matte = false;
    };

    OutputLinks links_;
    Size size_;
    std::size_t index_;
    double rate_hz_;
    Guarded<Video> video_;
    Guarded<RenderState> state_;
    Mailbox<RenderState> states_;
    Mailbox<RenderInput> world_;
    Mailbox<Projection> projections_;
    std::unique_ptr<GlContext> loading_context_, context_;
    std::optional<LookLoader> looks_;
    Frame last_picture_;
    std::atomic<bool> lost_ = false;
    std::optional<Worker> looks_thread_, projection_thread_, render_thread_;
};

}  // namespace followspot
