#include "detect/cpu/decode.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

namespace followspot {
namespace {

void decode_mask(const HeadFormat& format, const LevelView<float>& level, const PrototypeView<float>& prototypes,
                 const Fit& fit, Detection& detection, std::uint8_t* mask) {
    std::array<float, max_mask_coefficients> coefficients{};
    for (int i = 0; i < format.mask_coefficients; ++i)
        coefficients[i] = level.extra.at(detection.cell - level.first_cell, i);
    int inside = 0;
    for (int i = 0; i < mask_side * mask_side; ++i) {
        mask[i] = decode_mask_cell(prototypes, coefficients.data(), format.mask_coefficients, detection.box, fit, i);
        inside += mask[i] >= mask_inside ? 1 : 0;
    }
    detection.mask_share = static_cast<float>(inside) / (mask_side * mask_side);
}

}  // namespace

void decode_detections(const HeadFormat& format, std::span<const LevelView<float>> levels,
                       const PrototypeView<float>& prototypes, const Fit& fit, const DetectOptions& options,
                       DetectionBlock& result) {
    std::vector<Detection> candidates;
    const auto keep_best = [&] {
        const auto better = [](const Detection& a, const Detection& b) {
            return std::tie(b.score, a.cell, a.class_id) < std::tie(a.score, b.cell, b.class_id);
        };
        std::ranges::sort(candidates, better);
        if (candidates.size() > max_candidates) result.overflow = 1;
        candidates.resize(std::min<std::size_t>(candidates.size(), max_candidates));
    };
    result.overflow = 0;
    for (const LevelView<float>& level : levels) {
        for (int cell = 0; cell < level.grid.width * level.grid.height; ++cell) {
            score_cell(format, level, cell, options.threshold, 0, 1, [&](int class_id, float score) {
                candidates.push_back({.score = score, .class_id = class_id, .cell = level.first_cell + cell});
            });
            if (candidates.size() > 16 * std::size_t{max_candidates}) keep_best();
        }
    }
    keep_best();

    result.count = 0;
    result.keypoint_count = format.keypoints;
    result.has_masks = format.mask_coefficients > 0 ? 1 : 0;
    std::vector<Detection> kept;  // Their boxes are not clipped, as suppression needs.
    for (Detection& candidate : candidates) {
        if (std::ssize(kept) == options.max_count) break;
        const LevelView<float>& level = level_of(levels.data(), static_cast<int>(levels.size()), candidate.cell);
        const int cell = candidate.cell - level.first_cell;
        candidate.box = decode_box(format, level, cell);
        const auto suppresses = [&](const Detection& other) {
            return other.class_id == candidate.class_id && iou(other.box, candidate.box) > options.iou;
        };
        if (format.needs_nms && std::ranges::any_of(kept, suppresses)) continue;
        kept.push_back(candidate);

        const std::uint32_t index = result.count++;
        Detection& detection = result.items[index] = candidate;
        detection.box = fit.image_box(candidate.box);
        for (int i = 0; i < format.keypoints; ++i)
            result.keypoints[index][i] = decode_keypoint(format, level, cell, i, fit);
        if (result.has_masks != 0) decode_mask(format, level, prototypes, fit, detection, result.masks[index]);
    }
}

}  // namespace followspot
