#pragma once

#include <variant>

#include "detect/model/graph.h"
#include "detect/model/onnx_file.h"

namespace followspot {

/// Translates the feature-map part of an ONNX graph, node by node, into a Graph. Whatever does not depend on the
/// image is worked out on the spot, which makes a dynamic export the same as a fixed one.
class OnnxBody {
public:
    OnnxBody(const OnnxFile& file, Shape input, Graph& graph);

    void translate(const OnnxNode& node);

    /// Whether all that a node needs is known at load time. The shape of a feature map is.
    bool is_constant(const OnnxNode& node) const;

    /// The value of this name as a feature map. Throws if it is not one.
    TensorId tensor(const std::string& name);

    /// Nothing if the name is unknown or depends on the image.
    std::optional<Array> constant(const std::string& name) const;

    bool depends_on_image(const std::string& name) const;

private:
    /// A feature map's elements in some other arrangement: `index` holds their flat indices.
    struct View {
        TensorId tensor = 0;
        Array index;
        double scale = 1;
    };
    /// Half-way through attention: queries times keys.
    struct Scores {
        View left, right;
        double scale = 1;
        bool normalised = false;
        bool transposed = false;
    };
    using Value = std::variant<TensorId, Array, View, Scores>;

    template <typename T>
    const T* find(const std::string& name) const {
        const auto found = values_.find(name);
        return found == values_.end() ? nullptr : std::get_if<T>(&found->second);
    }
    TensorId tensor(const OnnxNode& node, std::size_t input);
    Array constant(const OnnxNode& node, std::size_t input) const;
    Dims dims_of(const std::string& name) const;
    View view(const std::string& name) const;
    void evaluate_on(const OnnxNode& node, const View* moved);
    void release(const std::string& name);
    bool take_channels(const OnnxNode& node);
    Value compute(const OnnxNode& node);
    Value arithmetic(const OnnxNode& node);
    Value attend(const OnnxNode& node);
    TensorId multiply(TensorId a, TensorId b);

    const OnnxFile& file_;
    Graph& graph_;
    std::map<std::string, Value, std::less<>> values_;
    std::map<std::string, int, std::less<>> readers_;  ///< Of each value, that have not been translated yet.
    std::int64_t handled_values_ = 0, released_values_ = 0;
};

}  // namespace followspot
