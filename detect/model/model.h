#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "detect/model/graph.h"
#include "detect/model/head.h"

namespace followspot {

/// Where in the graph a head's values start.
struct Field {
    TensorId tensor = -1;
    int channel = 0;
};

struct Level {
    Grid grid;
    Field box, objectness, classes, extra;
};

enum class Resize { stretch, letterbox, top_left };

struct Preprocessing {
    Resize resize = Resize::letterbox;
    bool bgr = false;
    float scale = 1.0F / 255;
    int padding = 114;
};

struct Model {
    std::string name;    ///< The file's name, for messages.
    std::string family;  ///< In words, for the operator.
    Graph graph;
    Preprocessing preprocessing;
    HeadFormat format;
    std::vector<Level> levels;
    std::vector<CellOrigin> origins;  ///< For each cell of a `distances` head.
    TensorId prototypes = -1;         ///< Of masks, if the model has them.
    std::vector<std::string> names;   ///< One for each class.
    bool is_resizable = false;        ///< `ModelSource::size` can give it another input.

    const Shape& input() const { return graph.shape(0); }

    /// Of an input that is square and resizable; otherwise zero.
    int resizable_side() const { return is_resizable && input().width == input().height ? input().width : 0; }

    /// The tensors that the head reads, each once, in the order of the levels.
    std::vector<TensorId> outputs() const;

    Fit fit(Size image) const;

    /// The grid of a tensor of this shape over the input.
    Grid grid_of(const Shape& shape) const;

    /// The levels in memory. `view` turns a Field that is present into a FieldView<T>.
    template <typename T, typename View>
    std::vector<LevelView<T>> level_views(View view, const CellOrigin* origins_in_memory) const {
        const auto optional = [&](const Field& field) { return field.tensor < 0 ? FieldView<T>() : view(field); };
        std::vector<LevelView<T>> views;
        int cells = 0;
        for (const Level& level : levels) {
            views.push_back({level.grid, cells, view(level.box), optional(level.objectness), view(level.classes),
                             optional(level.extra), origins.empty() ? nullptr : origins_in_memory + cells});
            cells += level.grid.width * level.grid.height;
        }
        return views;
    }

    template <typename T, typename View>
    PrototypeView<T> prototype_view(View view) const {
        if (prototypes < 0) return {};
        return {grid_of(graph.shape(prototypes)), view(Field{prototypes})};
    }
};

/// Which model to load. Everything but `file` is an override.
struct ModelSource {
    std::filesystem::path file;  ///< `.onnx`, or a Darknet `.cfg` or `.weights`.
    std::filesystem::path weights;
    std::filesystem::path names;
    int size = 0;  ///< The input's side, for a Darknet cfg or a dynamic ONNX input.
    std::optional<Resize> resize;
    std::optional<bool> bgr;
    std::optional<float> scale;
    bool seeded_weights = false;  ///< A cfg with no weights gets random ones, for benchmarks.
};

/// The one that `built_in_name` stands for.
Model built_in_model();

/// Throws one line that names the file and the cause.
Model load_model(const ModelSource& source);

/// The last step of every importer: checks the head's limits, simplifies the graph, and numbers unnamed classes.
void finish_import(Model& model);

}  // namespace followspot
