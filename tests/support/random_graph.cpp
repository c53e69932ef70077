#include "tests/support/random_graph.h"

#include <algorithm>
#include <numeric>
#include <random>

namespace followspot::test {
namespace {

class Grower {
public:
    Grower(Graph& graph, unsigned seed) : graph_(graph), random_(seed) {
        graph.add(op::Input{{3, pick(9, 30), pick(9, 30)}}, {});
    }

    void grow() {
        const TensorId last = static_cast<TensorId>(graph_.nodes.size()) - 1;
        const Shape shape = graph_.shape(last);
        switch (last == 0 ? 0 : pick(0, 10)) {
            case 0:
            case 1: add_random_conv(graph_, {last}, {window(shape), width(), 1, activation()}); break;
            case 2:
                add_random_conv(graph_, {last}, {window(shape), shape.channels, shape.channels, activation()});
                break;
            case 3:
                graph_.add(op::Sum{},
                           {last, add_random_conv(
                                      graph_, {last},
                                      {{3, 1, 1, 1}, shape.channels, shape.channels % 2 == 0 ? 2 : 1, activation()})});
                break;
            case 4: graph_.add(op::Pool{{pick(3, 5), 1, pick(1, 2), 2}, pick(0, 3) == 0}, {last}); break;
            case 5:
                graph_.add(op::Concat{},
                           {peer_of(last), last, add_random_conv(graph_, {peer_of(last)}, {{}, width()})});
                break;
            case 6: {
                const int first = pick(0, shape.channels - 1) & (pick(0, 1) == 0 ? ~7 : ~0);
                graph_.add(op::Slice{first, pick(1, shape.channels - first)}, {last});
                break;
            }
            case 7: graph_.add(op::Upsample{shape.pixels() < 200 ? 2 : 1}, {last}); break;
            case 8: graph_.add(op::Sum{activation()}, {last, last}); break;
            case 9: shuffle(last); break;
            default: attend(last);
        }
    }

private:
    int pick(int lowest, int highest) { return lowest + static_cast<int>(random_() % (highest - lowest + 1)); }
    int width() { return pick(0, 2) == 0 ? pick(1, 70) : 8 * pick(1, 16); }
    Activation activation() { return {static_cast<Activation::Kind>(pick(0, 6)), 0.1F}; }

    Window window(const Shape& shape) {
        const int size = 2 * pick(0, 3) + 1, dilation = size == 3 ? pick(1, 2) : 1;
        return {size, shape.pixels() > 100 ? pick(1, 2) : 1, dilation * (size / 2), dilation * (size / 2), dilation};
    }

    /// Some earlier tensor of the same height and width.
    TensorId peer_of(TensorId tensor) {
        const Shape& shape = graph_.shape(tensor);
        const TensorId other = pick(std::max(1, tensor - 5), tensor);
        return graph_.shape(other).width == shape.width && graph_.shape(other).height == shape.height ? other : tensor;
    }

    void shuffle(TensorId tensor) {
        op::Rearrange rearrange{graph_.shape(tensor), std::vector<std::int32_t>(graph_.shape(tensor).elements())};
        std::iota(rearrange.source.begin(), rearrange.source.end(), 0);
        std::ranges::shuffle(rearrange.source, random_);
        graph_.add(std::move(rearrange), {tensor});
    }

    void attend(TensorId tensor) {
        op::Attention attention = pick(0, 1) == 0 ? op::Attention{2, 32, 32 * pick(1, 2), 0.17F}
                                                  : op::Attention{pick(1, 3), pick(1, 36), pick(1, 72), 0.2F};
        attention.areas = std::gcd(static_cast<int>(graph_.shape(tensor).pixels()), pick(1, 4));
        graph_.add(attention,
                   {add_random_conv(graph_, {tensor},
                                    {{}, attention.heads * (2 * attention.key_size + attention.value_size)})});
    }

    Graph& graph_;
    std::minstd_rand random_;
};

}  // namespace

TensorId add_random_conv(Graph& graph, std::vector<TensorId> inputs, op::Conv conv) {
    const TensorId id = graph.add(std::move(conv), std::move(inputs));
    auto& added = std::get<op::Conv>(graph.nodes[id].operation);
    added.weights.resize(graph.weight_count(graph.nodes[id]));
    added.bias.resize(added.filters);
    std::minstd_rand random(id);
    std::normal_distribution<float> normal;
    const float spread = std::sqrt(static_cast<float>(added.filters) / static_cast<float>(added.weights.size()));
    std::ranges::generate(added.weights, [&] { return spread * normal(random); });
    std::ranges::generate(added.bias, [&] { return 0.2F * normal(random); });
    return id;
}

Model random_model(unsigned seed) {
    Model model{.name = "random", .preprocessing = {.resize = Resize::stretch}, .format = {.classes = 2}};
    Grower grower(model.graph, seed * 7919 + 1);
    while (model.graph.nodes.size() < 22) grower.grow();
    const TensorId head = add_random_conv(model.graph, {static_cast<TensorId>(model.graph.nodes.size()) - 1}, {{}, 7});
    Grid grid = model.grid_of(model.graph.shape(head));
    grid.anchor_width = grid.anchor_height = 4;
    model.levels = {{grid, {head, 0}, {head, 4}, {head, 5}}};
    return model;
}

}  // namespace followspot::test
