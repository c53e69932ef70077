#include "detect/props/shape_features.h"

#include <algorithm>
#include <opencv2/core/hal/hal.hpp>
#include <opencv2/core/hal/intrin.hpp>
#include <opencv2/imgproc.hpp>

namespace followspot {
namespace {

constexpr int directions = 12, orientations = directions / 2;
static_assert(directions + orientations == gradient_channels);

/// The gradient along one row, from whichever colour has the strongest.
void row_gradients(const cv::Mat3b& pixels, int y, float* along, float* down) {
    const std::uint8_t *above = pixels.ptr(std::max(y - 1, 0)), *row = pixels.ptr(y),
                       *below = pixels.ptr(std::min(y + 1, pixels.rows - 1));
    for (int x = 0; x < pixels.cols; ++x) {
        const int left = 3 * std::max(x - 1, 0), right = 3 * std::min(x + 1, pixels.cols - 1);
        std::array<int, 3> dx{}, dy{};
        // The colour's index rides in the low bits, which spares a branch that cannot be predicted.
        int strongest = 0;
#pragma GCC unroll 3
        for (int c = 0; c < 3; ++c) {
            dx[c] = row[right + c] - row[left + c];
            dy[c] = below[3 * x + c] - above[3 * x + c];
            strongest = std::max(strongest, 4 * (dx[c] * dx[c] + dy[c] * dy[c]) + c);
        }
        along[x] = dx[strongest % 4];
        down[x] = dy[strongest % 4];
    }
}

/// Each pixel's gradient is shared between the nearest directions and cells. There is a spare cell on each side.
cv::Mat1f gradient_histograms(const cv::Mat3b& pixels, cv::Size cells) {
    const int width = cells.width * cell_px;
    cv::Mat1f sums(cells.height + 2, (cells.width + 2) * directions, 0.F);
    std::vector<float> along(pixels.cols), down(pixels.cols), angles(width), lengths(width), line(sums.cols);
    const auto cell_before = [](int pixel) { return (pixel + cell_px / 2) / cell_px; };
    const auto share_after = [](int pixel) { return ((pixel + cell_px / 2) % cell_px + 0.5F) / cell_px; };
    for (int y = 0; y < cells.height * cell_px; ++y) {
        row_gradients(pixels, y, along.data(), down.data());
        cv::hal::fastAtan32f(down.data(), along.data(), angles.data(), width, true);
        cv::hal::magnitude32f(along.data(), down.data(), lengths.data(), width);
        std::ranges::fill(line, 0.F);
        // Neighbours add to the same sums and would wait for each other, so they are taken in separate passes.
        for (int first = 0; first < cell_px; ++first) {
            const float right = share_after(first), left = 1 - right;
            float* cell = &line[cell_before(first) * directions];
            for (int x = first; x < width; x += cell_px, cell += directions) {
                const float turn = angles[x] * (directions / 360.F);
                const int low = std::min(static_cast<int>(turn), directions - 1);
                const int high = low == directions - 1 ? 0 : low + 1;
                const float to_high = (turn - low) * lengths[x], to_low = lengths[x] - to_high;
                cell[low] += to_low * left;
                cell[high] += to_high * left;
                cell[directions + low] += to_low * right;
                cell[directions + high] += to_high * right;
            }
        }
        for (const int step : {0, 1}) {
            const cv::v_float32x4 share = cv::v_setall_f32(step ? share_after(y) : 1 - share_after(y));
            float* row = sums[cell_before(y) + step];
            for (int i = 0; i < sums.cols; i += 4)
                cv::v_store(row + i, cv::v_fma(cv::v_load(&line[i]), share, cv::v_load(row + i)));
        }
    }
    return sums;
}

cv::Mat1f unit_length(const cv::Mat1f& values) {
    return values / std::max(cv::norm(values), 1e-6);
}

}  // namespace

cv::Mat cell_features(const cv::Mat3b& pixels) {
    // Noise is not to be amplified: neither gradients weaker than the first, nor ratios of values below the second.
    constexpr float noise = 3 * cell_px * cell_px, dark = 12;
    // One strong edge counts for no more than this.
    constexpr float clip = 0.5;
    constexpr float shade_weight = 0.3, red_weight = 0.8, blue_weight = 0.56;
    const cv::Size cells = pixels.size() / cell_px;
    const cv::Mat1f sums = gradient_histograms(pixels, cells);
    cv::Mat1f energy(cells);
    for (int y = 0; y < cells.height; ++y) {
        for (int x = 0; x < cells.width; ++x) {
            const float* sum = sums[y + 1] + (x + 1) * directions;
            energy(y, x) = dot(sum, sum, directions);
        }
    }
    cv::blur(energy, energy, {3, 3});
    cv::Mat means;
    cv::resize(pixels(cv::Rect({}, cells * cell_px)), means, cells, 0, 0, cv::INTER_AREA);
    static const std::array<float, 256> logs = [&] {
        std::array<float, 256> table{};
        for (std::size_t value = 0; value < table.size(); ++value) table[value] = std::log(value + dark);
        return table;
    }();

    cv::Mat features(cells, CV_32FC(feature_channels));
    for (int y = 0; y < cells.height; ++y) {
        for (int x = 0; x < cells.width; ++x) {
            const float* sum = sums[y + 1] + (x + 1) * directions;
            auto* out = features.ptr<float>(y, x);
            const float scale = 1 / std::sqrt(energy(y, x) + noise * noise);
            for (int i = 0; i < directions; i += 4)
                cv::v_store(out + i, cv::v_min(cv::v_load(sum + i) * cv::v_setall_f32(scale), cv::v_setall_f32(clip)));
            // An outline keeps its orientation, but not its direction, when the background changes.
            for (int i = 0; i < orientations; ++i)
                out[directions + i] = std::min((sum[i] + sum[i + orientations]) * scale, clip);
            const std::uint8_t* mean = means.ptr(y, x);
            const float red = logs[mean[0]], green = logs[mean[1]], blue = logs[mean[2]];
            out[gradient_channels] = shade_weight * (red + green + blue) / 3;
            out[gradient_channels + 1] = red_weight * (red - green);
            out[gradient_channels + 2] = blue_weight * ((red + green) / 2 - blue);
        }
    }
    return features;
}

float dot(const float* a, const float* b, int count) {
    cv::v_float32x4 even = cv::v_setzero_f32(), odd = even;
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        even = cv::v_fma(cv::v_load(a + i), cv::v_load(b + i), even);
        odd = cv::v_fma(cv::v_load(a + i + 4), cv::v_load(b + i + 4), odd);
    }
    float sum = cv::v_reduce_sum(even) + cv::v_reduce_sum(odd);
    for (; i < count; ++i) sum += a[i] * b[i];
    return sum;
}

