#include "detect/model/onnx_head.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace followspot {
namespace {

/// The last feature maps of one stride.
using Scale = std::vector<TensorId>;

/// A result of the probe, seen as a row of numbers for each cell.
struct Table {
    const Array& array;
    bool cells_first;

    std::int64_t cells() const { return array.dims[cells_first ? 1 : 2]; }
    std::int64_t columns() const { return array.dims[cells_first ? 2 : 1]; }
    double at(std::int64_t cell, std::int64_t column) const {
        return array.values[cells_first ? cell * columns() + column : column * cells() + cell];
    }
};

bool close(double ours, double theirs) {
    return std::abs(ours - theirs) <= 2e-3 * (1 + std::abs(theirs));
}

struct Sample {
    double value, position;
};

/// Fits position = origin + gain * value along an axis. Cells that line up across that axis share their origin, which
/// gives the gain and proves the fit. A grid of a single line keeps the gain that it is given.
bool learn_line(const Grid& grid, int axis, const std::function<Sample(int cell)>& sample, float& gain,
                const std::function<float&(int cell)>& origin) {
    const int step = axis == 0 ? grid.width : 1, count = axis == 0 ? grid.height : grid.width;
    std::vector<Sample> line(count);
    for (int i = 0; i < count; ++i) line[i] = sample(i * step);
    const auto [low, high] = std::ranges::minmax(line, {}, &Sample::value);
    if (count > 1) gain = static_cast<float>((high.position - low.position) / (high.value - low.value));
    for (int cell = 0; cell < grid.width * grid.height; ++cell) {
        const Sample here = sample(cell);
        origin(cell) = static_cast<float>(here.position - gain * here.value);
        if (!close(origin(cell), origin(axis == 0 ? cell % grid.width : cell - cell % grid.width))) return false;
    }
    return gain > 0;
}

class HeadSearch {
public:
    HeadSearch(const HeadProbe& probe, Model& model) : probe_(probe), model_(model) {
        std::map<std::int64_t, Scale, std::greater<>> by_size;
        for (const auto& [tensor, values] : probe.inputs) by_size[model.graph.shape(tensor).pixels()].push_back(tensor);
        for (const auto& [pixels, scale] : by_size) {
            scales_.push_back(scale);
            cells_ += pixels;
        }
    }

    bool fits(const Table& table) {
        constexpr std::size_t most_maps = 3;
        if (scales_.empty() || table.cells() == 0 || table.cells() % cells_ != 0) return false;
        const std::size_t maps = scales_[0].size();
        if (maps > most_maps || std::ranges::any_of(scales_, [&](const Scale& scale) { return scale.size() != maps; }))
            return false;
        if (maps == 1) return fits_anchors(table);
        // Which map holds what is found by trying: their widths can coincide, as with four classes.
        std::vector<std::size_t> roles{0, 1, 2};
        roles.resize(maps);
        do {
            if (fits_yolox(table, roles) || fits_distances(table, roles)) return true;
        } while (std::ranges::next_permutation(roles).found);
        return false;
    }

private:
    int channels(TensorId tensor) const { return model_.graph.shape(tensor).channels; }
    int mask_coefficients() const { return model_.prototypes < 0 ? 0 : channels(model_.prototypes); }
    Grid grid(const Scale& scale) const { return model_.grid_of(model_.graph.shape(scale[0])); }

    /// The width of the map with this role, or zero if the scales disagree.
    int width_of(std::size_t role) const {
        const int width = channels(scales_[0][role]);
        return std::ranges::all_of(scales_, [&](const Scale& scale) { return channels(scale[role]) == width; }) ? width
                                                                                                                : 0;
    }

    std::vector<LevelView<double>> views() const {
        return model_.level_views<double>(
            [&](const Field& field) {
                const auto pixels = static_cast<int>(model_.graph.shape(field.tensor).pixels());
                return FieldView<double>{probe_.inputs.at(field.tensor).values.data() + field.channel * pixels, 1,
                                         pixels};
            },
            model_.origins.data());
    }

