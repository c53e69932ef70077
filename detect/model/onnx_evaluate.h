#pragma once

#include <span>

#include "detect/model/onnx_file.h"

namespace followspot {

/// Whether an operator only moves the elements of its first input about.
bool moves_elements(const OnnxNode& node);

/// Computes a node's outputs. An input that is left out is null. Throws for an operator that is not known here.
std::vector<Array> evaluate(const OnnxNode& node, std::span<const Array* const> inputs, std::int64_t opset);

/// What a Shape node gives for an input of these sides.
Array evaluate_shape(const OnnxNode& node, const Dims& dims);

/// The lengths into which a Split node cuts `length`. `listed` is its optional second input.
Dims split_lengths(const OnnxNode& node, const Array* listed, std::int64_t length);

[[noreturn]] void fail_unsupported();

}  // namespace followspot