Descriptor::Descriptor(const Patch& patch, const Region& box) {
    constexpr int side = side_px / cell_px, cells = side * side;
    // The rim and the corners are mostly background. Weights fall between these radii, where the box's is 1.
    constexpr double inner = 0.8, outer = 1.4;
    static const std::array<float, cells> weights = [] {
        std::array<float, cells> table{};
        for (int y = 0; y < side; ++y) {
            for (int x = 0; x < side; ++x) {
                const double radius = std::hypot(x + 0.5 - side / 2.0, y + 0.5 - side / 2.0) * context * 2 / side;
                table[y * side + x] = std::clamp((outer - radius) / (outer - inner), 0.0, 1.0);
            }
        }
        return table;
    }();
    const cv::Mat3b pixels = patch.part(box.scaled(context), {side_px, side_px}).pixels;
    const cv::Mat1f features = cell_features(pixels).reshape(1, cells);
    std::array<float, feature_channels> means{};
    float total = 0;
    for (int cell = 0; cell < cells; ++cell) {
        total += weights[cell];
        for (int c = 0; c < feature_channels; ++c) means[c] += weights[cell] * features(cell, c);
    }
    for (float& mean : means) mean /= total;
    gradients_.create(cells, gradient_channels);
    shades_.create(cells, feature_channels - gradient_channels);
    colours_.create(cells, 1);
    for (int cell = 0; cell < cells; ++cell) {
        const float* values = features[cell];
        for (int c = 0; c < gradient_channels; ++c) gradients_(cell, c) = weights[cell] * (values[c] - means[c]);
        for (int c = gradient_channels; c < feature_channels; ++c)
            shades_(cell, c - gradient_channels) = weights[cell] * weights[cell] * (values[c] - means[c]);
        colours_(cell) = cv::Vec2f(values + gradient_channels + 1) * (weights[cell] * weights[cell] / std::sqrt(total));
    }
    gradients_ = unit_length(gradients_);
    shades_ = unit_length(shades_);
}

float Descriptor::likeness(const Descriptor& other) const {
    constexpr float shade_share = 0.3;
    return (1 - shade_share) * gradients_.dot(other.gradients_) + shade_share * shades_.dot(other.shades_);
}

float Descriptor::colour_distance(const Descriptor& other) const {
    return cv::norm(colours_, other.colours_);
}

void Descriptor::blend(const Descriptor& other, double share) {
    // Into new matrices, since copies share the old ones.
    gradients_ = unit_length(gradients_ * (1 - share) + other.gradients_ * share);
    shades_ = unit_length(shades_ * (1 - share) + other.shades_ * share);
    colours_ = cv::Mat(colours_ * (1 - share) + other.colours_ * share);
}

}  // namespace followspot
