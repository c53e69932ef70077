#include <algorithm>
#include <cmath>

#include "tests/support/random_graph.h"

namespace followspot::test {
namespace {

double activated(Activation activation, double x) {
    using enum Activation::Kind;
    switch (activation.kind) {
        case none: break;
        case leaky: return x > 0 ? x : x * activation.slope;
        case sigmoid: return 1 / (1 + std::exp(-x));
        case silu: return x / (1 + std::exp(-x));
        case mish: return x * std::tanh(std::log1p(std::exp(x)));
        case hard_swish: return x * std::clamp(x + 3, 0.0, 6.0) / 6;
        case relu6: return std::clamp(x, 0.0, 6.0);
    }
    return x;
}

/// One element of a node's output.
struct Element {
    const Graph& graph;
    const std::vector<std::vector<float>>& tensors;
    const Node& node;
    int channel, y, x;

    const Shape& in() const { return graph.shape(node.inputs[0]); }
    double at(std::size_t input, int c, int row, int column) const {
        return tensors[node.inputs[input]]
                      [(c * graph.shape(node.inputs[input]).height + row) * graph.shape(node.inputs[input]).width +
                       column];
    }
    double second() const { return node.inputs.size() > 1 ? at(1, channel, y, x) : 0; }

    template <typename Visit>
    void each_tap(const Window& window, int c, Visit visit) const {
        for (int tap = 0; tap < window.size * window.size; ++tap) {
            const int row = y * window.stride - window.pad_before + tap / window.size * window.dilation;
            const int column = x * window.stride - window.pad_before + tap % window.size * window.dilation;
            if (row >= 0 && row < in().height && column >= 0 && column < in().width) visit(tap, at(0, c, row, column));
        }
    }

    double operator()(const op::Input& /*input*/) const { return 0; }
    double operator()(const op::Sum& sum) const { return activated(sum.activation, at(0, channel, y, x) + second()); }
    double operator()(const op::Upsample& upsample) const {
        return at(0, channel, y / upsample.factor, x / upsample.factor);
    }
    double operator()(const op::Slice& slice) const { return at(0, slice.first + channel, y, x); }
    double operator()(const op::Rearrange& order) const {
        return tensors[node.inputs[0]][order.source[(channel * node.shape.height + y) * node.shape.width + x]];
    }

    double operator()(const op::Conv& conv) const {
        const int per_group = in().channels / conv.groups, taps = conv.window.size * conv.window.size;
        double sum = conv.bias[channel];
        for (int c = 0; c < per_group; ++c) {
            each_tap(conv.window, channel / (conv.filters / conv.groups) * per_group + c, [&](int tap, double value) {
                sum += value * conv.weights[(channel * per_group + c) * taps + tap];
            });
        }
        return activated(conv.activation, sum) + second();
    }

    double operator()(const op::Pool& pool) const {
        double sum = 0, best = -INFINITY;
        each_tap(pool.window, channel, [&](int /*tap*/, double value) {
            sum += value;
            best = std::max(best, value);
        });
        return pool.average ? sum / (pool.window.size * pool.window.size) : best;
    }

    double operator()(const op::Concat& /*concat*/) const {
        std::size_t part = 0;
        int c = channel;
        while (c >= graph.shape(node.inputs[part]).channels) c -= graph.shape(node.inputs[part++]).channels;
        return at(part, c, y, x);
    }

    double operator()(const op::Attention& attention) const {
        const int first = channel / attention.value_size * (2 * attention.key_size + attention.value_size);
        double sum = 0, total = 0;
        const int area = static_cast<int>(in().pixels()) / attention.areas, start = (y * in().width + x) / area * area;
        for (int other = start; other < start + area; ++other) {
            double score = 0;
            for (int c = first; c < first + attention.key_size; ++c)
                score += at(0, c, y, x) * at(0, c + attention.key_size, 0, other);
            const double weight = std::exp(score * attention.scale);
            total += weight;
            sum += weight * at(0, first + 2 * attention.key_size + channel % attention.value_size, 0, other);
        }
        return sum / total;
    }
};

}  // namespace

std::vector<std::vector<float>> evaluate_plainly(const Graph& graph, std::vector<float> input) {
    std::vector<std::vector<float>> tensors{std::move(input)};
    for (const Node& node : std::span(graph.nodes).subspan(1)) {
        std::vector<float> values;
        for (int channel = 0; channel < node.shape.channels; ++channel) {
            for (int pixel = 0; pixel < node.shape.pixels(); ++pixel)
                values.push_back(std::visit(
                    Element{graph, tensors, node, channel, pixel / node.shape.width, pixel % node.shape.width},
                    node.operation));
        }
        tensors.push_back(std::move(values));
    }
    return tensors;
}

}  // namespace followspot::test
