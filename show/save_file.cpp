#include <glib.h>
#include <unistd.h>

#include "core/error.h"
#include "core/text.h"
#include "show/toml.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

/// GLib writes a neighbour, syncs it, renames it, and syncs the folder.
void replace(const fs::path& file, std::string_view content, fs::perms permissions) {
    GError* error = nullptr;
    const auto flags = static_cast<GFileSetContentsFlags>(G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE);
    if (g_file_set_contents_full(file.c_str(), content.data(), content.size(), flags, static_cast<int>(permissions),
                                 &error) != FALSE)
        return;
    const std::string cause = error->message;
    g_error_free(error);
    fail("cannot be saved: ", cause.substr(cause.rfind(": ") + 2));
}

}  // namespace

void save_file(const fs::path& file, std::string_view content) {
    constexpr int largest_backup_mib = 64;
    constexpr auto anyone = static_cast<fs::perms>(0666);
    std::error_code missing;
    const fs::path target = canonical(file, missing);  // A link stays a link.
    about(file.string(), [&] {
        if (missing) return replace(file, content, anyone);
        if (!is_regular_file(target)) fail("cannot be saved: it is not an ordinary file");
        if (access(target.c_str(), W_OK) != 0) fail("cannot be saved: ", std::generic_category().message(errno));
        const fs::perms permissions = status(target).permissions();
        if (const std::string old = read_file(target, largest_backup_mib); old != content)
            replace(target.string() + ".bak", old, permissions);
        replace(target, content, permissions);
    });
}

}  // namespace followspot
