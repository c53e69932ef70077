// Writes TOML by patching the old text, since the parser's own writer loses comments and order.

#include <algorithm>
#include <map>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "show/toml.h"

namespace followspot {
namespace {

using Tables = std::vector<const TomlTable*>;

std::string in_quotes(std::string_view words) {
    constexpr std::string_view hex = "0123456789ABCDEF";
    std::string result = "\"";
    for (const unsigned char letter : words) {
        if (letter == '"' || letter == '\\') result += '\\';
        if (letter < ' ' || letter == 0x7F) {
            result += text("\\u00", hex[letter >> 4], hex[letter & 15]);
        } else {
            result += static_cast<char>(letter);
        }
    }
    return result + '"';
}

std::string key_text(const std::string& key) {
    const auto is_bare = [](unsigned char letter) {
        return letter < 0x80 && (std::isalnum(letter) != 0 || letter == '_' || letter == '-');
    };
    return !key.empty() && std::ranges::all_of(key, is_bare) ? key : in_quotes(key);
}

std::string spelled(const Value& value) {
    if (const auto* on = std::get_if<bool>(&value)) return *on ? "true" : "false";
    if (const auto* words = std::get_if<std::string>(&value)) return in_quotes(*words);
    if (std::holds_alternative<double>(value)) return value_text(value);
    std::string list;
    for (const double number : std::get<std::vector<double>>(value))
        list += (list.empty() ? "" : ", ") + value_text(number);
    return "[" + list + "]";
}

std::string line_for(const TomlEntry& entry) {
    return key_text(entry.key) + " = " + spelled(entry.value) + "\n";
}

bool means(const TomlEntry& old, const TomlEntry& wanted) {
    try {
        return wanted.is_meant_by ? wanted.is_meant_by(old.value) : old.value == wanted.value;
    } catch (const Error&) {
        return false;
    }
}

Tables named(const TomlTable& parent, const std::string& name) {
    Tables tables;
    for (const TomlTable& table : parent.tables) {
        if (lower_case(table.name) == lower_case(name)) tables.push_back(&table);
    }
    return tables;
}

bool says_anything(const TomlTable& table) {
    return table.listed || !std::ranges::all_of(table.entries, &TomlEntry::is_default) ||
           std::ranges::any_of(table.tables, says_anything);
}

/// Whether `old` has just the keys and tables that `wanted` needs; with `values`, also whether it says the same.
bool agrees(const TomlTable& old, const TomlTable& wanted, bool values) {
    const auto is_there = [&](const TomlEntry& entry) {
        const TomlEntry* found = old.find(entry.key);
        return found == nullptr ? entry.is_default : !values || means(*found, entry);
    };
    std::set<std::string> compared;
    const auto members_agree = [&](const TomlTable& member) {
        if (!compared.insert(member.name).second) return true;
        const Tables olds = named(old, member.name), news = named(wanted, member.name);
        if (olds.empty()) return !says_anything(member);
        return std::ranges::equal(olds, news, [&](auto* a, auto* b) { return agrees(*a, *b, values); });
    };
    return std::ranges::all_of(wanted.entries, is_there) &&
           std::ranges::all_of(old.entries,
                               [&](const TomlEntry& entry) { return wanted.find(entry.key) != nullptr; }) &&
           std::ranges::all_of(old.tables, [&](const TomlTable& one) { return wanted.table(one.name) != nullptr; }) &&
           std::ranges::all_of(wanted.tables, members_agree);
}

int likeness(const TomlTable& old, const TomlTable& wanted) {
    int score = 0;
    for (const TomlEntry& entry : wanted.entries) {
        const TomlEntry* found = old.find(entry.key);
        if (found == nullptr ? entry.is_default : means(*found, entry)) ++score;
    }
    for (const TomlTable& member : wanted.tables) {
        if (const TomlTable* found = old.table(member.name)) score += likeness(*found, member);
    }
    return score;
}

/// For each wanted member of a list, the old one whose comments it keeps, or null.
Tables partners(Tables olds, const Tables& news) {
    constexpr long reach = 64;
    Tables result(news.size());
    // Most keep their names. Weighing every pair would take minutes for a long cue list.
    std::map<Value, std::size_t> by_name;
    for (std::size_t j = 0; j < olds.size(); ++j) {
        if (const TomlEntry* name = olds[j]->find("name")) by_name.emplace(name->value, j);
    }
    for (std::size_t i = 0; i < news.size(); ++i) {
        const TomlEntry* name = news[i]->find("name");
        const auto found = name != nullptr ? by_name.find(name->value) : by_name.end();
        if (found != by_name.end()) std::swap(result[i], olds[found->second]);
    }
    std::vector<std::tuple<int, long, long, long>> pairs;
    for (long i = 0; i < std::ssize(news); ++i) {
        for (long j = std::max(i - reach, 0L); result[i] == nullptr && j < std::min(i + reach, std::ssize(olds)); ++j) {
            if (olds[j] != nullptr) pairs.emplace_back(-likeness(*olds[j], *news[i]), std::abs(i - j), i, j);
        }
    }
    std::ranges::sort(pairs);
    for (const auto& [dissimilarity, distance, i, j] : pairs) {
        if (result[i] == nullptr) std::swap(result[i], olds[j]);
    }
    return result;
}

std::string path_to(const std::string& parent, const TomlTable& table) {
    return (parent.empty() ? "" : parent + ".") + key_text(table.name);
}

std::string fresh(const TomlTable& table, const std::string& path) {
    if (!says_anything(table)) return "";
    std::string result = path.empty() ? "" : table.listed ? "\n[[" + path + "]]\n" : "\n[" + path + "]\n";
    for (const TomlEntry& entry : table.entries) result += entry.is_default ? "" : line_for(entry);
    for (const TomlTable& member : table.tables) result += fresh(member, path_to(path, member));
    return result;
}

/// The old text is a row of blocks: a header with the comments above it, and the lines up to the next block.
class Patcher {
public:
    Patcher(std::string_view plain, const TomlTable& root) : text_(plain) { find_blocks(root); }

