#include "track/assignment.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace followspot {

// The Hungarian method by shortest augmenting paths. It walks only the offered pairs, which are few, and each row
// has a column of its own that stands for staying single.
std::vector<int> best_assignment(std::span<const Pairing> offers, int rows, int columns) {
    std::vector<std::vector<Pairing>> by_row(rows);
    for (int row = 0; row < rows; ++row) by_row[row].push_back({row, columns + row, 0});
    for (const Pairing& offer : offers) by_row[offer.row].push_back(offer);

    std::vector<int> column_of(rows, -1), row_of(columns + rows, -1);
    std::vector<double> gain_of(rows), price(columns + rows), distance(columns + rows, INFINITY);
    std::vector<Pairing> reached_by(columns + rows);
    for (int start = 0; start < rows; ++start) {
        using Entry = std::pair<double, int>;
        std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
        std::vector<int> touched;
        const auto extend = [&](int row, double base, double floor) {
            for (const Pairing& offer : by_row[row]) {
                // The floor keeps rounding from reopening a column that is settled.
                const double through = std::max(floor, base + price[offer.column] - offer.gain);
                if (through >= distance[offer.column]) continue;
                if (std::isinf(distance[offer.column])) touched.push_back(offer.column);
                distance[offer.column] = through;
                reached_by[offer.column] = offer;
                frontier.emplace(through, offer.column);
            }
        };
        extend(start, 0, -INFINITY);
        while (row_of[frontier.top().second] >= 0) {
            const auto [so_far, column] = frontier.top();
            frontier.pop();
            if (so_far == distance[column])
                extend(row_of[column], so_far + gain_of[row_of[column]] - price[column], so_far);
        }
        const auto [length, end] = frontier.top();
        for (const int column : touched) {
            price[column] += std::max(0.0, length - distance[column]);
            distance[column] = INFINITY;
        }
        for (int column = end; column >= 0;) {
            const Pairing& pair = reached_by[column];
            row_of[column] = pair.row;
            gain_of[pair.row] = pair.gain;
            std::swap(column, column_of[pair.row]);
        }
    }
    std::ranges::replace_if(column_of, [&](int column) { return column >= columns; }, -1);
    return column_of;
}

}  // namespace followspot
