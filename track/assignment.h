#pragma once

#include <span>
#include <vector>

namespace followspot {

struct Pairing {
    int row = 0;
    int column = 0;
    double gain = 0;  ///< Above zero.
};

/// Among the offered pairs, the set with the greatest total gain that uses no row or column twice.
/// Returns each row's column, or -1.
std::vector<int> best_assignment(std::span<const Pairing> offers, int rows, int columns);

}  // namespace followspot
