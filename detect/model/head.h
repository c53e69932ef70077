#pragma once

// How a network's last feature maps turn into boxes, scores, keypoints and masks. The CPU back end, the CUDA
// kernels and the ONNX importer's check all use these functions.

#include "world/detection.h"

namespace followspot {

enum class BoxCoding {
    anchor_exp,      ///< YOLOv2 to v4: the size is the anchor times an exponential.
    anchor_squared,  ///< YOLOv5 and v7: the size is the anchor times a squared sigmoid.
    grid_exp,        ///< YOLOX: an offset and an exponential, both in cells.
    distances        ///< YOLOv8 onward: from the cell's centre to each side, in cells.
};

inline constexpr int max_bins = 32;

struct HeadFormat {
    BoxCoding box_coding = BoxCoding::anchor_exp;
    int classes = 0;
    int bins = 1;  ///< Of `distances`: with several, a distance is the mean of their softmax.
    float bin_values[max_bins] = {};
    bool softmax = false;    ///< Classes compete, in place of a sigmoid each.
    bool activated = false;  ///< The network has already applied every sigmoid.
    bool needs_nms = true;
    int keypoints = 0;
    int keypoint_values = 3;  ///< x, y and perhaps a confidence.
    int mask_coefficients = 0;
};

/// One grid of cells with one anchor. Lengths are in the network's input pixels.
struct Grid {
    int width = 0;
    int height = 0;
    float stride_x = 1;
    float stride_y = 1;
    float anchor_width = 0;
    float anchor_height = 0;
    float xy_gain = 1;        ///< Darknet's `scale_x_y`.
    float keypoint_gain = 0;  ///< Pixels for one unit of a keypoint's value.
};

/// What a cell of a `distances` head measures from. In theory that is its centre, but a model that was quantised on
/// its way has other constants, by whole pixels, so they are taken from the file.
struct CellOrigin {
    float sides[4];
    float keypoint[2];
};

/// Some channels of a tensor in memory, whichever way round it is laid out.
template <typename T>
struct FieldView {
    const T* data = nullptr;
    int cell_step = 0;
    int channel_step = 0;

    FOLLOWSPOT_HOST_DEVICE float at(int cell, int channel) const {
        return static_cast<float>(data[cell * cell_step + channel * channel_step]);
    }
};

template <typename T>
struct LevelView {
    Grid grid;
    int first_cell = 0;  ///< Cells are numbered through all levels.
    FieldView<T> box;
    FieldView<T> objectness;  ///< May be absent.
    FieldView<T> classes;
    FieldView<T> extra;  ///< Keypoints or mask coefficients.
    const CellOrigin* origins = nullptr;
};

/// Where a camera image lies in the network's input.
struct Fit {
    int image_width, image_height;
    int x, y, width, height;

    FOLLOWSPOT_HOST_DEVICE float image_x(float input_x) const { return (input_x - x) * image_width / width; }
    FOLLOWSPOT_HOST_DEVICE float image_y(float input_y) const { return (input_y - y) * image_height / height; }

