#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "detect/model/array.h"

namespace followspot {

/// A constant as the file stores it. Weights stay this small until they are used.
struct StoredArray {
    Dims dims;
    std::vector<float> floats;
    std::optional<Dims> integers;

    Array array() const;
};

struct OnnxNode {
    std::string type;
    std::string name;
    std::vector<std::string> inputs;  ///< An optional input that is left out has an empty name.
    std::vector<std::string> outputs;
    std::map<std::string, StoredArray, std::less<>> numbers;  ///< Attributes.
    std::map<std::string, std::string, std::less<>> words;

    bool has_input(std::size_t index) const { return index < inputs.size() && !inputs[index].empty(); }
    Dims integers(std::string_view attribute, const Dims& fallback = {}) const;
    std::int64_t integer(std::string_view attribute, std::int64_t fallback) const;
    double number(std::string_view attribute, double fallback) const;
    std::string word(std::string_view attribute, std::string_view fallback) const;

    /// For messages.
    std::string description() const;
};

/// The parts of an ONNX file that the importer uses, free of protobuf's types.
struct OnnxFile {
    std::int64_t opset = 0;
    std::string input;
    Dims input_dims;  ///< A dynamic side is zero.
    std::vector<std::string> outputs;
    std::vector<OnnxNode> nodes;  ///< In the order of execution, without Constant nodes.
    std::map<std::string, StoredArray, std::less<>> constants;
    std::map<std::string, std::string, std::less<>> metadata;

    bool has_operator(std::string_view type) const;

    /// A metadata entry such as `[17, 3]`; empty if it is missing or something else.
    Dims metadata_list(std::string_view key) const;

    /// The class names in the metadata, which may have holes.
    std::vector<std::string> class_names() const;
};

/// Weights that lie beside the file are read from `folder`.
OnnxFile parse_onnx(std::string_view bytes, const std::filesystem::path& folder);

}  // namespace followspot
