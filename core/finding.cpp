#include "core/finding.h"

#include <iomanip>
#include <sstream>

namespace followspot {

std::string findings_text(std::span<const Finding> findings) {
    std::ostringstream lines;
    for (const auto& [topic, found, remedy] : findings) {
        lines << (remedy.empty() ? "ok  " : "!   ") << std::left << std::setw(12) << topic << found << '\n';
        if (!remedy.empty()) lines << std::setw(16) << "" << "remedy: " << remedy << '\n';
    }
    return lines.str();
}

}  // namespace followspot
