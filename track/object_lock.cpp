#include "track/object_lock.h"

#include <algorithm>

namespace followspot {

void ObjectLock::apply(TrackSet& tracks) {
    if (id_ == 0) return;
    const std::span<const Track> all = tracks.tracks();
    auto own = std::ranges::find(all, id_, &Track::id);
    if (own == all.end() || own->detection < 0) {
        const auto unlikeness = [&](const Track& track) -> double {
            if (track.id <= newest_other_ || track.class_id != class_id_ || track.detection < 0) return INFINITY;
            return (track.measured.centre() - last_.centre()).length() +
                   (track.measured.size() - last_.size()).length();
        };
        const auto heir = std::ranges::min_element(all, {}, unlikeness);
        if (heir != all.end() && std::isfinite(unlikeness(*heir))) own = heir;
    }
    tracks.count = own == all.end() ? 0 : 1;
    if (own == all.end()) return;
    if (own->detection >= 0 || class_id_ < 0) {
        newest_other_ = std::max(newest_other_, std::ranges::max(all, {}, &Track::id).id);
        id_ = own->id;
        class_id_ = own->class_id;
        last_ = own->measured;
    }
    tracks.items[0] = *own;
}

}  // namespace followspot
