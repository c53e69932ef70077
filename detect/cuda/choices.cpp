#include "detect/cuda/choices.h"

#include <algorithm>
#include <utility>

#include "core/error.h"

namespace followspot {

bool has_tensor_cores(std::string_view name, int capability) {
    constexpr int turing = 75;
    if (capability != turing) return capability > turing;
    const auto has = [&](std::string_view word) { return name.find(word) != std::string_view::npos; };
    return has("RTX") || name.ends_with(" T4") || name.ends_with(" T4G") || name.ends_with(" T10");
}

std::vector<TimedVariant> ranked_variants(TimedVariant first, std::span<const std::size_t> others,
                                          const std::function<Duration(std::size_t)>& measure) {
    std::vector ranked{first};
    for (const std::size_t index : others) {
        try {
            ranked.push_back({index, measure(index)});
        } catch (const Error&) {
            // If it is the GPU that has failed, or the load was cancelled, the variant that worked says so.
            measure(first.index);
        }
    }
    std::ranges::sort(ranked, {}, [](const TimedVariant& variant) { return std::pair(variant.time, variant.index); });
    return ranked;
}

}  // namespace followspot
