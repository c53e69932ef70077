#pragma once

#include <filesystem>
#include <vector>

namespace followspot {

/// The files near a model's that loading it may find by itself: a Darknet cfg or weights, and class names. The model
/// loads the same with all of them beside it.
std::vector<std::filesystem::path> partners_of_model(const std::filesystem::path& file, bool has_weights,
                                                     bool has_names);

}  // namespace followspot
