#include "track/silhouettes.h"

#include <algorithm>
#include <opencv2/core/utility.hpp>

namespace followspot {

void Silhouettes::update(std::span<const Track> tracks, std::size_t camera, const Frame& frame,
                         const ThrownLight& light) {
    std::erase_if(filters_, [&](const auto& entry) {
        return std::ranges::none_of(tracks, [&](const Track& track) { return track.id == entry.first && track.mask; });
    });
    std::vector<std::pair<const Track*, SilhouetteFilter*>> work;
    for (const Track& track : tracks) {
        if (track.camera == camera && track.mask && (filters_.contains(track.id) || filters_.size() < max_silhouettes))
            work.emplace_back(&track, &filters_[track.id]);
    }
    cv::parallel_for_({0, static_cast<int>(work.size())}, [&](const cv::Range& range) {
        for (int i = range.start; i < range.end; ++i) work[i].second->update(*work[i].first, frame, light);
    });
}

void Silhouettes::apply(std::span<Track> tracks) const {
    // A mask that is so much older than its track is from an observer that has gone, or has lost it.
    constexpr Duration stale = 2s;
    for (Track& track : tracks) {
        const auto filter = filters_.find(track.id);
        if (filter != filters_.end() && track.mask && track.seen - track.mask->exposure < stale)
            track.silhouette = filter->second.silhouette();
    }
}

}  // namespace followspot
