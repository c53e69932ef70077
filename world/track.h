#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/time.h"
#include "world/detection.h"

namespace followspot {

inline constexpr int max_tracks = 256;

/// Where a point is expected to be, at even steps from the time at which it was last seen.
struct Path {
    static constexpr Duration step = 30ms;
    std::array<Vec2, 11> points{};

    /// Between the points it follows a parabola. Toward the last it slows to a halt: extrapolation has a limit.
    Vec2 at(Duration ahead) const;
};

using Quad = std::array<Vec2, 4>;

/// Of an object with four keypoints, clockwise in the image from what was the top left when it was first seen.
struct Corners {
    bool known = false;
    Quad offsets{};  ///< From the centre of its box.
    Quad rates{};    ///< Of those, each second.
};

/// One followed object, in camera pixels, as it was when last seen.
struct Track {
    std::uint32_t id = 0;  ///< From 1; never reused.
    int class_id = 0;
    float score = 0;
    int detection = -1;  ///< Its entry in the detections published with it; negative if it was not seen there.
    Box measured{};      ///< The box last detected.
    Path path;           ///< Of its centre.
    Vec2 size;
    /// The plane that it is lit in, on the calibration's stage: x, y and z of its normal, and its offset along that.
    /// All zero for the calibration's own plane.
    std::array<float, 4> surface{};
    /// Added to its detection's keypoints, these take out their jitter. They then move with the box.
    std::array<std::array<float, 2>, max_keypoints> keypoint_shifts{};
    Corners corners;
    TimePoint seen;      ///< The exposure that the values above belong to.
    TimePoint fade_in;   ///< When its light starts to come up.
    TimePoint fade_out;  ///< When its light starts to go, unless it is seen again.
};

/// All tracks after one camera frame.
struct TrackSet {
    std::uint32_t sequence = 0;  ///< Counts publications from 1.
    TimePoint exposure;
    Framing framing;
    std::size_t count = 0;
    std::array<Track, max_tracks> items;

    std::span<const Track> tracks() const { return {items.data(), count}; }
};

inline constexpr Duration fade_time = 200ms;

struct Prediction {
    bool on = true;     ///< Off: the light stays where the object was last seen.
    Duration margin{};  ///< The light grows by as far as the object moves in this time.
};

struct Placement {
    Box box;
    float opacity = 0;
    Quad corners{};  ///< Those of the box, if it has none of its own.
};

/// Where a track is, and how brightly it is lit, when light lands at `photon`.
Placement place(const Track& track, TimePoint photon, const Prediction& prediction = {});

}  // namespace followspot
