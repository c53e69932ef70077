#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace followspot {

/// The size of a regular file in bytes. Throws, naming the file and the cause.
std::uintmax_t size_of_file(const std::filesystem::path& file);

/// A whole file. Throws, naming the file, if it cannot be read or is larger than `limit_mib`.
std::string read_file(const std::filesystem::path& file, std::uintmax_t limit_mib);

/// Text that differs whenever one of the files has been saved, made or removed.
std::string saved_at(std::span<const std::filesystem::path> files);

/// Throws, naming the file and the cause.
void write_file(const std::filesystem::path& file, std::string_view content);

struct Line {
    int number = 0;         ///< From 1, as an editor counts.
    std::string_view text;  ///< Trimmed, and never empty.
};

/// The non-blank lines of UTF-8 text with any line ends and an optional BOM. They point into `content`.
/// Throws for text that is UTF-16 or binary.
std::vector<Line> lines_of(std::string_view content);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// Trimmed fields. A field in double quotes loses them, and may hold the separator.
std::vector<std::string_view> split(std::string_view line, char separator);

/// A finite number that fills the whole of `text`, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// A number with a fixed count of decimals, whatever the locale.
std::string fixed(double value, int decimals);

/// Text from a file, made short and printable enough to quote in a one-line message.
std::string excerpt(std::string_view text);

}  // namespace followspot
