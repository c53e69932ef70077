#include "show/props.h"

#include <glib.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "show/prop_file.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

/// With every byte escaped, its file and that file's backup still have names that a disk takes.
constexpr std::size_t longest_name = 64;

auto is_named(std::string_view name) {
    return [wanted = lower_case(name)](const std::string& other) { return lower_case(other) == wanted; };
}

std::string list_of(std::span<const std::string> names) {
    std::string list;
    for (const std::string& name : names) list += (list.empty() ? "" : ", ") + name;
    return list;
}

}  // namespace

void check_prop_names(std::span<const std::string> names) {
    if (names.size() > max_props) fail("the limit is ", max_props, " props");
    for (const std::string& name : names) {
        if (name.empty() || name.size() > longest_name) fail("a prop's name has 1 to ", longest_name, " bytes");
        // A layer lists classes with commas between them.
        if (std::ranges::any_of(name, [](unsigned char byte) { return byte < ' ' || byte == ',' || byte == '"'; }))
            fail("a prop's name cannot have a comma, a double quote, a tab or a line break");
        if (g_utf8_validate(name.c_str(), -1, nullptr) == FALSE) fail("a prop's name must be UTF-8 text");
        if (lower_case(name) == tag_class) fail("the name '", tag_class, "' is kept for tags that are on no prop");
        if (std::ranges::count_if(names, is_named(name)) > 1) fail("another prop is named ", excerpt(name));
    }
}

std::string add_prop_name(Settings& settings, std::string_view typed) {
    std::vector<std::string> names = items_of(settings.props);
    names.emplace_back(trimmed(typed));
    check_prop_names(names);
    settings.props = list_of(names);
    return names.back();
}

void remove_prop_name(Settings& settings, std::string_view name) {
    std::vector<std::string> names = items_of(settings.props);
    std::erase_if(names, is_named(name));
    settings.props = list_of(names);
}

bool has_prop(const Settings& settings, std::string_view name) {
    return std::ranges::any_of(items_of(settings.props), is_named(name));
}

fs::path prop_path(const fs::path& folder, std::string_view name) {
    // Also what a memory stick's file system refuses, and a dot that would hide the file.
    const std::unique_ptr<char, decltype(&g_free)> escaped(
        g_uri_escape_string(lower_case(name).c_str(), " !&'()+=@", TRUE), g_free);
    const std::string stem = escaped.get();
    return folder / ((stem.starts_with('.') ? "%2E" + stem.substr(1) : stem) + ".prop");
}

Prop read_prop(const Settings& settings, const std::string& name) {
    if (settings.props_folder.empty()) fail(prop_path({}, name).string(), ": props.folder does not say where it is");
    Prop prop = read_prop_file(prop_path(settings.props_folder, name));
    prop.name = name;
    return prop;
}

void save_prop(const fs::path& folder, const Prop& prop) {
    const std::string bytes = prop_bytes(prop);
    about(excerpt(prop.name) + " was not saved", [&] { parse_prop(bytes); });
    save_prop_file(prop_path(folder, prop.name), bytes);
}

void copy_props_to(const fs::path& folder, Settings& settings) {
    for (const std::string& name : items_of(settings.props_folder.empty() ? "" : settings.props)) {
        std::string bytes;
        try {
            bytes = read_file(prop_path(settings.props_folder, name), largest_prop_file_mib);
        } catch (const Error&) {
            continue;
        }
        save_prop_file(prop_path(folder, name), bytes);
    }
    settings.props_folder = folder;
}

}  // namespace followspot
