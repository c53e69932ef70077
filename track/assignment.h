#pragma once

#include <span>
#include <vector>

namespace followspot {

/// An edge of a bipartite graph, such as a track (row) and a detection (column) that could be the same object.
struct Pairing {
    int row = 0;
    int column = 0;
    double gain = 0;  ///< The edge's weight. Positive.
};

/// Solves the sparse linear assignment problem: the matching of `edges` with the greatest total gain.
/// Returns each row's column, or -1 if the row is unmatched.
std::vector<int> best_assignment(std::span<const Pairing> edges, int rows, int columns);

}  // namespace followspot
