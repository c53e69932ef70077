#include "detect/close_ups.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "detect/cpu/host_detector.h"
#include "world/silhouette.h"

namespace followspot {
namespace {

/// Room for a limb that the first look missed, or that has moved since.
constexpr double crop_growth = 1.3;
constexpr double least_gain = 1.25, most_magnification = 3;
/// Boxes that overlap by more show the same person.
constexpr float same_person = 0.3F;
/// A frame's close-ups lead to the next frame's only while the person cannot have gone far.
constexpr Duration longest_gap = 150ms;

}  // namespace

void CloseUps::begin(Observation whole) {
    const bool follows =
        same_view(observation_.frame, whole.frame) && whole.frame.exposure - observation_.frame.exposure < longest_gap;
    seen_before_ = std::exchange(seen_, {});
    if (!follows) seen_before_.clear();
    observation_ = std::move(whole);
    subjects_.clear();
    for (int index = 0; index < std::ssize(observation_.masks); ++index) {
        const Detection& detection = observation_.detections[index];
        if (class_id_ >= 0 && detection.class_id != class_id_) continue;
        Box reach = detection.box;
        std::erase_if(seen_before_, [&](const Detection& before) {
            const bool same = before.class_id == detection.class_id && iou(before.box, detection.box) > same_person;
            if (same) reach = joined(reach, before.box);
            return same;
        });
        add_subject(detection, index, reach);
    }
    // Masks stand in the order of their detections, so one can be added only if each has its own.
    if (observation_.masks.size() == observation_.detections.size() && observation_.keypoint_count == 0) {
        for (const Detection& before : seen_before_) add_subject(before, -1, before.box);
    }
    std::ranges::sort(subjects_, std::greater(),
                      [](const Subject& subject) { return subject.expected.score * subject.expected.box.area(); });
    subjects_.resize(std::min(subjects_.size(), most));
}

void CloseUps::add_subject(const Detection& expected, int index, const Box& reach) {
    const Size frame = observation_.frame.size;
    const auto pixels_per_input = [&](double width, double height) {
        return std::max(width / input_.width, height / input_.height);
    };
    const double scale =
        std::max(crop_growth * pixels_per_input(reach.width(), reach.height()), 1 / most_magnification);
    if (scale * least_gain > pixels_per_input(frame.width, frame.height)) return;
    const auto span_of = [&](double centre, int input, int length) {
        const double side = std::min<double>(std::ceil(scale * input), length);
        const double first = std::clamp(std::round(centre - side / 2), 0.0, length - side);
        return std::pair<float, float>(first, first + side);
    };
    const auto [x0, x1] = span_of(reach.centre().x, input_.width, frame.width);
    const auto [y0, y1] = span_of(reach.centre().y, input_.height, frame.height);
    subjects_.push_back({expected, index, {x0, y0, x1, y1}});
}

Frame CloseUps::next() {
    const Box& crop = subjects_.front().crop;
    const Frame& frame = observation_.frame;
    // Shrunk here, there is less to upload.
    const double shrink = std::min({1.0F, input_.width / crop.width(), input_.height / crop.height()});
    const Size size{std::max(1, cvRound(crop.width() * shrink)), std::max(1, cvRound(crop.height() * shrink))};
    std::vector<std::uint8_t> pixels(static_cast<std::size_t>(size.width) * size.height * frame.channels);
    cv::Mat picture(size.height, size.width, CV_8UC(frame.channels), pixels.data());
    cv::resize(image_of(frame)(cv::Rect2f(crop.x0, crop.y0, crop.width(), crop.height())), picture, picture.size());
    scale_ = {crop.width() / size.width, crop.height() / size.height};
    return make_frame(size, frame.channels, std::move(pixels));
}

void CloseUps::take(const DetectionBlock& found) {
    const Subject subject = subjects_.front();
    subjects_.pop_front();
    const auto in_frame = [&](const Box& box) {
        const Vec2 centre = box.centre();
        return box_around({subject.crop.x0 + centre.x * scale_.x, subject.crop.y0 + centre.y * scale_.y},
                          {box.width() * scale_.x, box.height() * scale_.y});
    };
    const auto fit = [&](const Detection& detection) {
        const float overlap = iou(in_frame(detection.box), subject.expected.box);
        return detection.class_id == subject.expected.class_id && overlap > same_person ? overlap * detection.score : 0;
    };
    const auto candidates = found.detections().first(std::min<std::size_t>(found.count, max_copied_masks));
    const auto best = std::ranges::max_element(candidates, {}, fit);
    if (best == candidates.end() || fit(*best) <= 0) return;
    Detection detection = *best;
    detection.box = in_frame(best->box);

    // Two crops may come to the same person.
    constexpr float duplicate = 0.6F;
    const auto is_same = [&](const Detection& other) {
        return other.class_id == detection.class_id && iou(other.box, detection.box) > duplicate;
    };
    if (std::ranges::any_of(subject.index < 0 ? observation_.detections : seen_, is_same)) return;
    seen_.push_back(detection);
    auto mask = copy_mask(found, best - candidates.begin(), detection.box, observation_.frame.exposure);
    if (subject.index < 0) {
        observation_.detections.push_back(detection);
        observation_.masks.push_back(std::move(mask));
        return;
    }
    constexpr float clear_score = 0.5F;
    mask->seen_twice = std::min(detection.score, subject.expected.score) > clear_score;
    detection.score = std::max(detection.score, subject.expected.score);
    observation_.detections[subject.index] = detection;
    observation_.masks[subject.index] = std::move(mask);
}

Observation CloseUps::finish() {
    subjects_.clear();
    return std::exchange(observation_, {.frame = without_pixels(observation_.frame)});
}

}  // namespace followspot
