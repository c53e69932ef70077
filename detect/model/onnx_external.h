#pragma once

#include <filesystem>
#include <set>

namespace onnx {
class GraphProto;
}

namespace followspot {

/// Puts into the graph the tensors that it keeps in other files. Those must lie in `folder` or below it, so that a
/// model from a stranger reads nothing else. Throws.
void read_external_tensors(onnx::GraphProto& graph, const std::filesystem::path& folder);

/// Those files, by their names from the model's folder. Throws as above.
std::set<std::filesystem::path> external_files_of(const std::filesystem::path& model);

}  // namespace followspot
