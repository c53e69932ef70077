#include <iostream>

#include "app/cli/commands.h"
#include "app/run/json.h"
#include "core/text.h"
#include "detect/card_corners.h"
#include "engine/setup.h"
#include "media/still.h"

namespace followspot {
namespace {

Json detection_json(const DetectionBlock& block, std::size_t index, const Model& model, const Frame& frame) {
    const Detection& found = block.items[index];
    std::vector<Keypoint> keypoints(block.keypoints[index], block.keypoints[index] + block.keypoint_count);
    if (const std::optional<Quad> outline = outline_of(block, index, model.names[found.class_id], frame)) {
        std::ranges::transform(*outline, keypoints.begin(), [](Vec2 corner) {
            return Keypoint{static_cast<float>(corner.x), static_cast<float>(corner.y), 1};
        });
    }
    Json json{
        {"class", found.class_id},
        {"name", model.names[found.class_id]},
        {"score", rounded(found.score, 5)},
        {"box",
         {rounded(found.box.x0, 2), rounded(found.box.y0, 2), rounded(found.box.x1, 2), rounded(found.box.y1, 2)}}};
    for (const Keypoint& point : keypoints)
        json["keypoints"].push_back({rounded(point.x, 2), rounded(point.y, 2), rounded(point.confidence)});
    if (block.has_masks != 0) json["mask_pixels"] = std::lround(found.mask_share * found.box.area());
    return json;
}

void print(const std::string& image, const Frame& frame, const DetectionBlock& block, const Model& model, bool json) {
    if (json) {
        Json detections = Json::array();
        for (std::size_t i = 0; i < block.count; ++i) detections.push_back(detection_json(block, i, model, frame));
        Json line{{"image", std::filesystem::path(image).filename().string()}, {"detections", detections}};
        if (block.overflow != 0) line["overflow"] = true;
        std::cout << json_text(line) << '\n';
        return;
    }
    std::cout << image << ": " << block.count << " found\n";
    for (const Detection& found : block.detections()) {
        std::cout << "  " << fixed(found.score, 2) << "  " << model.names[found.class_id] << "  at "
                  << fixed(found.box.x0, 0) << "," << fixed(found.box.y0, 0) << "  size " << fixed(found.box.width(), 0)
                  << "x" << fixed(found.box.height(), 0) << '\n';
    }
}

}  // namespace

void run_detect(const Settings& settings, const std::vector<std::string>& images, bool json, const Notify& notify) {
    const Detectors detectors = load_detectors(settings);
    const BackendChoice choice =
        choose_backend(detectors, detectors.gpu ? detectors.gpu->costs().whole : 0s, std::nullopt);
    notify(Severity::info, describe(detectors, choice));
    int unread = 0;
    for (const std::string& image : images) {
        Frame frame;
        try {
            frame = read_image(image);
        } catch (const Error& error) {
            if (images.size() == 1) throw;
            notify(Severity::warning, error.what());
            ++unread;
            continue;
        }
        print(image, frame, detect(choice.gpu ? *detectors.gpu : *detectors.cpu, frame, detect_options(settings)),
              *detectors.model, json);
    }
    if (unread > 0) fail(unread, " of ", images.size(), " images could not be read");
}

}  // namespace followspot
