#include "app/console/relinking.h"

#include "app/console/widgets.h"
#include "engine/show_assets.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

QString missing_words(const std::vector<fs::path>& missing) {
    constexpr std::size_t most_named = 4;
    std::string names;
    for (std::size_t i = 0; i < std::min(missing.size(), most_named); ++i)
        names += (i > 0 ? ", " : "") + missing[i].filename().string();
    return qtext(missing.size(), missing.size() == 1 ? " file is missing: " : " files are missing: ", names,
                 missing.size() > most_named ? " and more." : ".");
}

void search(ConsoleModel& console, Banner& banner, const fs::path& folder) {
    in_background(&banner, [&console, &banner, folder, show = console.shared_show()]() -> std::function<void()> {
        std::vector<fs::path> missing;
        FoundFiles found;
        console.attempt([&] {
            missing = missing_files(*show);
            found = search_for(missing, folder);
        });
        return [&console, &banner, folder, found, sought = missing.size()] {
            console.edit("relinking", [&](Show& current) { relink(current, found); });
            console.tell(found.size() == sought ? Severity::info : Severity::warning,
                         text("found ", found.size(), " of ", sought, " missing files in ", folder.string()));
            check_for_missing_files(console, banner);
        };
    });
}

}  // namespace

void check_for_missing_files(ConsoleModel& console, Banner& banner) {
    banner.hide();
    in_background(&banner, [&console, &banner, show = console.shared_show()]() -> std::function<void()> {
        std::vector<fs::path> missing;
        console.attempt([&] { missing = missing_files(*show); });
        return [&console, &banner, missing] {
            if (missing.empty()) return;
            banner.offer(missing_words(missing),
                         {{"Find them...", [&] { find_missing_files(console, banner); }}, {"Not now", {}}});
        };
    });
}

void find_missing_files(ConsoleModel& console, Banner& banner) {
    ask_for_folder(banner.window(), "Choose a folder in which to look for the missing files",
                   console.document().file().parent_path(),
                   [&console, &banner](const std::string& folder) { search(console, banner, folder); });
}

}  // namespace followspot
