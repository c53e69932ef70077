#include "app/cli/number_rows.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace followspot {

void each_row(const std::filesystem::path& file, const ChooseColumns& choose,
              const std::function<void(std::span<const double>)>& visit) {
    constexpr std::uintmax_t limit_mib = 256;
    const std::string content = read_file(file, limit_mib);
    about(file.string(), [&] {
        const std::vector<Line> lines = lines_of(content);
        if (lines.empty()) return;
        const Table table(lines[0]);
        const Row first = table.row(lines[0]);
        const bool has_header = !first.try_number(0) && !first.try_number(first.size() - 1);
        const std::vector<std::size_t> columns = choose(table, first, has_header);
        std::vector<double> numbers(columns.size());
        for (const Line& line : std::span(lines).subspan(has_header ? 1 : 0)) {
            const Row row = table.row(line);
            if (row.is_blank()) continue;
            std::ranges::transform(columns, numbers.begin(), [&](std::size_t column) { return row.number(column); });
            about(text("line ", line.number), [&] { visit(numbers); });
        }
    });
}

ChooseColumns named_columns(std::vector<std::string> names, std::vector<std::size_t> columns) {
    return [names = std::move(names), columns = std::move(columns)](const Table& table, const Row&, bool is_header) {
        std::vector<std::size_t> chosen = columns;
        for (std::size_t i = 0; is_header && i < chosen.size(); ++i)
            chosen[i] = table.column({names[i]}).value_or(chosen[i]);
        return chosen;
    };
}

long whole_number(double value, const char* what) {
    if (value != std::floor(value) || std::abs(value) > largest_table_value)
        fail("the ", what, " must be a whole number of at most ", std::lround(largest_table_value));
    return std::lround(value);
}

}  // namespace followspot
