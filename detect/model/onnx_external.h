#pragma once

#include <filesystem>

namespace onnx {
class GraphProto;
}

namespace followspot {

/// Puts into the graph the tensors that it keeps in other files. Those must lie in `folder` or below it, so that a
/// model from a stranger reads nothing else. Throws.
void read_external_tensors(onnx::GraphProto& graph, const std::filesystem::path& folder);

}  // namespace followspot
