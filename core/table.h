#pragma once

#include <initializer_list>

#include "core/text.h"

namespace followspot {

/// One line of a table. It points into the line's text. Errors name the line.
class Row {
public:
    Row(const Line& line, char separator);

    std::size_t size() const { return fields_.size(); }

    /// Nothing but separators, as a spreadsheet saves an empty row.
    bool is_blank() const;

    std::string_view field(std::size_t column) const;

    /// A decimal comma is understood wherever it cannot be the separator.
    std::optional<double> try_number(std::size_t column) const;
    double number(std::size_t column) const;

private:
    int line_number_;
    std::vector<std::string_view> fields_;
};

/// Text in columns, separated by commas, semicolons, tabs or spaces: whichever its first line uses.
class Table {
public:
    explicit Table(const Line& first);

    /// The column of the first line that has one of these lower-case names; the earlier name wins.
    std::optional<std::size_t> column(std::initializer_list<std::string_view> names) const;

    Row row(const Line& line) const { return {line, separator_}; }

private:
    char separator_;
    Row first_;
};

}  // namespace followspot
