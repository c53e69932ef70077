#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

namespace fs = std::filesystem;

/// The table of docs/architecture.md. A module may include only itself and the rows above its own.
const std::vector<std::set<std::string>> rows{
    {"core"},   {"world"}, {"gpu", "media"}, {"show"}, {"calibrate", "detect", "track", "render", "io"},
    {"engine"}, {"sim"},   {"app"}};

struct Include {
    fs::path file, included;  ///< From the root of the sources.
    bool is_ours = false;
};

std::vector<Include> includes_of(const std::string& module) {
    constexpr std::string_view directive = "#include ";
    std::vector<Include> found;
    for (const auto& entry : fs::recursive_directory_iterator(fs::path(FOLLOWSPOT_SOURCE) / module)) {
        const std::string source = entry.is_regular_file() ? contents(entry.path()) : "";
        for (const Line& line : lines_of(source)) {
            if (!line.text.starts_with(directive)) continue;
            const std::string_view name = line.text.substr(directive.size() + 1);
            const fs::path included = name.substr(0, name.find_first_of("\">"));
            const bool is_ours = line.text[directive.size()] == '"' && included.extension() != ".inc";
            found.push_back({entry.path().lexically_relative(FOLLOWSPOT_SOURCE), included, is_ours});
        }
    }
    return found;
}

using Folders = std::map<std::string, std::set<std::string>>;

/// Takes away, again and again, the folders that include none that is left. Those that remain lie on a cycle or
/// lead to one.
Folders with_cycles(Folders folders) {
    const auto is_leaf = [&](const auto& folder) {
        return std::ranges::none_of(folder.second, [&](const std::string& other) { return folders.contains(other); });
    };
    while (std::erase_if(folders, is_leaf) > 0) {
    }
    return folders;
}

TEST(Modules, EachIncludesOnlyItselfAndTheRowsAbove) {
    std::set<std::string> above;
    for (const std::set<std::string>& row : rows) {
        for (const std::string& module : row) {
            const std::vector<Include> includes = includes_of(module);
            EXPECT_FALSE(includes.empty()) << module;
            for (const auto& [file, included, is_ours] : includes) {
                const std::string other = *included.begin();
                EXPECT_TRUE(!is_ours || other == module || above.contains(other)) << file << " includes " << included;
                EXPECT_TRUE(is_ours || !other.starts_with('Q') || file.parent_path() == "app/console")
                    << file << " uses Qt";
                const bool is_standard = !included.has_parent_path() && !included.has_extension();
                const bool is_system = file.extension() == ".cpp" || included == "unistd.h";
                EXPECT_TRUE(is_ours || is_standard || module != "world") << file << " needs a library: " << included;
                EXPECT_TRUE(is_ours || is_standard || is_system || module != "core") << file << " needs " << included;
            }
        }
        above.insert(row.begin(), row.end());
    }
}

TEST(Modules, TheTableListsEveryFolderThatBuildsALibrary) {
    for (const auto& entry : fs::directory_iterator(FOLLOWSPOT_SOURCE)) {
        const fs::path lists = entry.path() / "CMakeLists.txt";
        if (!exists(lists) || contents(lists).find("followspot_module(") == std::string::npos) continue;
        EXPECT_TRUE(std::ranges::any_of(rows, [&](const auto& row) { return row.contains(entry.path().filename()); }))
            << entry.path();
    }
}

TEST(Modules, NoFoldersIncludeEachOther) {
    EXPECT_EQ(with_cycles({{"a", {"b"}}, {"b", {"c", "d"}}, {"c", {"a"}}, {"d", {"e"}}}).size(), 3);
    Folders folders;
    for (const std::set<std::string>& row : rows) {
        for (const std::string& module : row) {
            for (const auto& [file, included, is_ours] : includes_of(module)) {
                if (is_ours && file.parent_path() != included.parent_path())
                    folders[file.parent_path()].insert(included.parent_path());
            }
        }
    }
    EXPECT_EQ(with_cycles(folders), Folders());
}

}  // namespace
}  // namespace followspot::test
