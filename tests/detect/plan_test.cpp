#include "detect/cuda/plan.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "detect/cuda/layout.h"
#include "detect/cuda/tuning_cache.h"
#include "tests/support/files.h"
#include "tests/support/random_graph.h"

namespace followspot::test {
namespace {

/// An arena that holds, in place of numbers, which channel of which tensor each element is.
class BenchShow {
public:
    BenchShow(const Graph& graph, const Plan& plan) : graph_(graph), plan_(plan), arena_(plan.arena_elements, -1) {}

    void run(const Step& step) {
        const Node& node = graph_.nodes[step.node];
        if (std::holds_alternative<op::Concat>(node.operation) || std::holds_alternative<op::Slice>(node.operation)) {
            each(step.out, step.out.channels,
                 [&](int pixel, int channel) { at(step.out, pixel, channel) = at(step.in, pixel, channel); });
            return;
        }
        // Writing comes first, since a kernel must not overwrite its own input either.
        ASSERT_EQ(step.out.first % chunk, 0);
        each(step.out, round_up(step.out.channels, chunk),
             [&](int pixel, int channel) { at(step.out, pixel, channel) = label(step.node, channel); });
        for (const TensorId input : node.inputs) expect_whole(input);
    }

    void expect_whole(TensorId tensor) {
        int wrong = 0;
        each(plan_.tensors[tensor], graph_.shape(tensor).channels, [&](int pixel, int channel) {
            wrong += at(plan_.tensors[tensor], pixel, channel) != label(tensor, channel) ? 1 : 0;
        });
        EXPECT_EQ(wrong, 0) << "in tensor " << tensor;
    }

private:
    int label(TensorId tensor, int channel) const {
        const Node& node = graph_.nodes[tensor];
        if (const auto* slice = std::get_if<op::Slice>(&node.operation))
            return label(node.inputs[0], slice->first + channel);
        if (!std::holds_alternative<op::Concat>(node.operation)) return tensor * 100000 + channel;
        auto part = node.inputs.begin();
        while (channel >= graph_.shape(*part).channels) channel -= graph_.shape(*part++).channels;
        return label(*part, channel);
    }

    int& at(const Region& region, int pixel, int channel) {
        const Buffer& buffer = plan_.buffers[region.buffer];
        return arena_.at(buffer.offset + pixel * buffer.shape.channels + region.first + channel);
    }

    void each(const Region& region, int channels, const std::function<void(int, int)>& visit) const {
        for (int i = 0; i < plan_.buffers[region.buffer].shape.pixels() * channels; ++i)
            visit(i / channels, i % channels);
    }

    const Graph& graph_;
    const Plan& plan_;
    std::vector<int> arena_;
};

TEST(Plan, AnyOrderThatItAllowsFindsEveryInputIntact) {
    std::minstd_rand random;
    for (unsigned seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(seed);
        Model model = random_model(seed);
        finish_import(model);
        const Plan plan = make_plan(model.graph, model.outputs());
        BenchShow rehearsal(model.graph, plan);
        std::vector<bool> done(plan.steps.size());
        while (std::ranges::count(done, false) > 0) {
            const std::size_t index = random() % done.size();
            if (done[index] ||
                !std::ranges::all_of(plan.steps[index].after, [&](int earlier) { return done[earlier]; }))
                continue;
            rehearsal.run(plan.steps[index]);
            done[index] = true;
        }
        rehearsal.expect_whole(model.outputs()[0]);
    }
}

TEST(Plan, AlignedSplitsAndConcatsCostNoKernelAndAChainReusesItsMemory) {
    Graph graph;
    graph.add(op::Input{{3, 16, 16}}, {});
    const TensorId both = add_random_conv(graph, {0}, {{}, 32}), half = graph.add(op::Slice{16, 16}, {both});
    TensorId last = graph.add(op::Concat{}, {both, add_random_conv(graph, {half}, {{}, 16})});
    for (int i = 0; i < 10; ++i) last = add_random_conv(graph, {last}, {{}, 48});
    const Plan plan = make_plan(graph, {last});
    EXPECT_EQ(plan.steps.size(), 13U);
    EXPECT_LE(plan.arena_elements, 16 * 16 * (8 + 2 * 48));
}

TEST(TuningCache, KeepsChoicesForItsOwnerAndShrugsOffDamage) {
    const Scratch scratch;
    TuningCache cache(scratch.path("cache"), "this card");
    cache.put("conv 3x3", "tile 4");
    cache.save();
    EXPECT_EQ(TuningCache(scratch.path("cache"), "this card").find("conv 3x3"), "tile 4");
    EXPECT_FALSE(TuningCache(scratch.path("cache"), "a newer driver").find("conv 3x3"));
    scratch.write(std::filesystem::directory_iterator(scratch.path("cache"))->path(), std::string(40, '\0'));
    EXPECT_FALSE(TuningCache(scratch.path("cache"), "this card").find("conv 3x3"));
}

}  // namespace
}  // namespace followspot::test
