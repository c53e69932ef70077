#include <unistd.h>

#include <iomanip>
#include <iostream>

#include "app/cli/commands.h"
#include "detect/store/model_store.h"
#include "show/user_folders.h"

namespace followspot {

void run_models_list() {
    for (const KnownModel& model : known_models()) {
        const bool here = exists(model_folder() / text(model.name, ".onnx"));
        std::cout << std::left << std::setw(14) << model.name << std::setw(12) << model.licence << model.finds
                  << (here ? " (downloaded)" : "") << '\n';
    }
}

void run_models_get(const std::string& name_or_url, const std::string& sha256) {
    const KnownModel* known = find_known_model(name_or_url);
    std::cerr << "licence: " << (known != nullptr ? known->licence : "not known; ask the model's makers") << '\n';
    if (known == nullptr && sha256.empty())
        std::cerr
            << "warning: no checksum is known for this address, so the download cannot be checked; see --sha256\n";
    // A terminal gets one line that counts up, and a log gets a line for every quarter.
    const bool terminal = isatty(STDERR_FILENO) != 0;
    std::int64_t shown = -1;
    const Progress progress = [&](std::int64_t bytes, std::int64_t total) {
        const std::int64_t amount = total > 0 ? 100 * bytes / total : bytes >> 20,
                           mark = terminal ? amount : amount / 25;
        if (bytes == 0 || mark == shown) return;
        shown = mark;
        std::cerr << "downloaded " << amount << (total > 0 ? "%" : " MiB")
                  << (terminal && bytes != total ? '\r' : '\n');
    };
    std::cout << fetch_model(name_or_url, model_folder(), progress, sha256).string() << '\n';
}

}  // namespace followspot
