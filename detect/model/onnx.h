#pragma once

#include <string_view>

#include "detect/model/model.h"

namespace followspot {

/// Reads the bytes of an ONNX file. `size` sets the sides of a dynamic input, unless it is zero.
/// `folder` is the one that it was in. Throws one line with the cause and the way out.
Model import_onnx(std::string_view bytes, int size, const std::filesystem::path& folder = {});

}  // namespace followspot