    std::string patched(const TomlTable& old, const TomlTable& wanted, const std::string& path) const {
        Edits edits;
        patch_values(old, wanted, edits);
        const std::string members = patched_members(old, wanted, path, edits);
        std::size_t last = path.empty() ? 0 : line_end(old.place.end);
        for (const TomlEntry& entry : old.entries) {
            last = line_end(entry.place.end);
            if (wanted.find(entry.key) == nullptr) remove(entry.place, edits);
        }
        std::string added;
        for (const TomlEntry& entry : wanted.entries)
            added += entry.is_default || old.find(entry.key) != nullptr ? "" : line_for(entry);
        edits.emplace(last, last, added);

        std::size_t done = path.empty() ? 0 : block_start(old.place.begin);
        const std::size_t end = *(path.empty() ? starts_.begin() : starts_.upper_bound(old.place.begin));
        std::string result;
        for (const auto& [from, to, replacement] : edits) {
            if (from >= done) result += text(text_.substr(done, from - done), replacement);
            done = std::max(done, to);
        }
        return text(result, text_.substr(done, std::max(end, done) - done), members);
    }

private:
    using Edits = std::set<std::tuple<std::size_t, std::size_t, std::string>>;

    bool has_header(const TomlTable& table) const { return text_[table.place.begin] == '['; }
    std::size_t line_start(std::size_t at) const { return at == 0 ? 0 : text_.rfind('\n', at - 1) + 1; }
    std::size_t line_end(std::size_t at) const { return text_.find('\n', at) + 1; }

    /// Back over the comments directly above a header, and the blank lines above those.
    std::size_t block_start(std::size_t header) const {
        std::size_t start = line_start(header);
        const auto above = [&] { return trimmed(text_.substr(line_start(start - 1), start - line_start(start - 1))); };
        while (start > 0 && above().starts_with('#')) start = line_start(start - 1);
        while (start > 0 && above().empty()) start = line_start(start - 1);
        return start;
    }

    void find_blocks(const TomlTable& table) {
        for (const TomlTable& member : table.tables) {
            if (has_header(member)) starts_.insert(block_start(member.place.begin));
            find_blocks(member);
        }
    }

    void remove(const TomlPlace& place, Edits& edits) const {
        edits.emplace(line_start(place.begin), line_end(place.end), "");
    }

