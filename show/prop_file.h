#pragma once

// A prop's file is TOML, a zero byte, and then a JPEG picture for each view: one file, so that it is replaced in one
// step and can be handed on whole. docs/props.md describes it.

#include <filesystem>

#include "world/prop.h"

namespace followspot {

inline constexpr int prop_format = 1;
inline constexpr int largest_prop_file_mib = 64;
inline constexpr double smallest_prop_m = 0.001, largest_prop_m = 100;

/// The name is the file's, and not in it.
std::string prop_bytes(const Prop& prop);

/// Throws with the line and the key.
Prop parse_prop(std::string_view bytes);

/// The prop has no name yet. Throws, naming the file.
Prop read_prop_file(const std::filesystem::path& file);

/// Saves as `save_file` does, and makes the folder. Throws rather than replace a file of another kind or of a newer
/// format.
void save_prop_file(const std::filesystem::path& file, std::string_view bytes);

}  // namespace followspot
