#pragma once

#include <filesystem>

#include "show/parameter.h"

namespace followspot {

/// Prints a show's DMX channels as CSV.
void run_channels(const std::filesystem::path& file);

/// A `ShaderInputs` for a show that is not running. None if the file cannot be read.
std::vector<Parameter> inputs_in_file(const std::string& shader);

}  // namespace followspot
