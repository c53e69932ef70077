#include "core/table.h"

#include <algorithm>

#include "core/error.h"

namespace followspot {
namespace {

char separator_of(std::string_view line) {
    // A line with semicolons or tabs may also have commas, as decimal marks.
    for (const char separator : {';', '\t', ','}) {
        if (split(line, separator).size() > 1) return separator;
    }
    return ' ';
}

}  // namespace

Row::Row(const Line& line, char separator) : line_number_(line.number), fields_(split(line.text, separator)) {
    if (separator == ' ') std::erase(fields_, "");
}

bool Row::is_blank() const {
    return std::ranges::all_of(fields_, &std::string_view::empty);
}

std::string_view Row::field(std::size_t column) const {
    if (column >= size())
        fail("line ", line_number_, ": it has ", size(), " columns where at least ", column + 1, " are needed");
    return fields_[column];
}

std::optional<double> Row::try_number(std::size_t column) const {
    std::string digits(field(column));
    std::ranges::replace(digits, ',', '.');
    return parse_number(digits);
}

double Row::number(std::size_t column) const {
    const std::optional<double> value = try_number(column);
    if (!value)
        fail("line ", line_number_, ": column ", column + 1, " holds ", excerpt(field(column)),
             ", which is not a number");
    return *value;
}

Table::Table(const Line& first) : separator_(separator_of(first.text)), first_(first, separator_) {}

std::optional<std::size_t> Table::column(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
        for (std::size_t index = 0; index < first_.size(); ++index) {
            if (lower_case(first_.field(index)) == name) return index;
        }
    }
    return std::nullopt;
}

}  // namespace followspot
