#include "show/toml.h"

#include <glib.h>

#include <algorithm>
#include <sstream>
#include <toml.hpp>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

constexpr std::size_t largest_file_kib = 4096, longest_line = 20000;
constexpr int deepest = 32;

bool same_word(std::string_view a, std::string_view b) {
    return lower_case(a) == lower_case(b);
}

/// The parser recurses at each bracket and each dot of a key, and its time grows with the square of a line's length.
void check_limits(std::string_view content) {
    if (content.size() > largest_file_kib << 10) fail("larger than the limit of ", largest_file_kib, " KiB");
    if (!content.empty() && content.find_first_not_of('\0') == std::string_view::npos)
        fail("it holds nothing but zeros, as after a power cut during saving; use a backup, such as its .bak file");
    long depth = 0;
    for (const Line& line : lines_of(content)) {
        if (g_utf8_validate_len(line.text.data(), line.text.size(), nullptr) == FALSE)
            fail("line ", line.number, ": it is not UTF-8 text; save the file with the encoding UTF-8");
        if (line.text.starts_with('#')) continue;
        if (line.text.size() > longest_line) fail("line ", line.number, ": longer than ", longest_line, " bytes");
        for (const char letter : line.text) {
            if (letter == '[' || letter == '{') ++depth;
            if (letter == ']' || letter == '}') depth = std::max(depth - 1, 0L);
            if (depth > deepest) fail("line ", line.number, ": nested more than ", deepest, " deep");
        }
    }
}

/// The first line of the parser's message, without the name of its function.
std::string cause_of(const toml::exception& error) {
    std::string_view message = error.what();
    message = message.substr(0, message.find('\n'));
    for (const std::string_view prefix : {"[error]", "toml::"}) {
        if (message.starts_with(prefix)) message = trimmed(message.substr(std::min(message.find(' '), message.size())));
    }
    const std::string line = error.location().line_str();
    if (line.find('\\', line.find('"')) != std::string::npos)
        return "a backslash is special inside \"quotes\"; write a path with / between its folders";
    if (message.starts_with("bad format: unknown value")) return "this is not a value; text needs \"quotes\"";
    return std::string(message);
}

class Reader {
public:
    explicit Reader(std::string_view content) {
        for (std::size_t i = 0; i < content.size(); ++i) {
            if (content[i] == '\n') line_ends_.push_back(i);
        }
    }

    TomlTable table_of(const std::string& name, const toml::value& value, bool listed, int depth) const {
        TomlTable table{name, listed, {}, {}, place_of(value)};
        if (depth > deepest) fail("line ", table.place.line, ": nested more than ", deepest, " deep");
        for (const auto& [key, member] : value.as_table()) {
            if (member.is_table()) {
                table.tables.push_back(table_of(key, member, false, depth + 1));
            } else if (member.is_array() && !member.as_array().empty() &&
                       std::ranges::all_of(member.as_array(), &toml::value::is_table)) {
                for (const toml::value& item : member.as_array())
                    table.tables.push_back(table_of(key, item, true, depth + 1));
            } else {
                TomlEntry& entry = table.entries.emplace_back(TomlEntry{.key = key, .place = place_of(member)});
                const toml::value& written = member;
                entry.explain([&] { entry.value = value_of(written); });
            }
        }
        std::ranges::sort(table.entries, {}, [](const TomlEntry& entry) { return entry.place.begin; });
        std::ranges::sort(table.tables, {}, [](const TomlTable& member) { return member.place.begin; });
        return table;
    }

private:
    /// The library's public `location` has no offset, and counts lines from the start for every value.
    TomlPlace place_of(const toml::value& value) const {
        const auto* region = dynamic_cast<const toml::detail::region*>(toml::detail::get_region(value));
        if (region == nullptr) return {};
        const auto begin = static_cast<std::size_t>(region->first() - region->begin());
        return {1 + static_cast<int>(std::ranges::lower_bound(line_ends_, begin) - line_ends_.begin()), begin,
                begin + region->size()};
    }

    /// Enough for an area. Joined to the next by a comma, two such would make one zigzag.
    static bool is_row_of_numbers(const std::string& words) {
        return std::ranges::count(words, ',') >= 3 &&
               words.find_first_not_of("0123456789.,;+-eE \t\r\n", words.rfind(':') + 1) == std::string::npos;
    }

