#include <iostream>

#include "app/cli/commands.h"
#include "app/run/json.h"
#include "core/text.h"
#include "detect/card_corners.h"
#include "engine/observer_table.h"
#include "media/still.h"

namespace followspot {
namespace {

Json detection_json(const Observation& observation, std::size_t index) {
    const Detection& found = observation.detections[index];
    std::vector<Keypoint> keypoints(observation.keypoints_of(index).begin(), observation.keypoints_of(index).end());
    if (const std::optional<Quad> outline = outline_of(observation, index)) {
        std::ranges::transform(*outline, keypoints.begin(), [](Vec2 corner) {
            return Keypoint{static_cast<float>(corner.x), static_cast<float>(corner.y), 1};
        });
    }
    Json json{
        {"class", found.class_id},
        {"name", observation.class_names->at(found.class_id)},
        {"score", rounded(found.score, 5)},
        {"box",
         {rounded(found.box.x0, 2), rounded(found.box.y0, 2), rounded(found.box.x1, 2), rounded(found.box.y1, 2)}}};
    for (const Keypoint& point : keypoints)
        json["keypoints"].push_back({rounded(point.x, 2), rounded(point.y, 2), rounded(point.confidence)});
    if (observation.has_masks) json["mask_pixels"] = std::lround(found.mask_share * found.box.area());
    return json;
}

void print(const std::string& image, const Observation& observation, bool json) {
    if (json) {
        Json detections = Json::array();
        for (std::size_t i = 0; i < observation.detections.size(); ++i)
            detections.push_back(detection_json(observation, i));
        Json line{{"image", std::filesystem::path(image).filename().string()}, {"detections", detections}};
        if (observation.overflow) line["overflow"] = true;
        std::cout << json_text(line) << '\n';
        return;
    }
    std::cout << image << ": " << observation.detections.size() << " found\n";
    for (const Detection& found : observation.detections) {
        std::cout << "  " << fixed(found.score, 2) << "  " << observation.class_names->at(found.class_id) << "  at "
                  << fixed(found.box.x0, 0) << "," << fixed(found.box.y0, 0) << "  size " << fixed(found.box.width(), 0)
                  << "x" << fixed(found.box.height(), 0) << '\n';
    }
}

}  // namespace

void run_detect(const Settings& settings, const std::vector<std::string>& images, bool json, const Notify& notify) {
    const ObserverRequest request = observer_requests(settings, 0).front();
    const ObserverType& type = observer_type(request.name);
    if (!type.needs_images) fail("--model ", request.name, " does not look at images");
    const std::unique_ptr<Observer> observer = type.make(request);
    notify(Severity::info, describe(observer->status()));
    NewestFrame frames;
    GpuTurns turns;
    WorkRecords unread_records(1);
    Observation found;
    const ObserverLinks links{
        frames, turns,   unread_records,          [&](Observation one) { found = std::move(one); },
        notify, nullptr, detect_options(settings)};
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
        frames.put(frame);
        while (observer->step(links, Clock::now())) {
        }
        print(image, found, json);
    }
    if (unread > 0) fail(unread, " of ", images.size(), " images could not be read");
}

}  // namespace followspot
