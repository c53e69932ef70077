// The weights file: a header, then for each convolution its biases, batch statistics and weights.

#include <algorithm>
#include <array>
#include <cstring>

#include "core/error.h"
#include "detect/model/darknet.h"

namespace followspot {
namespace {

constexpr std::size_t version_bytes = 12;
constexpr std::size_t old_header_bytes = 16;
constexpr std::size_t new_header_bytes = 20;  // From version 0.2 the count of images seen has 64 bits.
constexpr float variance_floor = 1e-5F;

std::vector<float> take(std::string_view& bytes, std::int64_t count) {
    std::vector<float> values(count);
    std::memcpy(values.data(), bytes.data(), count * sizeof(float));
    bytes.remove_prefix(count * sizeof(float));
    return values;
}

}  // namespace

std::int64_t DarknetNetwork::value_count() const {
    std::int64_t count = 0;
    for (const WeightedLayer& layer : weighted_) {
        const Node& node = model_.graph.nodes[layer.tensor];
        count += model_.graph.weight_count(node) + node.shape.channels * (layer.batch_normalised ? 4 : 1);
    }
    return count;
}

void DarknetNetwork::check_weights_size(std::uintmax_t bytes) const {
    const std::uintmax_t body = value_count() * sizeof(float);
    if (bytes == body + old_header_bytes || bytes == body + new_header_bytes) return;
    fail("it has ", bytes, " bytes where the cfg needs ", body + new_header_bytes, ": it ",
         bytes < body + new_header_bytes ? "is cut short, or belongs to another cfg" : "belongs to another cfg");
}

Model DarknetNetwork::with_weights(std::string_view weights) && {
    check_weights_size(weights.size());
    std::array<std::uint32_t, 3> version{};
    std::memcpy(version.data(), weights.data(), version_bytes);
    constexpr std::uint32_t highest_version = 1000;
    if (std::max(version[0], version[1]) >= highest_version) fail("its header is not that of a Darknet weights file");
    weights.remove_prefix(version[0] * 10 + version[1] >= 2 ? new_header_bytes : old_header_bytes);
    if (weights.size() != value_count() * sizeof(float))
        fail("its length does not match its header: it is cut short, or belongs to another cfg");

    for (const WeightedLayer& layer : weighted_) {
        Node& node = model_.graph.nodes[layer.tensor];
        auto& conv = std::get<op::Conv>(node.operation);
        conv.bias = take(weights, conv.filters);
        const std::vector<float> statistics =
            layer.batch_normalised ? take(weights, 3 * conv.filters) : std::vector<float>();
        conv.weights = take(weights, model_.graph.weight_count(node));
        const std::size_t per_filter = conv.weights.size() / conv.filters;
        for (int filter = 0; layer.batch_normalised && filter < conv.filters; ++filter) {
            const float gain = statistics[filter] / std::sqrt(statistics[2 * conv.filters + filter] + variance_floor);
            conv.bias[filter] -= gain * statistics[conv.filters + filter];
            for (float& weight : std::span(conv.weights).subspan(filter * per_filter, per_filter)) weight *= gain;
        }
        const auto finite = [](float value) { return std::isfinite(value); };
        if (!std::ranges::all_of(conv.weights, finite) || !std::ranges::all_of(conv.bias, finite)) {
            fail("it holds values that are not numbers: the training diverged, or the file belongs to another cfg");
        }
    }
    finish_import(model_);
    return std::move(model_);
}

std::string DarknetNetwork::seeded_weights() const {
    std::string file(new_header_bytes + value_count() * sizeof(float), '\0');
    file[4] = 2;
    char* next = &file[new_header_bytes];
    std::uint32_t state = 1;
    const auto append = [&](std::int64_t count, float middle, float spread) {
        for (std::int64_t i = 0; i < count; ++i) {
            state = state * 1664525 + 1013904223;
            const float value = middle + spread * (static_cast<float>(state >> 8) / (1 << 23) - 1);
            std::memcpy(next, &value, sizeof value);
            next += sizeof value;
        }
    };
    const std::vector<TensorId> heads = model_.outputs();
    const std::vector<Node>& nodes = model_.graph.nodes;
    for (const WeightedLayer& layer : weighted_) {
        const Node& node = nodes[layer.tensor];
        const int filters = node.shape.channels;
        // Like a trained network, it finds objects in few cells, and residual branches add little.
        const bool is_head = std::ranges::find(heads, layer.tensor) != heads.end();
        const bool is_branch =
            layer.tensor + 1 < std::ssize(nodes) && std::holds_alternative<op::Sum>(nodes[layer.tensor + 1].operation);
        append(filters, is_head ? -6 : 0, 0.1F);
        if (layer.batch_normalised) {
            append(filters, is_branch ? 0.2F : 1, 0.1F);
            append(filters, 0, 0.1F);
            append(filters, 1, 0.1F);
        }
        const std::int64_t count = model_.graph.weight_count(node);
        append(count, 0, std::sqrt((is_head ? 1.0F : 5.5F) * filters / count));
    }
    return file;
}

}  // namespace followspot
