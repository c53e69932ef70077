#include <algorithm>

#include "detect/model/graph.h"

namespace followspot {
namespace {

/// How many readers each tensor has, counting only those that the outputs need.
std::vector<int> count_readers(const Graph& graph, const std::vector<TensorId*>& outputs) {
    std::vector<int> readers(graph.nodes.size());
    for (const TensorId* output : outputs) ++readers[*output];
    for (std::size_t id = graph.nodes.size(); id-- > 0;) {
        if (readers[id] == 0) continue;
        for (const TensorId input : graph.nodes[id].inputs) ++readers[input];
    }
    return readers;
}

/// Moves a convolution that only this sum reads into the sum's place, where every input is already known.
void fold_into_conv(Graph& graph, Node& node, const std::vector<int>& readers) {
    const Activation activation = std::get<op::Sum>(node.operation).activation;
    const bool residual = node.inputs.size() == 2;
    std::vector<TensorId> latest_first = node.inputs;
    std::ranges::sort(latest_first, std::greater());
    for (const TensorId id : latest_first) {
        Node& source = graph.nodes[id];
        auto* conv = std::get_if<op::Conv>(&source.operation);
        if (conv == nullptr || readers[id] != 1 || source.inputs.size() != 1) continue;
        if (!(residual ? activation : conv->activation).is_none()) continue;
        std::vector<TensorId> inputs = source.inputs;
        if (residual) {
            inputs.push_back(node.inputs[node.inputs[0] == id ? 1 : 0]);
        } else {
            conv->activation = activation;
        }
        node.operation = std::move(*conv);
        node.inputs = inputs;
        return;
    }
}

/// Replaces a run of slices that makes up a whole tensor by that tensor.
void rejoin_slices(const Graph& graph, std::vector<TensorId>& parts) {
    for (std::size_t first = 0; first < parts.size(); ++first) {
        if (!std::holds_alternative<op::Slice>(graph.nodes[parts[first]].operation)) continue;
        const TensorId whole = graph.nodes[parts[first]].inputs[0];
        int covered = 0;
        std::size_t end = first;
        for (; end < parts.size(); ++end) {
            const Node& part = graph.nodes[parts[end]];
            const auto* slice = std::get_if<op::Slice>(&part.operation);
            if (slice == nullptr || part.inputs[0] != whole || slice->first != covered) break;
            covered += slice->count;
        }
        if (covered != graph.shape(whole).channels) continue;
        parts[first] = whole;
        parts.erase(parts.begin() + static_cast<long>(first) + 1, parts.begin() + static_cast<long>(end));
    }
}

/// Makes one reordering of a concat of reorderings of the same tensor, such as the "focus" stem.
void merge_rearrangements(const Graph& graph, Node& concat) {
    const Node& first = graph.nodes[concat.inputs[0]];
    op::Rearrange merged{.shape = concat.shape};
    for (const TensorId id : concat.inputs) {
        const auto* part = std::get_if<op::Rearrange>(&graph.nodes[id].operation);
        if (part == nullptr || graph.nodes[id].inputs != first.inputs) return;
        merged.source.insert(merged.source.end(), part->source.begin(), part->source.end());
    }
    concat.operation = std::move(merged);
    concat.inputs = first.inputs;
}

void drop_unread(Graph& graph, const std::vector<TensorId*>& outputs) {
    const std::vector<int> readers = count_readers(graph, outputs);
    std::vector<TensorId> renumbered(graph.nodes.size());
    std::vector<Node> kept;
    for (std::size_t id = 0; id < graph.nodes.size(); ++id) {
        if (readers[id] == 0) continue;
        renumbered[id] = static_cast<TensorId>(kept.size());
        kept.push_back(std::move(graph.nodes[id]));
        for (TensorId& input : kept.back().inputs) input = renumbered[input];
    }
    graph.nodes = std::move(kept);
    for (TensorId* output : outputs) *output = renumbered[*output];
}

}  // namespace

void simplify(Graph& graph, const std::vector<TensorId*>& outputs) {
    drop_unread(graph, outputs);
    const std::vector<int> readers = count_readers(graph, outputs);
    for (Node& node : graph.nodes) {
        if (std::holds_alternative<op::Sum>(node.operation)) {
            fold_into_conv(graph, node, readers);
        } else if (std::holds_alternative<op::Concat>(node.operation)) {
            rejoin_slices(graph, node.inputs);
            merge_rearrangements(graph, node);
        }
    }
    drop_unread(graph, outputs);
}

}  // namespace followspot
