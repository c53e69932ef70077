#include "detect/floor_model.h"

#include <opencv2/imgproc.hpp>
#include <utility>

#include "detect/patch_observer.h"

namespace followspot {
namespace {

constexpr int working_width = 160;
constexpr float tolerance = 1.3F, noise_floor = 0.004F;
constexpr float dark = 0.01F, bright = 0.15F;
constexpr Duration timing_doubt = 12ms;

/// The value that `share` of those in `mask` are below, if there are enough.
std::optional<float> quantile_where(const cv::Mat_<float>& values, const cv::Mat& mask, double share) {
    std::vector<float> chosen;
    for (int i = 0; i < static_cast<int>(values.total()); ++i) {
        if (mask.at<std::uint8_t>(i) != 0) chosen.push_back(values(i));
    }
    if (chosen.size() < FloorModel::least_cells) return std::nullopt;
    const auto place = chosen.begin() + static_cast<long>(share * static_cast<double>(chosen.size()));
    std::ranges::nth_element(chosen, place);
    return *place;
}

}  // namespace

FloorModel::FloorModel(const std::optional<Calibration>& calibration, std::shared_ptr<ProjectionHistory> projections)
    : calibration_(calibration), projections_(std::move(projections)) {
    if (calibration_) calibration_->height_m = 0;
}

void FloorModel::start_again(const Frame& frame) {
    floor_ = seen_.clone();
    objects_ = cv::Mat::zeros(seen_.size(), CV_8U);
    places_.clear();
    for (int y = 0; y < seen_.rows; ++y) {
        for (int x = 0; x < seen_.cols; ++x)
            places_.push_back(
                to_output(calibration_, frame.framing,
                          {(x + 0.5) * frame.size.width / seen_.cols, (y + 0.5) * frame.size.height / seen_.rows}));
    }
    exposure_ = frame.exposure;
}

FloorModel::Plane FloorModel::projected_at(TimePoint time) const {
    const Frame picture = projections_->at(time);
    Plane light(floor_.size());
    std::ranges::transform(places_, light[0], [&](Vec2 place) {
        const std::uint8_t* pixel = pixel_at(picture, place);
        return pixel == nullptr
                   ? 0
                   : 0.3F * linear_light(pixel[0]) + 0.59F * linear_light(pixel[1]) + 0.11F * linear_light(pixel[2]);
    });
    return light;
}

FloorModel::Sight FloorModel::look(const Frame& frame) {
    cv::Mat small;
    cv::resize(grey_of(frame), small,
               {working_width, std::clamp(working_width * frame.size.height / frame.size.width, 1, 4 * working_width)},
               0, 0, cv::INTER_AREA);
    seen_.create(small.size());
    std::transform(small.data, small.data + small.total(), seen_[0],
                   [](std::uint8_t value) { return linear_light(value) + noise_floor; });
    if (floor_.size() != seen_.size()) start_again(frame);
    interval_ = frame.exposure - std::exchange(exposure_, frame.exposure);

    // Neither the time nor the place of our own light is known exactly, so it is known only to lie between these.
    const Plane before = projected_at(frame.exposure - timing_doubt),
                after = projected_at(frame.exposure + timing_doubt);
    Plane least, most;
    cv::erode(cv::min(before, after), least, {});
    cv::dilate(cv::max(before, after), most, {});
    unlit_ = most < dark;
    const cv::Mat well_lit = least > bright;

    floor_ *= quantile_where(Plane(seen_ / floor_), unlit_ & ~objects_, 0.5).value_or(1);
    const Plane brightening(seen_ / floor_);
    // Above the median, since some of the floor that we light is in an object's shadow.
    if (const auto strength =
            quantile_where(Plane((brightening - 1) / ((least + most) / 2 + dark)), well_lit & ~objects_, 0.65))
        strength_ = std::max(*strength, 0.0F);
    return {unlit_, seen_ > 2 * noise_floor, (brightening > 1 / tolerance) & (brightening < tolerance),
            (seen_ > cv::min(floor_.mul(1 + least * strength_), 1) / tolerance) &
                (brightening < (1 + most * strength_) * tolerance)};
}

void FloorModel::learn(const cv::Mat& objects, Duration learning_time) {
    cv::dilate(objects, objects_, {});
    cv::accumulateWeighted(seen_, floor_, std::clamp(ratio(interval_, learning_time), 0.0, 1.0), unlit_ & ~objects_);
}

}  // namespace followspot
