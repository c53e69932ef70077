#pragma once

// What the rest of the program tells the renderer.

#include "show/look.h"
#include "world/common_view.h"
#include "world/pattern.h"
#include "world/world_state.h"

namespace followspot {

struct Master {
    double dimmer = 1;
    double gamma = 2.2;
    double search_light = 0;
    bool blackout = false;
    bool freeze = false;
    bool test_card = false;
    double dimmer_gamma = 2.2;  ///< Blended outputs must dim alike, whatever their own gammas.
};

/// The venue's named walls, on which overlaps lie elsewhere than on the floor.
struct Walls {
    static constexpr std::size_t most = 8;

    std::array<Wall, most> items{};
    std::size_t count = 0;

    std::span<const Wall> all() const { return std::span(items).first(count); }
};

/// What takes effect with the next frame. It reaches the render thread through a mailbox, and owns no memory.
struct RenderState {
    /// What is read back of each frame.
    enum class Copy { none, small, whole };

    Master master;
    Duration light_delay{};  ///< From vblank to photon.
    Pattern pattern;         ///< Replaces the looks. Of the master controls only the blackout acts on it.
    Copy copy = Copy::none;
    std::uint32_t serial = 0;  ///< Comes back in the records of the frames that followed it.
    /// The share of the output's width and height at which the costly layers are drawn, from 0.25 to 1.
    double detail = 1;
    ShowClocks clocks;  ///< That clips chase.
    /// With several outputs: when the cue began. Their effects count from it, however long each took to load them.
    std::optional<TimePoint> cue_start;
    bool video = false;      ///< Each frame is read back whole, to be sent as video.
    CommonView common_view;  ///< For an output that shares its simulations.
    Walls walls;
};

/// In pixels: the whole picture of which an output of this size shows an area.
inline Size picture_size(Size output, const Box& area) {
    return {static_cast<int>(std::lround(output.width / area.width())),
            static_cast<int>(std::lround(output.height / area.height()))};
}

/// What the renderer is to light. Whoever replaces it in its mailbox frees it, so the render thread never does.
struct RenderInput {
    SharedWorld world = std::make_shared<const WorldState>();
    SlotLease slot;  ///< That its tracks' `detection` counts in. May be null.
};

/// What takes effect once it has been loaded.
struct LookSet {
    std::vector<Look> looks = built_in_looks();
    std::string look;       ///< The first, if none has this name.
    std::string idle_look;  ///< None if it is empty.
    Duration idle_after = 10s;
    std::vector<Polygon> keep_out;
    std::vector<std::string> class_names;  ///< As the world has them.
    std::vector<Performer> cast;
    std::string sound_device;  ///< The system's default if it is empty.

    bool operator==(const LookSet&) const = default;
};

}  // namespace followspot
