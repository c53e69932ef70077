#pragma once

#include <memory>
#include <vector>

#include "track/box_filter.h"
#include "track/corner_filter.h"
#include "world/frame.h"

namespace followspot {

/// Gives detections lasting identities, and each identity a path ahead. Looks at no later frame, and reads no clock.
class Tracker {
public:
    /// Sets how each class moves, for objects that appear from now on; one that is not listed is `automatic`.
    void declare_motion(std::vector<Motion> by_class) { motion_ = std::move(by_class); }

    /// How long a lost object keeps its light. A slow detector is given a few of its frames in any case.
    void set_hold(Duration hold) { hold_ = hold; }

    /// A detection with no score is passed over. Exposures must not go back. Fades are timed from `now`.
    /// `keypoints` has those of the detections, in the same order, and `outlines` any corners that were refined.
    /// The result lives until the next call.
    const TrackSet& update(std::span<const Detection> detections, const Frame& frame, TimePoint now,
                           const DetectionBlock* keypoints = nullptr,
                           std::span<const std::optional<Quad>> outlines = {});

    /// How many identities have been given out.
    std::uint32_t tracks_seen() const { return last_id_; }

private:
    /// An object gets its identity, and its light, only once there is enough evidence of it.
    struct Candidate {
        BoxFilter target;
        Track track;
        double evidence = 0;
        std::vector<Vec2> pose;  ///< Its keypoints, from the centre of its box.
        CornerFilter corners;
        TimePoint corners_seen;

        void smooth_pose(std::span<const Keypoint> seen, Duration elapsed);
        void follow_corners(std::span<const Keypoint> seen, const std::optional<Quad>& refined);
    };

    std::vector<int> match(std::span<const Detection> detections) const;
    void accept(Candidate& candidate, const Detection& detection, TimePoint exposure, TimePoint now);

    std::vector<Motion> motion_;
    std::vector<Candidate> candidates_;
    Duration hold_ = 400ms;
    Size camera_;
    double sure_score_ = 1;  ///< What this detector gives to the object that it is surest of.
    Duration interval_{};    ///< Between frames, of late.
    std::unique_ptr<TrackSet> set_ = std::make_unique<TrackSet>();
    std::uint32_t last_id_ = 0;
};

}  // namespace followspot