    bool fits_anchors(const Table& table) {
        const auto anchors = static_cast<int>(table.cells() / cells_), columns = static_cast<int>(table.columns());
        const int classes = columns - 5 - mask_coefficients();
        if (classes < 1 || width_of(0) != std::int64_t{anchors} * columns) return false;
        model_.format = {
            .box_coding = BoxCoding::anchor_squared, .classes = classes, .mask_coefficients = mask_coefficients()};
        model_.levels.clear();
        for (const Scale& scale : scales_) {
            for (int first = 0; first < anchors * columns; first += columns) {
                const Field extra = mask_coefficients() > 0 ? Field{scale[0], first + 5 + classes} : Field();
                model_.levels.push_back(
                    {grid(scale), {scale[0], first}, {scale[0], first + 4}, {scale[0], first + 5}, extra});
            }
        }
        // The anchors are read off each level's first cell; the other cells then have to agree.
        const std::vector<LevelView<double>> levels = views();
        for (std::size_t i = 0; i < levels.size(); ++i) {
            const auto anchor = [&](int side) {
                return table.at(levels[i].first_cell, side) / std::pow(2 * sigmoid(levels[i].box.at(0, side)), 2);
            };
            Grid& level_grid = model_.levels[i].grid;
            level_grid.anchor_width = anchor(2);
            level_grid.anchor_height = anchor(3);
            level_grid.xy_gain = 2;
        }
        model_.family = "YOLOv5";
        return agrees(table);
    }

    bool fits_yolox(const Table& table, const std::vector<std::size_t>& roles) {
        if (roles.size() != 3 || width_of(roles[0]) != 4 || width_of(roles[1]) != 1 || width_of(roles[2]) == 0)
            return false;
        model_.format = {.box_coding = BoxCoding::grid_exp, .classes = width_of(roles[2])};
        model_.levels.clear();
        for (const Scale& scale : scales_) {
            Grid cells = grid(scale);
            cells.anchor_width = cells.stride_x;
            cells.anchor_height = cells.stride_y;
            model_.levels.push_back({cells, {scale[roles[0]]}, {scale[roles[1]]}, {scale[roles[2]]}});
        }
        if (!agrees(table)) return false;
        model_.family = "YOLOX";
        model_.preprocessing = {.resize = Resize::top_left, .bgr = true, .scale = 1};
        return true;
    }

    bool fits_distances(const Table& table, const std::vector<std::size_t>& roles) {
        const int box_width = width_of(roles[0]), extra_width = roles.size() == 3 ? width_of(roles[2]) : 0;
        if (box_width == 0 || box_width % 4 != 0 || box_width > 4 * max_bins || width_of(roles[1]) == 0) return false;
        HeadFormat& format = model_.format;
        format = {.box_coding = BoxCoding::distances,
                  .classes = width_of(roles[1]),
                  .bins = box_width / 4,
                  .mask_coefficients = mask_coefficients()};
        model_.levels.clear();
        for (const Scale& scale : scales_) {
            model_.levels.push_back({grid(scale),
                                     {scale[roles[0]]},
                                     {},
                                     {scale[roles[1]]},
                                     extra_width > 0 ? Field{scale[roles[2]]} : Field()});
        }
        model_.family = "Ultralytics YOLO";
        for (int i = 0; i < format.bins; ++i)
            format.bin_values[i] = std::ssize(probe_.bin_values) == format.bins ? probe_.bin_values[i] : i;
        const auto fits_boxes = [&] {
            return (learn_geometry(table, false) || learn_geometry(table, true)) && agrees(table);
        };
        if (extra_width == mask_coefficients()) return fits_boxes();
        return mask_coefficients() == 0 && std::ranges::any_of(std::array{3, 2}, [&](int values) {
                   format.keypoints = extra_width / values;
                   format.keypoint_values = values;
                   return extra_width % values == 0 &&
                          (probe_.keypoint_values == 0 || probe_.keypoint_values == values) && fits_boxes();
               });
    }

