#pragma once

#include <filesystem>

#include "show/show.h"

namespace followspot {

inline constexpr int show_format = 1;

/// Whether a value is the path of a file, and not the name of something built in, a stream or a host.
bool names_file(const Parameter& parameter, const Value& value);

/// The heading under which a setting stands in the file, with its brackets.
std::string section_of(const SettingDeclaration& setting);

/// Throws one line with the file, the line and the key. Opens none of the files that the show names.
Show read_show(const std::filesystem::path& file);

/// The same for text. Files are named relative to `folder`.
Show parse_show(std::string_view content, const std::filesystem::path& folder);

/// The text of a show for a file in `folder`, with the comments and the order of `old_text`.
std::string show_text(const Show& show, const std::filesystem::path& folder, std::string_view old_text = {});

}  // namespace followspot
