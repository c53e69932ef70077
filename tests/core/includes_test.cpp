#include <gtest/gtest.h>

#include <map>
#include <set>

#include "core/text.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

namespace fs = std::filesystem;

/// Calls `visit` with each `#include` line's argument, brackets and all, in a module's files.
void each_include(const std::string& module,
                  const std::function<void(const fs::path& file, const std::string& included)>& visit) {
    constexpr std::string_view directive = "#include ";
    for (const auto& entry : fs::recursive_directory_iterator(fs::path(FOLLOWSPOT_SOURCE) / module)) {
        const std::string source = entry.is_regular_file() ? contents(entry.path()) : "";
        for (const Line& line : lines_of(source)) {
            if (line.text.starts_with(directive)) visit(entry.path(), std::string(line.text.substr(directive.size())));
        }
    }
}

TEST(Layers, EachModuleIncludesOnlyWhatItMayUse) {
    const std::map<std::string, std::set<std::string>> allowed{
        {"core", {}},
        {"gpu", {"core"}},
        {"media", {"core"}},
        {"stage", {"core", "media"}},
        {"detect", {"core", "gpu"}},
        {"render", {"core", "gpu", "media"}},
        {"app", {"core", "gpu", "media", "stage", "detect", "render"}}};
    for (const auto& entry : allowed) {
        each_include(entry.first, [&](const fs::path& file, const std::string& included) {
            const std::string folder = included.substr(1, included.find('/') - 1);
            const bool is_our_code = included[0] == '"' && !included.ends_with(".inc\"");
            EXPECT_TRUE(!is_our_code || folder == entry.first || entry.second.contains(folder))
                << file << " includes " << included;
            EXPECT_TRUE(!included.starts_with("<Q") || file.parent_path().filename() == "ui") << file << " uses Qt";
            EXPECT_TRUE(entry.first != "core" || included[0] != '<' ||
                        included.find_first_of("./") == std::string::npos)
                << file << " needs more than the standard library";
        });
    }
}

}  // namespace
}  // namespace followspot::test
