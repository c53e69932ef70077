#include "app/cli/number_rows.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>

#include "core/error.h"

namespace followspot {
namespace {

/// What other programs call our columns.
std::optional<std::size_t> column_named(const Table& table, const std::string& name) {
    static const std::multimap<std::string_view, std::string_view> others{
        {"t", "time"},         {"t", "time_s"},         {"t", "t_s"},          {"t", "seconds"},
        {"t", "timestamp"},    {"id", "track"},         {"id", "track_id"},    {"id", "object"},
        {"x", "x_px"},         {"y", "y_px"},           {"frame", "frame_id"}, {"bb_left", "left"},
        {"bb_left", "x"},      {"bb_top", "top"},       {"bb_top", "y"},       {"bb_width", "width"},
        {"bb_width", "w"},     {"bb_height", "height"}, {"bb_height", "h"},    {"conf", "score"},
        {"conf", "confidence"}};
    std::optional<std::size_t> column = table.column({name});
    for (auto [other, end] = others.equal_range(name); other != end && !column; ++other)
        column = table.column({other->second});
    return column;
}

/// Such as 1,100: a little over one, or over a thousand.
bool may_be_thousands(std::string_view number) {
    if (number.starts_with('-')) number.remove_prefix(1);
    const std::size_t comma = number.find(',');
    return comma >= 1 && comma <= 3 && number.size() == comma + 4 && number[0] != '0';
}

void check_commas(const Table& table, std::span<const Line> lines, std::span<const std::size_t> columns) {
    std::string doubt;
    for (const Line& line : lines) {
        const Row row = table.row(line);
        for (const std::size_t column : columns) {
            if (column >= row.size() || row.field(column).find(',') == std::string_view::npos) continue;
            if (!may_be_thousands(row.field(column))) return;
            if (doubt.empty()) doubt = text("line ", line.number, ": ", excerpt(row.field(column)));
        }
    }
    if (!doubt.empty())
        fail(doubt, " may have a decimal comma or a thousands separator; save it with decimal points and no separator");
}

}  // namespace

std::string read_file_or_pipe(const std::filesystem::path& file, std::uintmax_t limit_mib) {
    if (std::error_code error; !is_fifo(file, error)) return read_file(file, limit_mib);
    std::ifstream in(file, std::ios::binary);
    std::string content, piece(1 << 16, '\0');
    while (in.read(piece.data(), std::ssize(piece)).gcount() > 0) {
        content.append(piece, 0, in.gcount());
        if (content.size() > limit_mib << 20) fail(file.string(), ": larger than the limit of ", limit_mib, " MiB");
    }
    return content;
}

void each_row(const std::filesystem::path& file, const ChooseColumns& choose,
              const std::function<void(std::span<const double>)>& visit) {
    constexpr std::uintmax_t limit_mib = 256;
    const std::string content = read_file_or_pipe(file, limit_mib);
    about(file.string(), [&] {
        const std::vector<Line> lines = lines_of(content);
        if (lines.empty()) return;
        const Table table(lines[0]);
        const Row first = table.row(lines[0]);
        const bool has_header = !first.try_number(0) && !first.try_number(first.size() - 1);
        const std::vector<std::size_t> columns = choose(table, first, has_header);
        std::vector<double> numbers(columns.size());
        const std::span<const Line> rows = std::span(lines).subspan(has_header ? 1 : 0);
        if (has_header && rows.empty() && first.size() < columns.size())
            fail("line 1: ", excerpt(lines[0].text), " is neither a header nor a row of numbers");
        check_commas(table, rows, columns);
        for (const Line& line : rows) {
            const Row row = table.row(line);
            if (row.is_blank()) continue;
            if (has_header && row.size() > first.size() && !row.field(first.size()).empty())
                fail("line ", line.number, ": it has ", row.size(), " columns, and the header ", first.size(),
                     "; if it has decimal commas, save it with semicolons between the columns");
            std::ranges::transform(columns, numbers.begin(), [&](std::size_t column) { return row.number(column); });
            about(text("line ", line.number), [&] { visit(numbers); });
        }
    });
}

ChooseColumns named_columns(std::vector<std::string> names, std::vector<std::size_t> columns) {
    return [names = std::move(names), columns = std::move(columns)](const Table& table, const Row&, bool is_header) {
        const auto is_there = [&](const std::string& name) { return column_named(table, name).has_value(); };
        if (!is_header || std::ranges::none_of(names, is_there)) return columns;
        std::vector<std::size_t> chosen;
        for (const std::string& name : names) {
            if (!is_there(name)) fail("line 1: there is no column ", name);
            chosen.push_back(*column_named(table, name));
        }
        return chosen;
    };
}

long whole_number(double value, const char* what) {
    if (value != std::floor(value) || std::abs(value) > largest_table_value)
        fail("the ", what, " must be a whole number of at most ", std::lround(largest_table_value));
    return std::lround(value);
}

}  // namespace followspot
