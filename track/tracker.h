#pragma once

#include <deque>

#include "track/box_filter.h"
#include "track/corner_filter.h"
#include "track/pose_filter.h"
#include "track/prop_tracks.h"
#include "track/signature.h"
#include "world/observation.h"

namespace followspot {

/// Gives detections lasting identities, and each identity a path ahead. It matches by motion and size, and by
/// appearance where an observation has that. Props and tags are left to `PropTracks`. Looks at no later frame, and
/// reads no clock.
class Tracker {
public:
    /// An observation is applied at its own exposure if it comes no later than this.
    static constexpr Duration longest_delay = 2s;

    /// Sets how each class moves, for objects that appear from now on; one that is not listed is `automatic`.
    void declare_motion(std::vector<Motion> by_class) { motion_ = std::move(by_class); }

    /// How long a lost object keeps its light. A slow observer is given a few of its frames in any case.
    void set_hold(Duration hold) { hold_ = hold; }

    /// With a camera's lens, a flat prop of known size gets its pose in the venue. The tracks of a camera that is no
    /// longer listed are dropped.
    void set_cameras(std::vector<VenueCamera> cameras);

    /// Each observer's exposures must not go back. One that is older than another observer's is applied at its own
    /// time, and the newer ones are replayed. Fades are timed from `now`. `classes` are those that the observer can
    /// find, in rising order, or empty for all. The tracks of a camera whose view has changed are dropped.
    void update(const Observation& observation, TimePoint now, std::vector<int> classes = {});

    /// Those that have light, in the order in which they appeared.
    std::vector<Track> tracks(TimePoint now) const;

    /// Gives each class its new number, by its old one. The tracks of one that gets -1 are dropped.
    void renumber_classes(std::span<const int> numbers);

    /// How many identities have been given out.
    std::uint32_t tracks_seen() const { return last_id_; }

private:
    /// Names one detection of one observation.
    struct DetectionKey {
        std::size_t observer = 0;
        TimePoint exposure;
        int index = 0;
        bool operator==(const DetectionKey&) const = default;
    };

    /// An object is confirmed, and gets its identity and its light, only once there is enough evidence of it.
    struct Candidate {
        BoxFilter target;
        Track track;
        TimePoint time;  ///< That `target` has been advanced to.
        DetectionKey first, last;
        double evidence = 0;
        bool confirmed = false;
        CornerFilter corners;
        TimePoint corners_seen;
        PoseFilter pose;
        Signature signature;
        std::array<std::shared_ptr<const Mask>, 3> masks;  ///< Its last ones, since any one may show only a part.
        long upright_votes = 0;  ///< Detections that were taller than wide, less those that were not.

        void follow_pose(std::span<const Keypoint> seen);
        void follow_corners(std::span<const Keypoint> seen, const std::optional<Quad>& refined);
    };

    /// What an observer has been like of late.
    struct ObserverStats {
        std::optional<TimePoint> exposure;
        Duration interval{};
        double confident_score = 1;  ///< What it gives to the object that it is surest of.
    };

    struct State {
        std::vector<Candidate> candidates;
        std::vector<ObserverStats> observers;
    };

    struct Step {
        Observation observation;  ///< Without its pixels and its slot.
        TimePoint now;
        std::vector<int> classes;
        State before;

        bool covers(const Candidate& candidate) const;
    };

    Duration hold_for(std::size_t observer) const;
    void follow_props(Observation& observation, TimePoint now);
    void forget_camera(std::size_t camera);
    void follow_view(const Observation& observation);
    void replay_with(Step late);
    void remember(Step step);
    void apply(const Step& step);
    Duration update_stats(const Observation& observation);
    std::vector<int> match(const Step& step) const;
    void accept(Candidate& candidate, const Step& step, int index, Duration elapsed);
    void keep_identities(std::span<const Candidate> before);

    std::vector<Motion> motion_;
    Duration hold_ = 400ms;
    std::vector<Frame> views_;  ///< Each camera's last frame, without its pixels.
    std::vector<VenueCamera> cameras_;
    PropTracks props_;
    State state_;
    std::deque<Step> history_;  ///< By exposure: the steps that a slower observer may yet come before.
    std::uint32_t last_id_ = 0;
};

}  // namespace followspot
