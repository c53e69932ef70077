#include "detect/model/onnx_external.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t limit_mib = 1100;

fs::path file_within(const fs::path& folder, const std::string& location) {
    if (folder.empty()) fail("its weights are in another file, which a model with no folder cannot have");
    std::error_code missing;
    const fs::path home = canonical(folder, missing), named = (home / location).lexically_normal();
    const auto check_place = [&](const fs::path& file) {
        if (std::ranges::mismatch(home, file).in1 != home.end())
            fail("it asks for weights from ", excerpt(location), ", which is outside the model's own folder");
    };
    check_place(named);
    const fs::path file = canonical(named, missing);
    if (missing || !is_regular_file(file))
        fail("its weights are in ", excerpt(location), ", which is missing; put that file beside the model");
    check_place(file);
    return file;
}

void read_tensor(onnx::TensorProto& tensor, const fs::path& folder, std::uintmax_t& total_bytes) {
    if (tensor.data_location() != onnx::TensorProto::EXTERNAL) return;
    std::map<std::string, std::string> place;
    for (const auto& entry : tensor.external_data()) place[entry.key()] = entry.value();
    const fs::path file = file_within(folder, place["location"]);
    const auto size = static_cast<double>(file_size(file));
    const auto number = [&](const char* key, double fallback) {
        return place.contains(key) ? parse_number(place[key]).value_or(-1) : fallback;
    };
    const double offset = number("offset", 0), length = number("length", size - offset);
    if (offset < 0 || length < 0 || offset + length > size)
        fail(excerpt(place["location"]), " is cut short, or belongs to another export of the model");
    total_bytes += static_cast<std::uintmax_t>(length);
    if (total_bytes > limit_mib << 20) fail("its weights are larger than the limit of ", limit_mib, " MiB");
    std::string& bytes = *tensor.mutable_raw_data();
    bytes.resize(static_cast<std::size_t>(length));
    std::ifstream in(file, std::ios::binary);
    if (!in.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)))
        fail(excerpt(place["location"]), " cannot be read");
}

std::vector<onnx::TensorProto*> tensors_of(onnx::GraphProto& graph) {
    std::vector<onnx::TensorProto*> tensors;
    for (onnx::TensorProto& tensor : *graph.mutable_initializer()) tensors.push_back(&tensor);
    for (onnx::NodeProto& node : *graph.mutable_node()) {
        for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
            if (attribute.has_t()) tensors.push_back(attribute.mutable_t());
        }
    }
    return tensors;
}

}  // namespace

void read_external_tensors(onnx::GraphProto& graph, const fs::path& folder) {
    std::uintmax_t total_bytes = 0;
    for (onnx::TensorProto* tensor : tensors_of(graph)) read_tensor(*tensor, folder, total_bytes);
}

std::set<fs::path> external_files_of(const fs::path& model) {
    std::set<fs::path> files;
    onnx::ModelProto proto;
    if (!proto.ParseFromString(read_file(model, limit_mib))) return files;
    const fs::path folder = canonical(model).parent_path();
    for (const onnx::TensorProto* tensor : tensors_of(*proto.mutable_graph())) {
        for (const auto& entry : tensor->external_data()) {
            if (entry.key() != "location") continue;
            file_within(folder, entry.value());
            files.insert((folder / entry.value()).lexically_normal().lexically_relative(folder));
        }
    }
    return files;
}

}  // namespace followspot
