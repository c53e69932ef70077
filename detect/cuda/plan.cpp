#include "detect/cuda/plan.h"

#include <algorithm>
#include <ranges>

#include "detect/cuda/layout.h"

namespace followspot {
namespace {

/// A tensor that lives inside another.
struct Host {
    TensorId tensor = -1;
    int first = 0;
};

std::vector<Host> find_hosts(const Graph& graph) {
    std::vector<Host> hosts(graph.nodes.size());
    for (TensorId id = 0; id < std::ssize(graph.nodes); ++id) {
        const Node& node = graph.nodes[id];
        if (const auto* slice = std::get_if<op::Slice>(&node.operation); slice != nullptr && slice->first % chunk == 0)
            hosts[id] = {node.inputs[0], slice->first};
        if (!std::holds_alternative<op::Concat>(node.operation)) continue;
        int first = 0;
        for (const TensorId part : node.inputs) {
            // A kernel writes whole chunks, so only the last part may end inside one.
            const int end = first + graph.shape(part).channels;
            if (hosts[part].tensor < 0 && first % chunk == 0 && (end % chunk == 0 || end == node.shape.channels))
                hosts[part] = {id, first};
            first = end;
        }
    }
    return hosts;
}

void place_tensors(const Graph& graph, Plan& plan) {
    const std::vector<Host> hosts = find_hosts(graph);
    std::vector<int> buffer_of(hosts.size(), -1);
    for (TensorId id = 0; id < std::ssize(hosts); ++id) {
        Host root{id, 0};
        while (hosts[root.tensor].tensor >= 0)
            root = {hosts[root.tensor].tensor, root.first + hosts[root.tensor].first};
        if (buffer_of[root.tensor] < 0) {
            buffer_of[root.tensor] = static_cast<int>(plan.buffers.size());
            const Shape& shape = graph.shape(root.tensor);
            plan.buffers.push_back({{round_up(shape.channels, chunk), shape.height, shape.width}});
        }
        plan.tensors.push_back({buffer_of[root.tensor], root.first, graph.shape(id).channels});
    }
}

void list_steps(const Graph& graph, Plan& plan) {
    for (TensorId id = 0; id < std::ssize(graph.nodes); ++id) {
        const Node& node = graph.nodes[id];
        const auto input = [&](std::size_t index) {
            return index < node.inputs.size() ? plan.tensors[node.inputs[index]] : Region();
        };
        const auto copy = [&](Region from, Region to) {
            if (from.buffer != to.buffer || from.first != to.first)
                plan.steps.push_back({.node = id, .in = from, .out = to});
        };
        const Region out = plan.tensors[id];
        if (const auto* slice = std::get_if<op::Slice>(&node.operation)) {
            copy({input(0).buffer, input(0).first + slice->first, slice->count}, out);
        } else if (std::holds_alternative<op::Concat>(node.operation)) {
            for (int i = 0, first = out.first; i < std::ssize(node.inputs); first += input(i++).channels)
                copy(input(i), {out.buffer, first, input(i).channels});
        } else {
            plan.steps.push_back({id, input(0), input(1), out});
        }
    }
}

bool overlap(const Region& a, const Region& b) {
    return a.buffer == b.buffer && a.first < b.first + b.channels && b.first < a.first + a.channels;
}

/// Element [a][b] says that step b has always ended before step a starts.
using Ancestry = std::vector<std::vector<bool>>;

Ancestry order_steps(std::vector<Step>& steps) {
    Ancestry ancestry(steps.size(), std::vector<bool>(steps.size()));
    for (int index = 0; index < std::ssize(steps); ++index) {
        Step& step = steps[index];
        for (int earlier = index - 1; earlier >= 0; --earlier) {
            if (ancestry[index][earlier] ||
                (!overlap(steps[earlier].out, step.in) && !overlap(steps[earlier].out, step.addend)))
                continue;
            step.after.push_back(earlier);
            ancestry[index][earlier] = true;
            for (int i = 0; i < earlier; ++i) ancestry[index][i] = ancestry[index][i] || ancestry[earlier][i];
        }
    }
    return ancestry;
}

void assign_lanes(std::vector<Step>& steps, const Ancestry& ancestry) {
    std::vector<int> tails;
    for (int index = 0; index < std::ssize(steps); ++index) {
        // The best lane is the one whose last step this one has to wait for anyway, and most recently.
        const auto merit = [&](int tail) { return ancestry[index][tail] ? tail : -1 - tail; };
        auto lane = std::ranges::max_element(tails, {}, merit);
        if (lane == tails.end() || (merit(*lane) < 0 && tails.size() < Plan::max_lanes))
            lane = tails.insert(tails.end(), index);
        *lane = index;
        steps[index].lane = static_cast<int>(lane - tails.begin());
    }
}

void share_memory(Plan& plan, const Ancestry& ancestry, const std::vector<TensorId>& outputs) {
    const std::size_t count = plan.buffers.size();
    std::vector<std::vector<int>> users(count), writers(count);
    for (int index = 0; index < std::ssize(plan.steps); ++index) {
        const Step& step = plan.steps[index];
        writers[step.out.buffer].push_back(index);
        for (const Region& region : {step.in, step.addend, step.out}) {
            if (region.buffer >= 0) users[region.buffer].push_back(index);
        }
    }
    std::vector<bool> is_output(count);
    for (const TensorId output : outputs) is_output[plan.tensors[output].buffer] = true;
    const auto dead_before = [&](std::size_t old, std::size_t fresh) {
        return !is_output[old] && std::ranges::all_of(writers[fresh], [&](int writer) {
            return std::ranges::all_of(users[old], [&](int user) { return ancestry[writer][user]; });
        });
    };

    constexpr std::int64_t alignment = 128;
    const auto size_of = [&](std::size_t buffer) {
        return (plan.buffers[buffer].shape.elements() + alignment - 1) / alignment * alignment;
    };
    for (std::size_t buffer = 0; buffer < count; ++buffer) {
        std::vector<std::pair<std::int64_t, std::int64_t>> taken;
        for (std::size_t other = 0; other < buffer; ++other) {
            if (!dead_before(other, buffer))
                taken.emplace_back(plan.buffers[other].offset, plan.buffers[other].offset + size_of(other));
        }
        std::ranges::sort(taken);
        std::int64_t& offset = plan.buffers[buffer].offset;
        for (const auto& [begin, end] : taken) {
            if (offset + size_of(buffer) > begin) offset = std::max(offset, end);
        }
        plan.arena_elements = std::max(plan.arena_elements, offset + size_of(buffer));
    }
}

}  // namespace

Plan make_plan(const Graph& graph, const std::vector<TensorId>& outputs) {
    Plan plan;
    place_tensors(graph, plan);
    list_steps(graph, plan);
    const Ancestry ancestry = order_steps(plan.steps);
    assign_lanes(plan.steps, ancestry);
    share_memory(plan, ancestry, outputs);
    return plan;
}

}  // namespace followspot
