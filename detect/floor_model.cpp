#include "detect/floor_model.h"

#include <opencv2/imgproc.hpp>
#include <utility>

#include "detect/patches.h"

namespace followspot {
namespace {

constexpr int working_width = 160;
constexpr float tolerance = 1.3F, noise_floor = 0.004F;
constexpr float dark = 0.01F, bright = 0.15F;
constexpr Duration timing_doubt = 12ms, strength_memory = 3s;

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

Vec2 FloorModel::pixel_of(int column, int row, Size image) const {
    return {(column + 0.5) * image.width / seen_.cols, (row + 0.5) * image.height / seen_.rows};
}

void FloorModel::change_view(const Frame& frame) {
    const Plane learned = std::exchange(floor_, seen_.clone());
    objects_ = cv::Mat::zeros(seen_.size(), CV_8U);
    if (learned.empty() || frame.source != view_.source) {
        strength_ = strongest_ = 0;
        view_.exposure = frame.exposure;
        return;
    }
    const Affine from_sensor = view_.framing.to_sensor.inverse();
    for (int row = 0; row < floor_.rows; ++row) {
        for (int column = 0; column < floor_.cols; ++column) {
            const Vec2 old = from_sensor(frame.framing.to_sensor(pixel_of(column, row, frame.size)));
            const cv::Point cell(cvFloor(old.x * learned.cols / view_.size.width),
                                 cvFloor(old.y * learned.rows / view_.size.height));
            if (cv::Rect({}, learned.size()).contains(cell)) floor_(row, column) = learned(cell);
        }
    }
}

void FloorModel::find_places(std::size_t camera) {
    const Sightline to_floor{*venue_, camera, view_.framing, Surface()};
    places_.assign(venue_->projectors.size(), {});
    for (std::size_t output = 0; output < places_.size(); ++output) {
        const Beam& beam = venue_->beams[output];
        if (beam.brightness == 0) continue;
        for (int row = 0; row < seen_.rows; ++row) {
            for (int column = 0; column < seen_.cols; ++column)
                places_[output].push_back(
                    beam.in_output(to_floor.to_output(pixel_of(column, row, view_.size), output)));
        }
    }
}

FloorModel::Plane FloorModel::projected_at(TimePoint time) const {
    Plane light = Plane::zeros(floor_.size());
    for (std::size_t output = 0; output < places_.size(); ++output) {
        const Frame picture = projections_->at(time, output);
        const auto strength = static_cast<float>(venue_->beams[output].brightness / venue_->beams[output].white);
        std::transform(places_[output].begin(), places_[output].end(), light[0], light[0], [&](Vec2 place, float sum) {
            const std::uint8_t* pixel = pixel_at(picture, place);
            if (pixel == nullptr) return sum;
            return sum + strength * (0.3F * linear_light(pixel[0]) + 0.59F * linear_light(pixel[1]) +
                                     0.11F * linear_light(pixel[2]));
        });
    }
    return light;
}

FloorModel::Comparison FloorModel::compare(const Frame& frame, const std::shared_ptr<const Venue>& venue,
                                           std::size_t camera) {
    cv::Mat small;
    cv::resize(grey_of(picture_of(frame)), small,
               {working_width, std::clamp(working_width * frame.size.height / frame.size.width, 1, 4 * working_width)},
               0, 0, cv::INTER_AREA);
    seen_.create(small.size());
    std::transform(small.data, small.data + small.total(), seen_[0],
                   [](std::uint8_t value) { return linear_light(value) + noise_floor; });
    const bool other_view = !same_view(frame, view_);
    if (other_view) change_view(frame);
    interval_ = frame.exposure - std::exchange(view_, without_pixels(frame)).exposure;
    if (std::exchange(venue_, venue) != venue || other_view) find_places(camera);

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
            quantile_where(Plane((brightening - 1) / ((least + most) / 2 + dark)), well_lit & ~objects_, 0.65)) {
        strength_ = std::max(*strength, 0.0F);
        // At times all of it is, and the lit floor that shows next must not be taken for an object.
        strongest_ = std::max(strength_, strongest_ * static_cast<float>(std::exp(-ratio(interval_, strength_memory))));
    }
    return {unlit_, seen_ > 2 * noise_floor, (brightening > 1 / tolerance) & (brightening < tolerance),
            (seen_ > cv::min(floor_.mul(1 + least * strength_), 1) / tolerance) &
                (brightening < (1 + most * strongest_) * tolerance)};
}

void FloorModel::learn(const cv::Mat& objects, Duration learning_time) {
    cv::dilate(objects, objects_, {});
    cv::accumulateWeighted(seen_, floor_, std::clamp(ratio(interval_, learning_time), 0.0, 1.0), unlit_ & ~objects_);
}

}  // namespace followspot
