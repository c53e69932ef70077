#pragma once

// Choices of the CUDA back end that need no CUDA to make.

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/time.h"

namespace followspot {

/// Some Turing chips have none. They take the same instructions, and carry them out far more slowly than FP32. The
/// driver does not tell them apart, but their names do. `capability` is 86 for 8.6.
bool has_tensor_cores(std::string_view name, int capability);

struct TimedVariant {
    std::size_t index = 0;
    Duration time{};
};

/// `first` and the `others`, fastest first. One that the driver refuses, such as a cluster that does not fit the card,
/// is left out.
std::vector<TimedVariant> ranked_variants(TimedVariant first, std::span<const std::size_t> others,
                                          const std::function<Duration(std::size_t)>& measure);

}  // namespace followspot
