#pragma once

// A show's props: `props.names` lists them, and each has a file in `props.folder`.

#include <filesystem>

#include "show/settings.h"
#include "world/prop.h"

namespace followspot {

/// The class of a tag that is on no prop.
inline constexpr const char* tag_class = "tag";

/// Throws for a name that a prop cannot have, for one that is there twice in any letter case, and for too many.
void check_prop_names(std::span<const std::string> names);

/// Adds it to `props.names`, and returns it trimmed. Throws as `check_prop_names` does.
std::string add_prop_name(Settings& settings, std::string_view typed);
void remove_prop_name(Settings& settings, std::string_view name);
bool has_prop(const Settings& settings, std::string_view name);

/// Directly in the folder, whatever the name.
std::filesystem::path prop_path(const std::filesystem::path& folder, std::string_view name);

/// Throws, naming the file.
Prop read_prop(const Settings& settings, const std::string& name);

/// Throws as `save_prop_file` does, or if the prop could not be read back.
void save_prop(const std::filesystem::path& folder, const Prop& prop);

/// Copies the props' files to another folder, which becomes `props.folder`. One that cannot be read is left out: it
/// has been reported, and must not keep the show from being saved. Throws as `save_prop_file` does.
void copy_props_to(const std::filesystem::path& folder, Settings& settings);

}  // namespace followspot