    static Value value_of(const toml::value& value) {
        if (value.is_boolean()) return value.as_boolean();
        if (value.is_string()) return value.as_string().str;
        if (value.is_integer()) return static_cast<double>(value.as_integer());
        if (value.is_floating() && std::isfinite(value.as_floating())) return value.as_floating();
        if (!value.is_array()) fail("expected a finite number, a text, true or false, or a list of these");
        std::vector<double> numbers;
        std::string list;
        bool after_area = false;
        for (const toml::value& item : value.as_array()) {
            const Value read = value_of(item);
            if (const auto* number = std::get_if<double>(&read)) numbers.push_back(*number);
            const bool is_area = item.is_array() || is_row_of_numbers(value_text(read));
            if (!list.empty()) list += is_area || after_area ? ";" : ",";
            after_area = is_area;
            list += value_text(read);
        }
        return numbers.size() == value.as_array().size() ? Value(numbers) : Value(list);
    }

    std::vector<std::size_t> line_ends_;
};

}  // namespace

void TomlEntry::explain(const std::function<void()>& use) const {
    about(text("line ", place.line, ": ", key), use);
}

const TomlEntry* TomlTable::find(std::string_view key) const {
    auto found = std::ranges::find(entries, key, &TomlEntry::key);
    if (found == entries.end())
        found = std::ranges::find_if(entries, [&](const TomlEntry& entry) { return same_word(entry.key, key); });
    return found == entries.end() ? nullptr : &*found;
}

const TomlTable* TomlTable::table(std::string_view wanted) const {
    const auto found = std::ranges::find_if(tables, [&](const TomlTable& one) { return same_word(one.name, wanted); });
    return found == tables.end() ? nullptr : &*found;
}

void TomlTable::allow_only(std::span<const std::string> keys) const {
    std::vector<std::string> spellings(keys.size());
    const auto check = [&](const std::string& key, int line) {
        const auto known = std::ranges::find_if(keys, [&](const std::string& one) { return same_word(one, key); });
        if (known == keys.end())
            fail("line ", line, ": unknown key ", excerpt(key), name.empty() ? "" : " in [" + name + "]",
                 suggestion(key, keys));
        std::string& spelling = spellings[known - keys.begin()];
        if (!spelling.empty() && spelling != key) fail("line ", line, ": ", key, " is also given as ", spelling);
        spelling = key;
    };
    for (const TomlEntry& entry : entries) check(entry.key, entry.place.line);
    for (const TomlTable& member : tables) check(member.name, member.place.line);
}

Value TomlTable::require(const Parameter& parameter) const {
    const TomlEntry* entry = find(parameter.name);
    if (entry == nullptr)
        fail(name.empty() ? "it" : text("line ", place.line, ": [", name, "]"), " has no key ", parameter.name);
    Value value;
    entry->explain([&] { value = parameter.checked(entry->value); });
    return value;
}

std::string plain_text(std::string_view content) {
    if (content.starts_with(utf8_bom)) content.remove_prefix(utf8_bom.size());
    std::string plain;
    for (std::size_t i = 0; i < content.size(); ++i) {
        if (!content.substr(i).starts_with("\r\n")) plain += content[i] == '\r' ? '\n' : content[i];
    }
    if (!plain.empty() && !plain.ends_with('\n')) plain += '\n';
    return plain;
}

TomlTable parse_toml(std::string_view content) {
    check_limits(content);
    const std::string plain = plain_text(content);
    std::istringstream stream(plain);
    try {
        TomlTable root = Reader(plain).table_of("", toml::parse(stream), false, 0);
        root.place = {1};
        return root;
    } catch (const toml::exception& error) {
        fail("line ", error.location().line(), ": ", excerpt(trimmed(error.location().line_str())), ": ",
             cause_of(error));
    }
}

std::string read_toml_text(const std::filesystem::path& file) {
    if (size_of_file(file) > largest_file_kib << 10)
        fail(file.string(), ": larger than the limit of ", largest_file_kib, " KiB");
    return read_file(file, 1);
}

void check_format(const TomlTable& root, std::string_view what, int newest) {
    if (root.find("format") == nullptr)
        fail("line 1: the key format is missing; a ", what, " file starts with format = ", newest);
    const double format = std::get<double>(root.require({"format", Parameter::Kind::whole, "", 1, 1e9}));
    if (format > newest)
        fail("line ", root.find("format")->place.line, ": format ", format,
             " is from a newer Followspot; this one reads ", what, " files up to format ", newest);
}

TomlTable read_toml(const std::filesystem::path& file, std::string_view what, int newest_format) {
    const std::string content = read_toml_text(file);
    return about(file.string(), [&] {
        TomlTable root = parse_toml(content);
        check_format(root, what, newest_format);
        return root;
    });
}

}  // namespace followspot
