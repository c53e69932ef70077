#pragma once

// TOML as our files use it. Keys are found whatever their letter case.

#include <filesystem>

#include "core/parameter.h"

namespace followspot {

/// An array of texts is read as one text with commas, and an array of arrays as one with semicolons.
struct TomlEntry {
    std::string key;
    Value value;
    int line = 0;
};

struct TomlTable {
    std::string name;
    bool listed = false;  ///< One of an array of tables, whose members all have its name.
    std::vector<TomlEntry> entries;
    std::vector<TomlTable> tables;
    int line = 0;

    /// Null if there is none.
    const TomlEntry* find(std::string_view key) const;
    const TomlTable* table(std::string_view wanted) const;

    /// Throws for any other key or table, with its line and the nearest known one.
    void allow_only(std::span<const std::string> keys) const;

    /// The checked value of a key that must be there. Throws with the line and the key.
    Value require(const Parameter& parameter) const;
};

/// Entries and tables are in the order of the text. Throws with the line.
TomlTable parse_toml(std::string_view content);

/// Throws, naming the file, unless it is TOML whose `format` is from 1 to `newest_format`. `what` is "show" or the
/// like.
TomlTable read_toml(const std::filesystem::path& file, std::string_view what, int newest_format);

/// Text that parses to `wanted`, made from `old_text` with the fewest changes: its comments and order stay.
std::string write_toml(const TomlTable& wanted, std::string_view old_text = {});

/// Replaces a file so that a crash or a full disk leaves the old one or the new one, and keeps the old one as
/// FILE.bak. Throws, naming the file and the cause.
void save_file(const std::filesystem::path& file, std::string_view content);

}  // namespace followspot
