#pragma once

// The render thread keeps a clip's time, since it alone knows when light lands and which objects a layer has. It says
// where each playhead is, the loader puts the next few frames in textures, and the render thread picks among them.

#include <atomic>
#include <optional>
#include <span>

#include "core/mailbox.h"
#include "media/codec/play_range.h"
#include "media/content/play_clock.h"
#include "render/assets/image_texture.h"
#include "render/assets/screen_object.h"
#include "show/show_clock.h"

namespace followspot {

/// For one layer. Further objects share them.
inline constexpr std::size_t max_playheads = 8;

/// A frame is shown this much early. Otherwise jitter would make a clip at the display's own rate stumble.
inline constexpr Duration frame_lead = 2ms;

struct PlayControls {
    double speed = 1;  ///< Zero while paused.
    Duration seek{};   ///< In the clip's time.
    float volume = 0;
    std::optional<ShowMoment> chase;  ///< The clip is where it would be if it had started then.
};

struct FrameSlot {
    /// The loader owns a free slot, and the render thread the one that is shown. Either may claim one that is ready.
    enum class State { free, ready, shown };

    std::atomic<State> state = State::free;
    std::atomic<Duration> start;  ///< In travel.
    ImageTexture image;           ///< With straight alpha.

    bool claim(State next) {
        State expected = State::ready;
        return state.compare_exchange_strong(expected, next);
    }
};

/// What the threads share of one playhead.
struct PlayheadLink {
    std::array<FrameSlot, 4> slots;
    Mailbox<PlayClock> for_loader;
    std::shared_ptr<Mailbox<PlayClock>> for_sound = std::make_shared<Mailbox<PlayClock>>();
};

/// The transport of one clip. Render thread, where it allocates nothing and never waits, unless a call says otherwise.
class Playheads {
public:
    /// In the order of the choices in show/transport.cpp.
    enum class Start { visible, cue, first_object, each_object };

    /// Loader thread.
    Playheads(const PlayRange& range, Start start);

    /// Once in each frame for each look that has the clip, with the look's share of a cross-fade. `elapsed` is since
    /// the frame before. A clip that was not in that one starts afresh.
    void advance(TimePoint photon, Duration elapsed, const PlayControls& controls, double share,
                 const ShowClocks& clocks = {});

    /// Starts and rewinds the playheads that wait for objects. The low half of each entry is an index into `objects`.
    void follow(std::span<const ScreenObject> objects, std::span<const std::uint32_t> selected);

    bool is_per_object() const { return start_ == Start::each_object; }

    /// For the object at this index, if it is per object. Null while there is nothing to show.
    const ImageTexture* frame(std::uint32_t object = 0) const;

    /// Any thread.
    std::size_t size() const { return links_.size(); }
    PlayheadLink& link(std::size_t index) { return links_[index]; }
    void note_cue() { ++cues_; }

private:
    struct Head {
        PlayClock clock;
        bool running = false;
        std::uint64_t serial = 0;  ///< Of the object that it plays for,
        std::uint32_t object = 0;  ///< and its index.
        FrameSlot* shown = nullptr;
        bool has_jumped = false;  ///< Since `shown` was picked.
        bool hidden = false;      ///< `shown` is left over from an earlier run.
    };

    void jump(Head& head) const;
    void rewind(Head& head) const;
    void chase(Head& head, Duration played, Duration elapsed) const;
    void pick_frame(std::size_t index);
    void publish(std::size_t index);

    PlayRange range_;
    Start start_;
    std::vector<PlayheadLink> links_;
    std::vector<Head> heads_;
    std::atomic<std::uint32_t> cues_ = 0;
    std::uint32_t cues_seen_ = 0;
    TimePoint photon_ = TimePoint::min();
    PlayControls controls_;
    float gain_ = 0;
    bool is_held_ = false;  ///< The clock that it chases has stopped.
};

}  // namespace followspot
