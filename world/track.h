#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/time.h"
#include "world/appearance.h"
#include "world/detection.h"
#include "world/pinhole_model.h"

namespace followspot {

struct Mask;
struct PropPath;
struct Silhouette;

inline constexpr int max_tracks = 256;

/// Where a point is expected to be, at even steps from the time at which it was last seen.
struct Path {
    static constexpr Duration step = 30ms;
    std::array<Vec2, 11> points{};

    /// Between the points it follows a parabola. Toward the last it slows to a halt: extrapolation has a limit.
    Vec2 at(Duration ahead) const;
};

/// Of an object with four keypoints, clockwise in the image from what was the top left when it was first seen.
struct Corners {
    bool known = false;
    Quad offsets{};  ///< From the centre of its box.
    Quad rates{};    ///< Of those, each second.
};

/// One keypoint of a pose.
struct Joint {
    Path path;  ///< From the exposure of its pose.
    float confidence = 0;
    /// If several cameras see it: how far it is from the plane that its track is lit in, along that plane's normal.
    double depth_m = 0;
};

/// When a track's pose was seen. That is before the track was, if a quicker observer gives no keypoints.
struct PoseSighting {
    TimePoint seen;
    TimePoint fade_out;  ///< When its joints start to go, unless it is seen again.
    Path centre;         ///< The track's path as it was then.
};

/// One followed object as it was when last seen. Its path and its parts are in its camera's pixels.
struct Track {
    std::uint32_t id = 0;  ///< From 1; never reused.
    int class_id = 0;
    float score = 0;
    /// Its entry, with its mask, in the slot of the first observer's last observation; negative if it has none there.
    int detection = -1;
    bool missed = false;  ///< By the last observation of the observer that saw it last.
    std::size_t camera = 0;
    Box measured{};  ///< The box last detected.
    Path path;       ///< Of its centre.
    Vec2 size;
    std::optional<Surface> surface;  ///< The plane that it is lit in, if that is not the venue's first.
    Vec3 position;                   ///< Of its centre, in the venue.
    std::vector<Joint> pose;         ///< Empty unless an observer gives keypoints.
    PoseSighting pose_sighting;
    Corners corners;
    bool is_prop = false;                          ///< It was taught, or is a tag.
    int tag = -1;                                  ///< The number of a tag that stands alone.
    std::shared_ptr<const PropPath> prop_path;     ///< Of a flat prop. It takes the place of `corners`.
    std::shared_ptr<const Mask> mask;              ///< The last that was detected.
    std::shared_ptr<const Silhouette> silhouette;  ///< Null if it has no mask, or only the one in the slot.
    TimePoint seen;                                ///< The exposure that the values above belong to.
    Duration row_delay{};                          ///< Its rows of the sensor were exposed this much after the stamps.
    TimePoint fade_in;                             ///< When its light starts to come up.
    TimePoint fade_out;                            ///< When its light starts to go, unless it is seen again.

    Appearance appearance;
    int performer = -1;          ///< Its place in the world's cast. Negative if it has no name, or if that is in doubt.
    int doubted_performer = -1;  ///< Who it may be, while that is in doubt. For the operator, and never for the looks.
};

inline constexpr Duration fade_time = 200ms;

struct Prediction {
    bool on = true;     ///< Off: the light stays where the object was last seen.
    Duration margin{};  ///< The light grows by as far as the object moves in this time.
};

struct Placement {
    Box box;
    float opacity = 0;
    Quad corners{};                  ///< Those of the box, if it has none of its own.
    std::optional<Surface> surface;  ///< The plane that it is then in, if that is not the venue's first.
};

/// Where a track is, and how brightly it is lit, when light lands at `photon`.
Placement place(const Track& track, TimePoint photon, const Prediction& prediction = {});

struct JointPlacement {
    Vec2 place;
    float confidence = 0;  ///< Falls to zero as the pose goes stale.
};

/// Where one of a track's joints is when light lands at `photon`. An old pose is carried along with its track.
JointPlacement place(const Track& track, const Joint& joint, TimePoint photon, const Prediction& prediction = {});

}  // namespace followspot
