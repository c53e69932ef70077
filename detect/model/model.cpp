#include "detect/model/model.h"

#include <algorithm>

#include "core/error.h"

namespace followspot {
namespace {

constexpr std::size_t max_levels = 32;
constexpr std::int64_t max_scores = 1LL << 30;  // A candidate's cell and class share 32 bits.
constexpr std::int64_t max_total_elements = 1LL << 33;

template <typename M>
auto head_tensors(M& model) {
    std::vector<decltype(&model.prototypes)> tensors;
    for (auto& level : model.levels) {
        for (auto* field : {&level.box, &level.objectness, &level.classes, &level.extra})
            tensors.push_back(&field->tensor);
    }
    tensors.push_back(&model.prototypes);
    std::erase_if(tensors, [](const TensorId* tensor) { return *tensor < 0; });
    return tensors;
}

}  // namespace

std::vector<TensorId> Model::outputs() const {
    std::vector<TensorId> result;
    for (const TensorId* tensor : head_tensors(*this)) {
        if (std::ranges::find(result, *tensor) == result.end()) result.push_back(*tensor);
    }
    return result;
}

Fit Model::fit(Size image) const {
    Fit result{image.width, image.height, 0, 0, input().width, input().height};
    if (preprocessing.resize == Resize::stretch) return result;
    const double scale = std::min(1.0 * input().width / image.width, 1.0 * input().height / image.height);
    // Each family's own rounding: a pixel of difference moves scores more than half precision does.
    const bool centred = preprocessing.resize == Resize::letterbox;
    const auto side = [&](int length) {
        return std::max(1, static_cast<int>(centred ? std::nearbyint(length * scale) : length * scale + 1e-6));
    };
    result.width = side(image.width);
    result.height = side(image.height);
    if (centred) {
        result.x = (input().width - result.width) / 2;
        result.y = (input().height - result.height) / 2;
    }
    return result;
}

Grid Model::grid_of(const Shape& shape) const {
    return {shape.width, shape.height, static_cast<float>(input().width) / shape.width,
            static_cast<float>(input().height) / shape.height};
}

void finish_import(Model& model) {
    if (model.input().channels != 1 && model.input().channels != 3)
        fail("its input has ", model.input().channels, " channels; only colour and mono images are supported");
    if (model.levels.size() > max_levels) fail("it has more than ", max_levels, " anchors");
    if (model.format.keypoints > max_keypoints)
        fail("it has ", model.format.keypoints, " keypoints; the limit is ", max_keypoints);
    if (model.format.mask_coefficients > max_mask_coefficients)
        fail("it has more than ", max_mask_coefficients, " mask prototypes");
    std::int64_t scores = 0;
    for (const Level& level : model.levels)
        scores += std::int64_t{level.grid.width} * level.grid.height * model.format.classes;
    if (scores > max_scores) fail("it gives more than ", max_scores, " scores for an image");

    simplify(model.graph, head_tensors(model));
    std::int64_t elements = 0;
    for (const Node& node : model.graph.nodes) elements += node.shape.elements();
    if (elements > max_total_elements)
        fail("its tensors hold more than ", max_total_elements, " values; use a smaller input size");

    model.names.resize(model.format.classes);
    for (std::size_t i = 0; i < model.names.size(); ++i) {
        if (model.names[i].empty()) model.names[i] = std::to_string(i);
    }
}

}  // namespace followspot
