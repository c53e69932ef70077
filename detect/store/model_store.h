#pragma once

#include <span>
#include <string_view>

#include "detect/store/download.h"

namespace followspot {

/// A model that its makers offer for download.
struct KnownModel {
    std::string_view name;
    std::string_view finds;
    std::string_view licence;
    std::string_view release;  ///< The address of the folder that holds NAME.onnx.
    int size_mb = 0;           ///< Roughly.
    std::string_view sha256;
};

std::span<const KnownModel> known_models();

/// Null if there is none of this name.
const KnownModel* find_known_model(std::string_view name);

/// Downloads a known model or an address into `folder`, and keeps the file only if it has its checksum, loads and
/// runs. An address has a checksum only if `sha256` gives one.
std::filesystem::path fetch_model(const std::string& name_or_url, const std::filesystem::path& folder,
                                  const Progress& progress, const std::string& sha256 = {});

}  // namespace followspot
