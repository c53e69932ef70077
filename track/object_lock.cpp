#include "track/object_lock.h"

#include <algorithm>
#include <utility>

namespace followspot {

void ObjectLock::renumber_classes(std::span<const int> numbers) {
    if (class_id_ < 0) return;
    class_id_ = numbers[class_id_];
    if (class_id_ < 0) id_ = 0;
}

void ObjectLock::apply(std::vector<Track>& tracks) {
    if (id_ == 0) return;
    std::vector<Track> all = std::exchange(tracks, {});
    auto own = std::ranges::find(all, id_, &Track::id);
    if (own == all.end() && class_id_ < 0) {
        id_ = 0;
        tracks = std::move(all);
        return;
    }
    // A prop comes back as itself, and another tag is no stand-in for it.
    if (own == all.end() ? !last_was_prop_ : own->missed && !own->is_prop) {
        const auto dissimilarity = [&](const Track& track) -> double {
            if (track.id <= newest_other_ || track.class_id != class_id_ || track.missed) return INFINITY;
            return (track.measured.centre() - last_.centre()).length() +
                   (track.measured.size() - last_.size()).length();
        };
        const auto successor = std::ranges::min_element(all, {}, dissimilarity);
        if (successor != all.end() && std::isfinite(dissimilarity(*successor))) own = successor;
    }
    if (own == all.end()) return;
    if (!own->missed || class_id_ < 0) {
        newest_other_ = std::max(newest_other_, std::ranges::max(all, {}, &Track::id).id);
        id_ = own->id;
        class_id_ = own->class_id;
        last_ = own->measured;
        last_was_prop_ = own->is_prop;
    }
    tracks.push_back(*own);
}

}  // namespace followspot
