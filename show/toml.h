#pragma once

// TOML as our files use it. Keys are found whatever their letter case.

#include <filesystem>

#include "show/parameter.h"

namespace followspot {

inline constexpr std::string_view utf8_bom = "\xEF\xBB\xBF";

/// Where something was read: its line, and its bytes once the text has plain line ends and no BOM.
struct TomlPlace {
    int line = 0;
    std::size_t begin = 0, end = 0;
};

/// An array of texts is read as one text with commas, and an array of arrays as one with semicolons.
struct TomlEntry {
    std::string key;
    Value value;
    bool is_default = false;  ///< It is written only where the old text has the key.
    /// Whether an old value means the same, and can keep its spelling. By default only an equal one does.
    std::function<bool(const Value& old)> is_meant_by;
    TomlPlace place;  ///< Of the value.

    /// Runs `use`, and puts the line and the key in front of any Error from it.
    void explain(const std::function<void()>& use) const;
};

struct TomlTable {
    std::string name;
    bool listed = false;  ///< One of an array of tables, whose members all have its name.
    std::vector<TomlEntry> entries;
    std::vector<TomlTable> tables;
    TomlPlace place;  ///< Of its header, if it has one.

    /// Null if there is none.
    const TomlEntry* find(std::string_view key) const;
    const TomlTable* table(std::string_view wanted) const;

    /// Throws for any other key or table, with its line and the nearest known one.
    void allow_only(std::span<const std::string> keys) const;

    /// The checked value of a key that must be there. Throws with the line and the key.
    Value require(const Parameter& parameter) const;
};

/// The text with plain line ends and no BOM.
std::string plain_text(std::string_view content);

/// A file's text. Throws, naming the file, if it cannot be read or is too large to be one of ours.
std::string read_toml_text(const std::filesystem::path& file);

/// Throws unless `format` is from 1 to `newest`. `what` is "show" or the like.
void check_format(const TomlTable& root, std::string_view what, int newest);

/// Entries and tables are in the order of the text. Throws with the line.
TomlTable parse_toml(std::string_view content);

/// Reads, parses and checks the format. Errors name the file.
TomlTable read_toml(const std::filesystem::path& file, std::string_view what, int newest_format);

/// Text that parses to `wanted`, made from `old_text` with the fewest changes: its comments and order stay.
std::string write_toml(const TomlTable& wanted, std::string_view old_text = {});

/// The same, for one who has parsed `old_text` already.
std::string write_toml(const TomlTable& wanted, std::string_view old_text, const TomlTable& old);

/// Replaces a file so that a crash or a full disk leaves the old one or the new one, and keeps the old one as
/// FILE.bak. Throws, naming the file and the cause.
void save_file(const std::filesystem::path& file, std::string_view content);

}  // namespace followspot
