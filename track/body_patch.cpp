#include "track/body_patch.h"

#include <opencv2/imgproc.hpp>

#include "world/projections.h"

namespace followspot {
namespace {

/// `to_source` is from the camera's pixels to the source's, both counted from their images' corners.
cv::Mat sampled(const cv::Mat& source, const Affine& to_source, const Box& area, cv::Size size, int border) {
    const Vec2 cell{1.0 * area.width() / size.width, 1.0 * area.height() / size.height};
    const Vec2 first = to_source(Vec2{area.x0, area.y0} + cell * 0.5) - Vec2{0.5, 0.5};
    const Vec2 across = to_source.per_x * cell.x, down = to_source.per_y * cell.y;
    cv::Mat cells;
    cv::warpAffine(source, cells, cv::Matx23d(across.x, down.x, first.x, across.y, down.y, first.y), size,
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, border);
    return cells;
}

cv::Mat grey_sample(const Frame& frame, const Affine& to_frame, const Box& area, cv::Size size, int border) {
    const cv::Mat image(frame.size.height, frame.size.width, CV_8UC(frame.channels),
                        const_cast<std::uint8_t*>(frame.pixels.get()), frame.stride_bytes);
    cv::Mat cells = sampled(image, to_frame, area, size, border);
    if (frame.channels > 1) cv::cvtColor(cells, cells, cv::COLOR_RGB2GRAY);
    return cells;
}

/// For each 8-bit value of the projector's, the factor that takes its light out of an 8-bit value of the camera's.
cv::Mat dimming_table(double strength) {
    cv::Mat_<float> table(1, 256);
    for (int value = 0; value < table.cols; ++value)
        table(value) = static_cast<float>(std::pow(1 + strength * linear_light(value), -1 / 2.2));
    return table;
}

cv::Mat without_light(const cv::Mat& seen, const cv::Mat& thrown, const cv::Mat& table) {
    cv::Mat factors;
    cv::LUT(thrown, table, factors);
    return seen.mul(factors);
}

/// The sum of the relative steps between neighbours, which dimming the whole picture does not change.
double roughness(const cv::Mat& picture) {
    cv::Mat logs;
    cv::log(picture + 1e-3, logs);
    return cv::norm(logs.rowRange(1, logs.rows), logs.rowRange(0, logs.rows - 1), cv::NORM_L1) +
           cv::norm(logs.colRange(1, logs.cols), logs.colRange(0, logs.cols - 1), cv::NORM_L1);
}

cv::Mat box_mean(const cv::Mat& values, int radius) {
    cv::Mat mean;
    cv::blur(values, mean, {2 * radius + 1, 2 * radius + 1});
    return mean;
}

}  // namespace

Patch Patch::resampled(const Box& new_area, cv::Size size, int border) const {
    const Vec2 cell = cell_size();
    const Affine to_cells{{-area.x0 / cell.x, -area.y0 / cell.y}, {1 / cell.x, 0}, {0, 1 / cell.y}};
    return {new_area, sampled(cells, to_cells, new_area, size, border)};
}

Patch brightness_patch(const Frame& frame, const ThrownLight& light, const Box& area, cv::Size size) {
    Patch patch{area};
    grey_sample(frame, {}, area, size, cv::BORDER_REPLICATE).convertTo(patch.cells, CV_32F, 1.0 / 255);
    if (!light.picture.pixels) return patch;

    const Affine unit = light.to_picture(area);
    const auto in_pixels = [&](Vec2 v) {
        return Vec2{v.x * light.picture.size.width, v.y * light.picture.size.height};
    };
    const cv::Mat thrown =
        grey_sample(light.picture, {in_pixels(unit.origin), in_pixels(unit.per_x), in_pixels(unit.per_y)}, area, size,
                    cv::BORDER_CONSTANT);
    if (cv::countNonZero(thrown) == 0) return patch;
    // Against the room's light. The first is for a camera that does not see ours.
    static const std::array tables{dimming_table(0), dimming_table(0.4), dimming_table(1),  dimming_table(2),
                                   dimming_table(4), dimming_table(9),   dimming_table(20), dimming_table(50)};
    // Coarse cells forgive a light that is a pixel or two from where we think.
    cv::Mat coarse_seen, coarse_thrown;
    const cv::Size coarse{std::max(2, size.width / 3), std::max(2, size.height / 3)};
    cv::resize(patch.cells, coarse_seen, coarse);
    cv::resize(thrown, coarse_thrown, coarse);
    std::array<double, tables.size()> costs{};
    std::ranges::transform(tables, costs.begin(), [&](const cv::Mat& table) {
        return roughness(without_light(coarse_seen, coarse_thrown, table));
    });
    patch.cells = without_light(patch.cells, thrown, tables[std::ranges::min_element(costs) - costs.begin()]);
    return patch;
}

cv::Mat snapped_to_edges(const cv::Mat& coverage, const cv::Mat& brightness, int radius) {
    // A step in brightness that is much smaller than this is noise, or the print of a costume.
    constexpr double least_step = 0.05;
    const cv::Mat mean_guide = box_mean(brightness, radius), mean_coverage = box_mean(coverage, radius);
    const cv::Mat variance = box_mean(brightness.mul(brightness), radius) - mean_guide.mul(mean_guide);
    const cv::Mat covariance = box_mean(brightness.mul(coverage), radius) - mean_guide.mul(mean_coverage);
    const cv::Mat slope = covariance / (variance + least_step * least_step);
    return box_mean(slope, radius).mul(brightness) + box_mean(mean_coverage - slope.mul(mean_guide), radius);
}

cv::Mat signed_distances(const cv::Mat& level) {
    const cv::Mat inside = level > 0;
    cv::Mat rim;
    cv::morphologyEx(inside, rim, cv::MORPH_GRADIENT, cv::getStructuringElement(cv::MORPH_CROSS, {3, 3}));
    cv::Mat_<float> distances;
    cv::distanceTransform(~rim, distances, cv::DIST_L2, cv::DIST_MASK_5);
    const cv::Mat_<float> levels = level;
    for (int y = 0; y < levels.rows; ++y) {
        for (int x = 0; x < levels.cols; ++x) {
            float& distance = distances(y, x);
            if (distance == 0) {
                // On the rim, the slope places the outline to a fraction of a cell.
                const float across = levels(y, std::min(x + 1, levels.cols - 1)) - levels(y, std::max(x - 1, 0));
                const float down = levels(std::min(y + 1, levels.rows - 1), x) - levels(std::max(y - 1, 0), x);
                distance = std::min(1.0F, 2 * std::abs(levels(y, x)) / (std::hypot(across, down) + 1e-6F));
            } else {
                distance += 0.5F;
            }
            if (levels(y, x) > 0) distance = -distance;
        }
    }
    // The transform counts whole cells, whose steps would show in a glow.
    cv::GaussianBlur(distances, distances, {3, 3}, 0);
    return distances;
}

cv::Mat spread_outward(const cv::Mat& field, const cv::Mat& weights, double sigma_cells) {
    cv::Mat both;
    cv::merge(std::vector{weights, weights}, both);
    const auto at_three_scales = [&](const cv::Mat& values) -> cv::Mat {
        cv::Mat near, far;
        cv::GaussianBlur(values, near, {}, sigma_cells);
        cv::GaussianBlur(values, far, {}, 3 * sigma_cells);
        return near + far * 1e-2 + cv::mean(values) * 1e-5;
    };
    return at_three_scales(field.mul(both)) / (at_three_scales(both) + cv::Scalar::all(1e-12));
}

}  // namespace followspot
