#include "engine/layer_needs.h"

#include <algorithm>

#include "core/text.h"
#include "show/effect.h"

namespace followspot {
namespace {

int keypoints_needed(const Layer& layer) {
    // With none named, the shapes are on the wrists.
    constexpr int up_to_wrists = 11, up_to_hips = 13;
    if (effect_named(layer.content).whole_pose) return 1;
    if (layer.shape == "torso") return up_to_hips;
    if (layer.shape != "keypoint" && layer.shape != "limb" && layer.shape != "between") return 0;
    int needed = layer.keypoints.empty() && layer.shape != "between" ? up_to_wrists : 0;
    for (const Limb limb : limbs_of(layer.keypoints)) needed = std::max({needed, limb[0] + 1, limb[1] + 1});
    return needed;
}

std::string unmet_need(const Layer& layer, std::span<const ObserverStatus> observers) {
    if (layer.shape == "mask" && std::ranges::none_of(observers, &ObserverStatus::gives_masks))
        return "it needs masks, and shows ellipses instead; choose a segmentation model such as yolo11n-seg";
    if (keypoints_needed(layer) > std::ranges::max(observers, {}, &ObserverStatus::keypoint_count).keypoint_count)
        return "it needs keypoints that no model gives; choose a pose model such as yolo11n-pose, or add it to "
               "camera.observers";
    return {};
}

}  // namespace

std::string unmet_need(const Look& look, std::span<const ObserverStatus> observers) {
    std::string needs;
    for (std::size_t index = 0; index < look.layers.size(); ++index) {
        const Layer& layer = look.layers[index];
        if (const std::string need = layer.enabled ? unmet_need(layer, observers) : ""; !need.empty())
            needs += text(needs.empty() ? "" : ". In ", "look ", excerpt(look.name), ", layer ", index + 1, ": ", need);
    }
    return needs;
}

}  // namespace followspot
