// From a cfg's sections to a graph and a head.

#include "detect/model/darknet.h"

#include <numeric>

#include "core/error.h"
#include "core/text.h"
#include "detect/model/darknet_cfg.h"

namespace followspot {
namespace {

Activation activation_of(const CfgSection& section, std::string_view fallback) {
    using enum Activation::Kind;
    const std::string name = section.word("activation", fallback);
    if (name == "linear") return {};
    if (name == "leaky") return {leaky, 0.1F};
    if (name == "relu") return {leaky, 0};
    if (name == "relu6") return {relu6};
    if (name == "logistic") return {sigmoid};
    if (name == "swish" || name == "silu") return {silu};
    if (name == "mish") return {mish};
    fail("the activation ", excerpt(name), " is not supported");
}

int stride_of(const CfgSection& section) {
    const int stride = section.integer("stride_x", section.integer("stride", 1));
    if (section.integer("stride_y", stride) != stride) fail("stride_x and stride_y must be equal");
    return stride;
}

/// Keys that change what a layer computes must not be skipped as if they were for training.
void refuse_unsupported_keys(const CfgSection& section) {
    for (const char* key : {"binary", "xnor", "antialiasing", "share_index", "weights_type", "maxpool_depth", "flipped",
                            "reverse", "tree", "scale"}) {
        const std::string neutral = key == std::string_view("scale") ? "1" : "0";
        if (const std::string value = section.word(key, neutral); value != neutral && value != "none")
            fail(key, "=", excerpt(value), " is not supported");
    }
}

class LayerReader {
public:
    LayerReader(Model& model, std::vector<DarknetNetwork::WeightedLayer>& weighted)
        : model_(model), weighted_(weighted) {}

    void read(const CfgSection& section) {
        refuse_unsupported_keys(section);
        outputs_.push_back(output_of(section));
    }

private:
    TensorId previous() const { return outputs_.empty() ? 0 : outputs_.back(); }

    TensorId output_of(const CfgSection& section) {
        const std::string& kind = section.kind;
        if (kind == "convolutional" || kind == "conv") return convolution(section);
        if (kind == "maxpool" || kind == "max") return max_pool(section);
        if (kind == "route") return route(section);
        if (kind == "shortcut") return shortcut(section);
        if (kind == "upsample") return model_.graph.add(op::Upsample{section.integer("stride", 2)}, {previous()});
        if (kind == "reorg") return reorg(section.integer("stride", 1));
        if (kind == "yolo" || kind == "region") return head(section);
        if (kind == "dropout") return previous();
        fail("this kind of layer is not supported");
    }

    std::vector<TensorId> referenced(const CfgSection& section, std::string_view key) const {
        std::vector<TensorId> tensors;
        for (const int index : section.integers(key)) {
            const long layer = index < 0 ? std::ssize(outputs_) + index : index;
            if (layer < 0 || layer >= std::ssize(outputs_))
                fail(key, " names ", index, ", which is not an earlier layer");
            tensors.push_back(outputs_[layer]);
        }
        if (tensors.empty()) fail(key, " is missing");
        return tensors;
    }

    TensorId convolution(const CfgSection& section) {
        const int size = section.integer("size", 1);
        const int dilation = size == 1 ? 1 : std::min(section.integer("dilation", 1), 1000);
        const auto padding = static_cast<int>(std::clamp<long>(
            long{dilation} * (section.integer("pad", 0) != 0 ? size / 2 : section.integer("padding", 0)), -1, 1000));
        const op::Conv conv{.window = {size, stride_of(section), padding, padding, dilation},
                            .filters = section.integer("filters", 1),
                            .groups = section.integer("groups", 1),
                            .activation = activation_of(section, "logistic")};
        weighted_.push_back({model_.graph.add(conv, {previous()}), section.integer("batch_normalize", 0) != 0});
        return weighted_.back().tensor;
    }

    TensorId max_pool(const CfgSection& section) {
        const int stride = stride_of(section);
        const int size = section.integer("size", stride);
        const int padding = section.integer("padding", size - 1);
        return model_.graph.add(op::Pool{{size, stride, padding / 2, padding - padding / 2}}, {previous()});
    }

    TensorId route(const CfgSection& section) {
        std::vector<TensorId> parts = referenced(section, "layers");
        const int groups = section.integer("groups", 1), group = section.integer("group_id", 0);
        if (group < 0 || group >= groups) fail("group_id must be below groups");
        for (TensorId& part : parts) {
            const int count = model_.graph.shape(part).channels / groups;
            if (groups > 1) part = model_.graph.add(op::Slice{group * count, count}, {part});
        }
        return parts.size() == 1 ? parts[0] : model_.graph.add(op::Concat{}, parts);
    }

