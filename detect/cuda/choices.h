#pragma once

// Choices of the CUDA back end that need no CUDA to make.

#include <functional>
#include <span>
#include <string_view>

#include "core/time.h"

namespace followspot {

/// Some Turing chips have none. They take the same instructions, and carry them out far more slowly than FP32. The
/// driver does not tell them apart, but their names do. `capability` is 86 for 8.6.
bool has_tensor_cores(std::string_view name, int capability);

struct TimedVariant {
    std::size_t index = 0;
    Duration time{};
};

/// The fastest of `best` and the `others`. One that the driver refuses, such as a cluster that does not fit the card,
/// is passed over.
TimedVariant fastest_variant(TimedVariant best, std::span<const std::size_t> others,
                             const std::function<Duration(std::size_t)>& measure);

}  // namespace followspot
