#pragma once

#include "detect/ghost_filter.h"
#include "track/appearance_reader.h"
#include "track/casting.h"
#include "track/class_table.h"
#include "track/depth_estimator.h"
#include "track/object_lock.h"
#include "track/silhouettes.h"
#include "track/track_joiner.h"
#include "track/tracker.h"

namespace followspot {

/// Classes are given by name.
struct TrackingOptions {
    std::shared_ptr<const Venue> venue = std::make_shared<const Venue>(make_venue());
    std::vector<std::string> followed;  ///< All if it is empty.
    std::vector<std::string> steady, agile;
    /// For each camera, areas of the sensor's image, from 0 to 1, in which no object's centre counts.
    std::vector<std::vector<Polygon>> ignored{1};
    Duration hold = 400ms;  ///< How long the light waits for a lost object.
    Prediction prediction;
    bool drop_ghosts = false;  ///< In a calibrated camera's image.
    DepthOptions depth;
    std::vector<std::size_t> observers = {1};  ///< How many each camera has. Any other's observations are passed over.
    /// By observer, as far as they are known. Classes then have the numbers that the looks give them, even before a
    /// slow observer has reported.
    std::vector<ClassNames> class_names;
};

/// Turns observations into one world: drops ghosts, refines corners, reads appearances, tracks, makes silhouettes,
/// places the tracks in the venue, joins the cameras' tracks, names them, and applies the lock. One thread at a time.
/// Reads no clock.
class Tracking {
public:
    explicit Tracking(std::shared_ptr<ProjectionHistory> projections);

    /// Tracks, and what has been learned of ghosts and depth, are kept.
    void configure(TrackingOptions options);

    /// Lights only this object. Zero lights all. The lock ends when the image or the object's class is no more.
    void lock_to(std::uint32_t id) { lock_ = ObjectLock(id); }
    std::uint32_t locked() const { return lock_.id(); }

    /// Who is who. A change shows in the next world.
    Casting& casting() { return casting_; }

    /// False if it was passed over.
    bool take(Observation observation, TimePoint now);

    SharedWorld world(TimePoint now);

    /// Of each camera's newest observation.
    const std::vector<Frame>& frames() const { return frames_; }
    std::uint32_t tracks_seen() const { return frames_.size() > 1 ? joiner_.tracks_seen() : tracker_.tracks_seen(); }

private:
    bool is_in_use(std::size_t observer) const;
    void use_classes(std::vector<ClassNames> by_observer);
    void apply_class_options();
    void drop_unwanted(Observation& observation);
    void refine_corners(Observation& observation) const;
    ThrownLight light_on(const Observation& observation) const;

    std::shared_ptr<ProjectionHistory> projections_;
    TrackingOptions options_;
    ClassTable classes_;
    std::vector<bool> followed_;                        ///< By class.
    std::vector<GhostFilter> ghost_filters_;            ///< By observer.
    std::vector<DepthEstimator> depths_;                ///< By camera.
    std::vector<AppearanceReader> appearance_readers_;  ///< By observer.
    std::vector<Frame> frames_;
    std::vector<TimePoint> exposures_;  ///< Of each camera's first observer.
    Tracker tracker_;
    Silhouettes silhouettes_;
    TrackJoiner joiner_;
    Casting casting_;
    ObjectLock lock_;
    SharedWorld world_ = std::make_shared<const WorldState>();
};

}  // namespace followspot