    TensorId shortcut(const CfgSection& section) {
        const std::vector<TensorId> terms = referenced(section, "from");
        TensorId sum = previous();
        for (const TensorId& term : terms) {
            sum = model_.graph.add(op::Sum{&term == &terms.back() ? activation_of(section, "linear") : Activation()},
                                   {sum, term});
        }
        return sum;
    }

    /// Darknet's reorg is no true space-to-depth: it treats the input's memory as if it had other sides.
    TensorId reorg(int stride) {
        constexpr std::int64_t largest = 1 << 26;
        const Shape in = model_.graph.shape(previous());
        if (stride < 1 || in.height % stride != 0 || in.width % stride != 0 || in.channels % (stride * stride) != 0 ||
            in.elements() > largest) {
            fail("a stride of ", stride, " does not suit its input");
        }
        op::Rearrange reordering{.shape = {in.channels * stride * stride, in.height / stride, in.width / stride}};
        const int rows = in.channels * in.height / (stride * stride);
        for (int phase = 0; phase < stride * stride; ++phase) {
            for (int row = 0; row < rows; ++row) {
                for (int x = 0; x < in.width; ++x)
                    reordering.source.push_back(((row * stride + phase / stride) * in.width + x) * stride +
                                                phase % stride);
            }
        }
        return model_.graph.add(std::move(reordering), {previous()});
    }

    TensorId head(const CfgSection& section) {
        const bool region = section.kind == "region";
        const bool squared = section.integer("new_coords", 0) != 0;
        const HeadFormat format{.box_coding = squared ? BoxCoding::anchor_squared : BoxCoding::anchor_exp,
                                .classes = section.integer("classes", 20),
                                .softmax = region && section.integer("softmax", 0) != 0,
                                .activated = squared};
        const HeadFormat& before = model_.format;
        if (!model_.levels.empty() && (format.classes != before.classes || format.box_coding != before.box_coding ||
                                       format.softmax != before.softmax)) {
            fail("classes and new_coords must be the same in every head");
        }
        model_.format = format;

        const std::vector<double> anchors = section.numbers("anchors");
        std::vector<int> mask = section.integers("mask");
        if (mask.empty()) {
            mask.resize(std::min<std::size_t>(std::max(section.integer("num", 1), 1), anchors.size() / 2 + 1));
            std::iota(mask.begin(), mask.end(), 0);
        }
        const Shape shape = model_.graph.shape(previous());
        const long needed = std::ssize(mask) * (format.classes + 5L);
        if (format.classes < 1 || shape.channels != needed) {
            fail(format.classes, " classes and ", mask.size(), " anchors need filters=", needed,
                 " in the layer before, which has ", shape.channels);
        }
        int channel = 0;
        for (const int anchor : mask) {
            if (anchor < 0 || 2L * anchor + 1 >= std::ssize(anchors))
                fail("anchor ", anchor, " is not in the list of anchors");
            Grid grid = model_.grid_of(shape);
            grid.anchor_width = anchors[2 * anchor] * (region ? grid.stride_x : 1);
            grid.anchor_height = anchors[2 * anchor + 1] * (region ? grid.stride_y : 1);
            grid.xy_gain = section.number("scale_x_y", 1);
            model_.levels.push_back(
                {grid, {previous(), channel}, {previous(), channel + 4}, {previous(), channel + 5}});
            channel += format.classes + 5;
        }
        return previous();
    }

    Model& model_;
    std::vector<DarknetNetwork::WeightedLayer>& weighted_;
    std::vector<TensorId> outputs_;  ///< By Darknet's layer number.
};

std::string place_of(const CfgSection& section) {
    return text("line ", section.line, ", ", excerpt("[" + section.kind + "]"));
}

}  // namespace

DarknetNetwork::DarknetNetwork(std::string_view cfg, int size) {
    const std::vector<CfgSection> sections = parse_cfg(cfg);
    if (sections.empty() || (sections[0].kind != "net" && sections[0].kind != "network"))
        fail("a Darknet cfg must start with [net]");
    about(place_of(sections[0]), [&] {
        const CfgSection& net = sections[0];
        model_.graph.add(op::Input{{net.integer("channels", 3), size > 0 ? size : net.integer("height"),
                                    size > 0 ? size : net.integer("width")}},
                         {});
        model_.preprocessing = {.resize = net.integer("letter_box", 0) != 0 ? Resize::letterbox : Resize::stretch,
                                .padding = 128};
    });
    LayerReader reader(model_, weighted_);
    for (const CfgSection& section : std::span(sections).subspan(1))
        about(place_of(section), [&] { reader.read(section); });
    if (model_.levels.empty()) fail("it has no [yolo] or [region] layer, so it is not a detector");
    model_.family = "Darknet YOLO";

    constexpr std::int64_t max_values = 1 << 28;
    if (value_count() > max_values) fail("it has more than ", max_values, " weights");
}

}  // namespace followspot
