#include "world/silhouette.h"

#include <algorithm>

namespace followspot {

std::shared_ptr<Mask> copy_mask(const DetectionBlock& block, std::size_t index, const Box& box, TimePoint exposure) {
    // GCC takes a minute and 2 GB over std::to_array at this length.
    auto mask = std::make_shared<Mask>(Mask{box, exposure});
    std::ranges::copy(block.masks[index], mask->cells.begin());
    return mask;
}

double overlap(const Mask& a, const Mask& b) {
    if (iou(a.box, b.box) <= 0) return 0;
    const auto covers = [](const Mask& mask, Vec2 point) {
        const auto cell = [](double share) { return std::min(static_cast<int>(share * mask_side), mask_side - 1); };
        return mask.box.contains(point) && mask.cells[cell((point.y - mask.box.y0) / mask.box.height()) * mask_side +
                                                      cell((point.x - mask.box.x0) / mask.box.width())] >= 128;
    };
    constexpr int samples = 24;
    const Box all = joined(a.box, b.box);
    int both = 0, either = 0;
    for (int y = 0; y < samples; ++y) {
        for (int x = 0; x < samples; ++x) {
            const Vec2 point{all.x0 + (x + 0.5) / samples * all.width(), all.y0 + (y + 0.5) / samples * all.height()};
            const bool in_a = covers(a, point), in_b = covers(b, point);
            both += in_a && in_b ? 1 : 0;
            either += in_a || in_b ? 1 : 0;
        }
    }
    return both > 0 ? 1.0 * both / either : 0;
}

SilhouettePlacement place(const Track& track, const Silhouette& silhouette, TimePoint photon,
                          const Prediction& prediction) {
    const auto ahead = [&](TimePoint seen) {
        return prediction.on ? photon - seen - track.row_delay : Duration::zero();
    };
    Vec2 shift = silhouette.drift.at(ahead(silhouette.exposure));
    constexpr Duration trusted = 100ms, handing_over = 150ms;
    if (const double carried = ratio(track.seen - silhouette.exposure - trusted, handing_over); carried > 0) {
        const Vec2 with_track =
            track.path.at(ahead(track.seen)) - silhouette.centre.at(silhouette.exposure - silhouette.centre_seen);
        shift = shift + (with_track - shift) * std::min(carried, 1.0);
    }
    // Limbs swing, so their straight course is not followed far.
    constexpr double longest_bend_s = 0.1;
    const double ahead_s = std::max(0.0, to_seconds(ahead(silhouette.exposure)));
    return {shift, -longest_bend_s * std::expm1(-ahead_s / longest_bend_s)};
}

}  // namespace followspot
