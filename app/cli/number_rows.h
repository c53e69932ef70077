#pragma once

// Tables of numbers, as `track` and `predict` read them.

#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "core/table.h"

namespace followspot {

/// No count or coordinate in such a table may be larger.
inline constexpr double largest_table_value = 1e7;

/// As `read_file`, and also from a pipe, such as /dev/stdin.
std::string read_file_or_pipe(const std::filesystem::path& file, std::uintmax_t limit_mib);

/// Says which columns to read. It gets the first line, and whether that is a header.
using ChooseColumns = std::function<std::vector<std::size_t>(const Table& table, const Row& first, bool is_header)>;

/// Calls `visit` with each row's numbers in the chosen columns. Errors name the file and the line.
void each_row(const std::filesystem::path& file, const ChooseColumns& choose,
              const std::function<void(std::span<const double>)>& visit);

/// Chooses the given columns. A header, if there is one, may put them in any order. One that names
/// some of them must name all.
ChooseColumns named_columns(std::vector<std::string> names, std::vector<std::size_t> columns);

/// Throws unless the value is a whole number. `what` names it in the message.
long whole_number(double value, const char* what);

}  // namespace followspot