    static void patch_values(const TomlTable& old, const TomlTable& wanted, Edits& edits) {
        for (const TomlEntry& entry : wanted.entries) {
            if (const TomlEntry* found = old.find(entry.key); found != nullptr && !means(*found, entry))
                edits.emplace(found->place.begin, found->place.end, spelled(entry.value));
        }
    }

    /// Inline tables and dotted keys lie in their parent's block. They stay there if only values change.
    /// Otherwise they are taken out, and the result is false.
    bool patch_in_place(const Tables& olds, const Tables& news, Edits& edits) const {
        const bool stay = std::ranges::equal(olds, news, [](auto* a, auto* b) { return agrees(*a, *b, false); });
        for (std::size_t i = 0; i < olds.size(); ++i) {
            for (const TomlTable& member : olds[i]->tables)
                patch_in_place(named(*olds[i], member.name), stay ? named(*news[i], member.name) : Tables(), edits);
            if (stay) {
                patch_values(*olds[i], *news[i], edits);
                continue;
            }
            remove(olds[i]->place, edits);
            for (const TomlEntry& entry : olds[i]->entries) remove(entry.place, edits);
        }
        if (!stay && olds.front()->listed) {
            const std::size_t open = text_.rfind('[', olds.front()->place.begin);
            remove({0, open, text_.find(']', olds.back()->place.end)}, edits);
        }
        return stay;
    }

    /// The members of a list fill the places that its old members had, in their new order.
    std::string patched_members(const TomlTable& old, const TomlTable& wanted, const std::string& path,
                                Edits& edits) const {
        std::string result;
        std::set<std::string> seen, placed;
        std::vector<std::string> pieces(old.tables.size());
        for (const TomlTable& first : old.tables) {
            if (!seen.insert(lower_case(first.name)).second) continue;
            const Tables olds = named(old, first.name), news = named(wanted, first.name);
            if (!has_header(first) && !patch_in_place(olds, news, edits)) continue;
            placed.insert(lower_case(first.name));
            const Tables matched = partners(olds, news);
            const std::string inner = path_to(path, first);
            for (std::size_t i = 0; i < news.size() && has_header(first); ++i)
                pieces[olds[std::min(i, olds.size() - 1)] - old.tables.data()] +=
                    matched[i] != nullptr ? patched(*matched[i], *news[i], inner) : fresh(*news[i], inner);
        }
        for (const std::string& piece : pieces) result += piece;
        for (const TomlTable& member : wanted.tables)
            result += placed.contains(lower_case(member.name)) ? "" : fresh(member, path_to(path, member));
        return result;
    }

    std::string_view text_;
    std::set<std::size_t> starts_{text_.size()};
};

/// With the line ends and the BOM of the old text.
std::string in_style_of(std::string_view old_text, std::string_view plain) {
    std::string result(old_text.starts_with(utf8_bom) ? utf8_bom : "");
    const bool windows = old_text.find("\r\n") != std::string_view::npos;
    for (const char letter : plain) {
        if (letter == '\n' && windows) result += '\r';
        result += letter;
    }
    return result;
}

/// Nothing for a text so unusual that patching it would change what it says.
std::optional<std::string> try_patch(const TomlTable& wanted, std::string_view old_text, const TomlTable& old) {
    try {
        const std::string plain = plain_text(old_text);
        std::string result = in_style_of(old_text, Patcher(plain, old).patched(old, wanted, ""));
        return agrees(parse_toml(result), wanted, true) ? std::optional(result) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace

std::string write_toml(const TomlTable& wanted, std::string_view old_text, const TomlTable& old) {
    if (std::optional<std::string> patched = try_patch(wanted, old_text, old)) return std::move(*patched);
    std::string result = in_style_of(old_text, fresh(wanted, ""));
    about("it could not be read again", [&] { parse_toml(result); });
    return result;
}

std::string write_toml(const TomlTable& wanted, std::string_view old_text) {
    TomlTable old;
    try {
        old = parse_toml(old_text);
    } catch (const Error&) {
        // A broken text has nothing to keep.
        old_text = {};
    }
    return write_toml(wanted, old_text, old);
}

}  // namespace followspot
