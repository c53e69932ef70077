#include "core/text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>

#include "core/error.h"

namespace followspot {

std::uintmax_t size_of_file(const std::filesystem::path& file) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error) fail(file.string(), ": ", error.message());
    return size;
}

std::string read_file(const std::filesystem::path& file, std::uintmax_t limit_mib) {
    const std::uintmax_t size = size_of_file(file);
    if (size > limit_mib << 20) fail(file.string(), ": larger than the limit of ", limit_mib, " MiB");
    std::string content(size, '\0');
    std::ifstream in(file, std::ios::binary);
    if (!in.read(content.data(), std::ssize(content)))
        fail(file.string(), ": ", std::generic_category().message(errno));
    return content;
}

std::string saved_at(std::span<const std::filesystem::path> files) {
    std::string times;
    for (const std::filesystem::path& file : files) {
        std::error_code missing;
        times += text(last_write_time(file, missing).time_since_epoch().count(), ' ', file_size(file, missing), ' ');
    }
    return times;
}

void write_file(const std::filesystem::path& file, std::string_view content) {
    std::ofstream out(file, std::ios::binary);
    if (!(out << content).flush()) fail(file.string(), ": ", std::generic_category().message(errno));
}

std::vector<Line> lines_of(std::string_view content) {
    if (content.find('\0') != std::string_view::npos) fail("not UTF-8 text; if it is UTF-16, save it as UTF-8");
    constexpr std::string_view bom = "\xEF\xBB\xBF";
    if (content.starts_with(bom)) content.remove_prefix(bom.size());
    std::vector<Line> lines;
    for (int number = 1; !content.empty(); ++number) {
        const std::size_t end = std::min(content.find_first_of("\r\n"), content.size());
        if (const std::string_view line = trimmed(content.substr(0, end)); !line.empty())
            lines.push_back({number, line});
        content.remove_prefix(end);
        if (content.starts_with('\r')) content.remove_prefix(1);
        if (content.starts_with('\n')) content.remove_prefix(1);
    }
    return lines;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blank = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blank);
    return first == std::string_view::npos ? std::string_view()
                                           : text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& letter : result) {
        if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    }
    return result;
}

std::vector<std::string_view> split(std::string_view line, char separator) {
    std::vector<std::string_view> fields;
    bool quoted = false;
    std::size_t start = 0;
    for (std::size_t i = 0; i <= line.size(); ++i) {
        if (i < line.size() && line[i] == '"') quoted = !quoted;
        if (i < line.size() && (quoted || line[i] != separator)) continue;
        std::string_view field = trimmed(line.substr(start, i - start));
        if (field.size() >= 2 && field.front() == '"' && field.back() == '"')
            field = trimmed(field.substr(1, field.size() - 2));
        fields.push_back(field);
        start = i + 1;
    }
    return fields;
}

std::optional<double> parse_number(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
    return value;
}

std::string fixed(double value, int decimals) {
    std::array<char, 400> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr};
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 60;
    std::string result(text.substr(0, longest));
    std::ranges::replace_if(result, [](unsigned char letter) { return letter < ' '; }, '?');
    return "'" + result + (text.size() > longest ? "...'" : "'");
}

}  // namespace followspot
