#pragma once

#include <filesystem>

#include "core/error.h"
#include "core/mailbox.h"
#include "render/render_state.h"

namespace followspot {

class HangGuard;
struct Prepared;

struct LoaderOptions {
    Size output;
    Notify notify;
    /// Where shaders that hang the GPU are recorded, so that the next start skips them. May be empty.
    std::filesystem::path state_folder;
    bool plays_sound = false;  ///< Only the projector's loader does: previews and rehearsals are silent.
    Box area{0, 0, 1, 1};      ///< The part of the whole picture that the output shows.
};

/// Does the render thread's slow work: compiling, decoding, uploading and freeing.
/// Made, stepped and destroyed on one thread with a hidden context current. It must outlive the painter.
class LookLoader {
public:
    /// Starts with the built-in looks.
    explicit LookLoader(LoaderOptions options);
    LookLoader(const LookLoader&) = delete;
    LookLoader& operator=(const LookLoader&) = delete;
    ~LookLoader();

    /// Any thread, at any rate. Unchanged layers stay loaded and keep playing.
    void offer(LookSet look_set);

    /// Any thread. An RGBA picture for the output's top left corner, over everything but a blackout, a calibration
    /// pattern and the keep-outs; an empty frame removes it.
    void set_overlay(const Frame& picture);

    /// Any thread. The inputs of a shader that has been loaded, as parameters.
    std::vector<Parameter> inputs_of(const std::string& file) const;

    /// Any thread. False once all that was offered has been loaded, or has failed to.
    bool is_loading() const;

    /// Loads what was offered, reloads files that have changed, and uploads video frames. Never throws.
    /// Those frames can wait, so give `draw_is_near` while their work on the GPU would hold up a draw.
    void step(TimePoint now, bool draw_is_near = false);

    /// Offers and steps until all is loaded, for callers that draw on the same thread. From then on each step
    /// waits for video frames, so that such a run is the same every time.
    void load(LookSet look_set, TimePoint now);

    /// Before a show's first frame: loads briefly, and preallocates textures whose allocation would stall a frame.
    void get_ready(bool in_software);

    /// Any thread; never waits. A driver may keep other contexts waiting while a file is being loaded.
    bool is_busy() const;

    /// Any thread; never waits. The `id` of the current look.
    std::uint32_t current_id() const;

    /// Any thread. How many frames of video have been uploaded.
    std::uint64_t video_frames() const;

    /// Render thread only; never waits. Invalidates the previous call's result.
    const Prepared& newest();

    HangGuard& guard();

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace followspot
