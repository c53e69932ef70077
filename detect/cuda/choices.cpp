#include "detect/cuda/choices.h"

#include "core/error.h"

namespace followspot {

bool has_tensor_cores(std::string_view name, int capability) {
    constexpr int turing = 75;
    if (capability != turing) return capability > turing;
    const auto has = [&](std::string_view word) { return name.find(word) != std::string_view::npos; };
    return has("RTX") || name.ends_with(" T4") || name.ends_with(" T4G") || name.ends_with(" T10");
}

TimedVariant fastest_variant(TimedVariant best, std::span<const std::size_t> others,
                             const std::function<Duration(std::size_t)>& measure) {
    for (const std::size_t index : others) {
        try {
            if (const Duration time = measure(index); time < best.time) best = {index, time};
        } catch (const Error&) {
            // If it is the GPU that has failed, or the load was cancelled, the variant that worked says so.
            measure(best.index);
        }
    }
    return best;
}

}  // namespace followspot
