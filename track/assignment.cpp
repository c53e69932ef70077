#include "track/assignment.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace followspot {

// The Hungarian method by shortest augmenting paths, with Dijkstra's search on reduced costs. It visits only the given
// edges, which gating keeps few. Each row has a dummy column of its own, which stands for leaving it unmatched.
std::vector<int> best_assignment(std::span<const Pairing> edges, int rows, int columns) {
    std::vector<std::vector<Pairing>> edges_of(rows);
    for (int row = 0; row < rows; ++row) edges_of[row].push_back({row, columns + row, 0});
    for (const Pairing& edge : edges) edges_of[edge.row].push_back(edge);

    std::vector<int> column_of(rows, -1), row_of(columns + rows, -1);
    std::vector<double> gain_of(rows), potential(columns + rows), distance(columns + rows, INFINITY);
    std::vector<Pairing> predecessor(columns + rows);
    for (int start = 0; start < rows; ++start) {
        using Entry = std::pair<double, int>;
        std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
        std::vector<int> visited;
        const auto relax = [&](int row, double base, double min_distance) {
            for (const Pairing& edge : edges_of[row]) {
                // The lower bound keeps rounding from reopening a settled column.
                const double candidate = std::max(min_distance, base + potential[edge.column] - edge.gain);
                if (candidate >= distance[edge.column]) continue;
                if (std::isinf(distance[edge.column])) visited.push_back(edge.column);
                distance[edge.column] = candidate;
                predecessor[edge.column] = edge;
                frontier.emplace(candidate, edge.column);
            }
        };
        relax(start, 0, -INFINITY);
        while (row_of[frontier.top().second] >= 0) {
            const auto [queued_distance, column] = frontier.top();
            frontier.pop();
            if (queued_distance == distance[column])
                relax(row_of[column], queued_distance + gain_of[row_of[column]] - potential[column], queued_distance);
        }
        const auto [path_length, free_column] = frontier.top();
        for (const int column : visited) {
            potential[column] += std::max(0.0, path_length - distance[column]);
            distance[column] = INFINITY;
        }
        for (int column = free_column; column >= 0;) {
            const Pairing& edge = predecessor[column];
            row_of[column] = edge.row;
            gain_of[edge.row] = edge.gain;
            std::swap(column, column_of[edge.row]);
        }
    }
    std::ranges::replace_if(column_of, [&](int column) { return column >= columns; }, -1);
    return column_of;
}

}  // namespace followspot
