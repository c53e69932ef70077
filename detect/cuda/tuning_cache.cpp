#include "detect/cuda/tuning_cache.h"

#include <fstream>
#include <random>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace followspot {

TuningCache::TuningCache(const std::filesystem::path& folder, const std::string& owner) {
    constexpr std::uintmax_t limit_mib = 8;
    if (folder.empty()) return;
    file_ = folder / text("kernels-", std::hex, std::hash<std::string>()(owner), ".txt");
    try {
        const std::string content = read_file(file_, limit_mib);
        for (const Line& line : lines_of(content)) {
            if (const auto fields = split(line.text, '='); fields.size() == 2) choices_.emplace(fields[0], fields[1]);
        }
    } catch (const Error&) {
        choices_.clear();
    }
}

std::optional<std::string> TuningCache::find(const std::string& layer) const {
    const auto found = choices_.find(layer);
    return found == choices_.end() ? std::nullopt : std::optional(found->second);
}

void TuningCache::put(const std::string& layer, const std::string& choice) {
    if (std::exchange(choices_[layer], choice) != choice) changed_ = true;
}

void TuningCache::save() const {
    if (!changed_ || file_.empty()) return;
    std::error_code ignored;
    std::filesystem::create_directories(file_.parent_path(), ignored);
    const std::filesystem::path draft = text(file_.string(), ".", std::random_device()());
    std::ofstream out(draft);
    for (const auto& [layer, choice] : choices_) out << layer << " = " << choice << '\n';
    out.close();
    if (out) std::filesystem::rename(draft, file_, ignored);
    std::filesystem::remove(draft, ignored);
}

}  // namespace followspot