    /// Reads the strides and each cell's origins off a table that has corners, or else centres and sizes.
    bool learn_geometry(const Table& table, bool corners) {
        const HeadFormat& format = model_.format;
        if (table.cells() != cells_ || table.columns() != 4 + format.classes + format.mask_coefficients +
                                                              format.keypoints * format.keypoint_values)
            return false;
        model_.origins.assign(cells_, {});
        const std::vector<LevelView<double>> levels = views();
        for (std::size_t i = 0; i < levels.size(); ++i) {
            const LevelView<double>& level = levels[i];
            Grid& learned = model_.levels[i].grid = grid(scales_[i]);
            const std::span origins = std::span(model_.origins).subspan(level.first_cell);
            const auto column = [&](int cell, int index) { return table.at(level.first_cell + cell, index); };
            for (int side = 0; side < 4; ++side) {
                const double sign = side < 2 ? -1 : 1;
                const auto sample = [&](int cell) {
                    return Sample{
                        sign * side_distance(format, level.box, cell, side),
                        corners ? column(cell, side) : column(cell, side % 2) + sign * column(cell, 2 + side % 2) / 2};
                };
                if (!learn_line(learned, side % 2, sample, side % 2 == 0 ? learned.stride_x : learned.stride_y,
                                [&](int cell) -> float& { return origins[cell].sides[side]; }))
                    return false;
            }
            for (int axis = 0; axis < 2 && format.keypoints > 0; ++axis) {
                const auto sample = [&](int cell) {
                    return Sample{level.extra.at(cell, axis), column(cell, 4 + format.classes + axis)};
                };
                if (!learn_line(learned, axis, sample, learned.keypoint_gain,
                                [&](int cell) -> float& { return origins[cell].keypoint[axis]; }))
                    return false;
            }
        }
        return true;
    }

    /// What a table's row should hold after the box.
    std::vector<double> rest_of_row(const LevelView<double>& level, int cell) const {
        const HeadFormat& format = model_.format;
        std::vector<double> row;
        if (level.objectness.data != nullptr) row.push_back(sigmoid(level.objectness.at(cell, 0)));
        for (int i = 0; i < format.classes; ++i) row.push_back(sigmoid(level.classes.at(cell, i)));
        for (int i = 0; i < format.mask_coefficients; ++i) row.push_back(level.extra.at(cell, i));
        for (int i = 0; i < format.keypoints; ++i) {
            const Keypoint point = decode_keypoint(format, level, cell, i, {1, 1, 0, 0, 1, 1});
            row.insert(row.end(), {point.x, point.y});
            if (format.keypoint_values == 3) row.push_back(point.confidence);
        }
        return row;
    }

    bool row_agrees(const Table& table, const LevelView<double>& level, int cell) const {
        const auto matches = [&](std::int64_t column, const std::vector<double>& ours) {
            return std::ranges::all_of(
                ours, [&](double value) { return close(value, table.at(level.first_cell + cell, column++)); });
        };
        const std::vector<double> rest = rest_of_row(level, cell);
        if (table.columns() != 4 + std::ssize(rest) || !matches(4, rest)) return false;
        const Box box = decode_box(model_.format, level, cell);
        // YOLOX is usually exported with its boxes still coded.
        const bool coded =
            model_.format.box_coding == BoxCoding::grid_exp &&
            matches(0, {level.box.at(cell, 0), level.box.at(cell, 1), level.box.at(cell, 2), level.box.at(cell, 3)});
        return coded || matches(0, {box.x0, box.y0, box.x1, box.y1}) ||
               matches(0, {box.centre().x, box.centre().y, box.width(), box.height()});
    }

    bool agrees(const Table& table) const {
        const std::vector<LevelView<double>> levels = views();
        if (levels.back().first_cell + levels.back().grid.width * levels.back().grid.height != table.cells())
            return false;
        return std::ranges::all_of(levels, [&](const LevelView<double>& level) {
            const int cells = level.grid.width * level.grid.height;
            return std::ranges::all_of(std::array{0, cells / 3, cells / 2, cells - 1},
                                       [&](int cell) { return row_agrees(table, level, cell); });
        });
    }

    const HeadProbe& probe_;
    Model& model_;
    std::vector<Scale> scales_;  ///< The finest first.
    std::int64_t cells_ = 0;
};

}  // namespace

bool identify_head(const HeadProbe& probe, Model& model) {
    HeadSearch search(probe, model);
    return std::ranges::any_of(probe.results | std::views::reverse, [&](const Array* result) {
        return result->rank() == 3 && result->dims[0] == 1 &&
               (search.fits({*result, true}) || search.fits({*result, false}));
    });
}

}  // namespace followspot