    FOLLOWSPOT_HOST_DEVICE Box image_box(const Box& input) const {
        const auto clip = [](float value, int limit) { return fminf(fmaxf(value, 0), static_cast<float>(limit)); };
        return {clip(image_x(input.x0), image_width), clip(image_y(input.y0), image_height),
                clip(image_x(input.x1), image_width), clip(image_y(input.y1), image_height)};
    }
};

/// No more candidates than this go into non-maximum suppression.
inline constexpr int max_candidates = 4096;

FOLLOWSPOT_HOST_DEVICE float sigmoid(float value) {
    return 1 / (1 + expf(-value));
}

FOLLOWSPOT_HOST_DEVICE float probability(const HeadFormat& format, float value) {
    return format.activated ? value : sigmoid(value);
}

template <typename T>
FOLLOWSPOT_HOST_DEVICE const LevelView<T>& level_of(const LevelView<T>* levels, int count, int cell) {
    while (levels[count - 1].first_cell > cell) --count;
    return levels[count - 1];
}

/// Calls `found(class_id, score)` for the classes `first`, `first + step`, ... of a cell that score above `threshold`.
template <typename T, typename Found>
FOLLOWSPOT_HOST_DEVICE void score_cell(const HeadFormat& format, const LevelView<T>& level, int cell, float threshold,
                                       int first, int step, Found found) {
    float factor = level.objectness.data ? probability(format, level.objectness.at(cell, 0)) : 1;
    if (!(factor > threshold)) return;
    float highest = -INFINITY;
    if (format.softmax) {
        float sum = 0;
        for (int i = 0; i < format.classes; ++i) highest = fmaxf(highest, level.classes.at(cell, i));
        for (int i = 0; i < format.classes; ++i) sum += expf(level.classes.at(cell, i) - highest);
        factor /= sum;
    }
    // Nearly every class is far below the threshold, which shows without an exponential.
    const float hopeless = format.softmax || format.activated ? -INFINITY : logf(threshold / factor);
    for (int i = first; i < format.classes; i += step) {
        const float value = level.classes.at(cell, i);
        if (value < hopeless) continue;
        const float score = factor * (format.softmax ? expf(value - highest) : probability(format, value));
        if (score > threshold) found(i, fminf(score, 1));
    }
}

template <typename T>
FOLLOWSPOT_HOST_DEVICE float side_distance(const HeadFormat& format, const FieldView<T>& box, int cell, int side) {
    if (format.bins == 1) return box.at(cell, side);
    float highest = -INFINITY, sum = 0, weighted = 0;
    for (int i = 0; i < format.bins; ++i) highest = fmaxf(highest, box.at(cell, side * format.bins + i));
    for (int i = 0; i < format.bins; ++i) {
        const float weight = expf(box.at(cell, side * format.bins + i) - highest);
        sum += weight;
        weighted += weight * format.bin_values[i];
    }
    return weighted / sum;
}

/// In the network's input pixels.
template <typename T>
FOLLOWSPOT_HOST_DEVICE Box decode_box(const HeadFormat& format, const LevelView<T>& level, int cell) {
    const Grid& grid = level.grid;
    if (format.box_coding == BoxCoding::distances) {
        const auto side = [&](int index, float stride) {
            return level.origins[cell].sides[index] + stride * side_distance(format, level.box, cell, index);
        };
        return {side(0, -grid.stride_x), side(1, -grid.stride_y), side(2, grid.stride_x), side(3, grid.stride_y)};
    }
    const int column = cell % grid.width, row = cell / grid.width;
    const auto offset = [&](int channel) {
        const float value = level.box.at(cell, channel);
        return format.box_coding == BoxCoding::grid_exp ? value - 0.5F
                                                        : (probability(format, value) - 0.5F) * grid.xy_gain;
    };
    const auto growth = [&](int channel) {
        const float value = level.box.at(cell, channel);
        if (format.box_coding != BoxCoding::anchor_squared) return expf(fminf(value, 20));
        const float root = 2 * probability(format, value);
        return root * root;
    };
    const float x = (column + 0.5F + offset(0)) * grid.stride_x, y = (row + 0.5F + offset(1)) * grid.stride_y;
    const float half_width = growth(2) * grid.anchor_width / 2, half_height = growth(3) * grid.anchor_height / 2;
    return {x - half_width, y - half_height, x + half_width, y + half_height};
}

template <typename T>
FOLLOWSPOT_HOST_DEVICE Keypoint decode_keypoint(const HeadFormat& format, const LevelView<T>& level, int cell,
                                                int index, const Fit& fit) {
    const int first = index * format.keypoint_values;
    const auto along = [&](int axis) {
        return level.origins[cell].keypoint[axis] + level.grid.keypoint_gain * level.extra.at(cell, first + axis);
    };
    return {fit.image_x(along(0)), fit.image_y(along(1)),
            format.keypoint_values == 3 ? sigmoid(level.extra.at(cell, first + 2)) : 1};
}

template <typename T>
struct PrototypeView {
    Grid grid;
    FieldView<T> values;
};

inline constexpr std::uint8_t mask_inside = 128;

/// Cell `index` of the mask over `box`, which is in camera pixels.
template <typename T>
FOLLOWSPOT_HOST_DEVICE std::uint8_t decode_mask_cell(const PrototypeView<T>& prototypes, const float* coefficients,
                                                     int count, const Box& box, const Fit& fit, int index) {
    const Grid& grid = prototypes.grid;
    const int column = index % mask_side, row = index / mask_side;
    const float input_x = (box.x0 + (column + 0.5F) / mask_side * box.width()) * fit.width / fit.image_width + fit.x;
    const float input_y = (box.y0 + (row + 0.5F) / mask_side * box.height()) * fit.height / fit.image_height + fit.y;
    const float x = fminf(fmaxf(input_x / grid.stride_x - 0.5F, 0), grid.width - 1.0F);
    const float y = fminf(fmaxf(input_y / grid.stride_y - 0.5F, 0), grid.height - 1.0F);
    const int left = static_cast<int>(x), top = static_cast<int>(y);
    const int corner = top * grid.width + left, right = x > left ? 1 : 0, down = y > top ? grid.width : 0;
    float logit = 0;
    for (int i = 0; i < count; ++i) {
        const auto across = [&](int start) {
            return prototypes.values.at(start, i) * (1 - (x - left)) +
                   prototypes.values.at(start + right, i) * (x - left);
        };
        logit += coefficients[i] * (across(corner) * (1 - (y - top)) + across(corner + down) * (y - top));
    }
    return static_cast<std::uint8_t>(fminf(255, 256 * sigmoid(logit)));
}

inline constexpr int max_mask_coefficients = 64;

}  // namespace followspot
