#include "detect/track/tracker.h"

#include <algorithm>

namespace followspot {
namespace {

constexpr float least_overlap = 0.1F;
constexpr double position_gain = 0.7, velocity_gain = 0.3, size_gain = 0.4;

}  // namespace

const TrackSet& Tracker::update(std::span<const Detection> detections, TimePoint exposure, Size camera) {
    const Duration hold = set_.sequence == 0 ? 1s : std::clamp<Duration>(3 * (exposure - set_.exposure), 500ms, 2s);
    const auto gone = std::ranges::remove_if(std::span(set_.items).first(set_.count),
                                             [&](const Track& track) { return exposure > track.fade_out + fade_time; });
    set_.count -= gone.size();
    for (Track& track : set_.items) track.detection = -1;

    for (int index = 0; index < std::ssize(detections); ++index) {
        const Detection& detection = detections[index];
        if (detection.score <= 0) continue;
        const auto overlap = [&](const Track& track) {
            return track.detection < 0 && track.class_id == detection.class_id
                       ? iou(place(track, exposure).box, detection.box)
                       : 0;
        };
        const auto known = std::span(set_.items).first(set_.count);
        const auto best = std::ranges::max_element(known, {}, overlap);
        Track* track = nullptr;
        if (best != known.end() && overlap(*best) >= least_overlap) {
            track = &*best;
            const double elapsed_s = std::max(to_seconds(exposure - track->seen), 1e-3);
            const Vec2 expected = place(*track, exposure).box.centre(), error = detection.box.centre() - expected;
            track->centre = expected + error * position_gain;
            track->velocity = track->velocity + error * (velocity_gain / elapsed_s);
            track->size = track->size + (detection.box.size() - track->size) * size_gain;
        } else if (set_.count < max_tracks) {
            track = &(set_.items[set_.count++] = {.id = ++last_id_,
                                                  .class_id = detection.class_id,
                                                  .centre = detection.box.centre(),
                                                  .size = detection.box.size(),
                                                  .fade_in = exposure});
        } else {
            continue;
        }
        track->detection = index;
        track->score = detection.score;
        track->measured = detection.box;
        track->seen = exposure;
        track->fade_out = exposure + hold;
    }
    ++set_.sequence;
    set_.exposure = exposure;
    set_.camera = camera;
    return set_;
}

}  // namespace followspot
