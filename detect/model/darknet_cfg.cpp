#include "detect/model/darknet_cfg.h"

#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace followspot {

std::string CfgSection::word(std::string_view key, std::string_view fallback) const {
    const auto found = values.find(key);
    return found == values.end() ? std::string(fallback) : found->second;
}

std::vector<double> CfgSection::numbers(std::string_view key) const {
    constexpr double largest = 1e8;
    const std::string list = word(key, "");
    std::vector<double> result;
    for (const std::string_view field : split(list, ',')) {
        if (field.empty()) continue;
        const std::optional<double> value = parse_number(field);
        if (!value || std::abs(*value) > largest)
            fail(key, " holds ", excerpt(field), ", which is not a usable number");
        result.push_back(*value);
    }
    return result;
}

std::vector<int> CfgSection::integers(std::string_view key) const {
    std::vector<int> result;
    for (const double value : numbers(key)) {
        if (value != std::floor(value)) fail(key, " must be a whole number, not ", value);
        result.push_back(static_cast<int>(value));
    }
    return result;
}

double CfgSection::number(std::string_view key, double fallback) const {
    const std::vector<double> list = numbers(key);
    if (list.size() > 1) fail(key, " must be one number, with a point for decimals");
    return list.empty() ? fallback : list.front();
}

int CfgSection::integer(std::string_view key, std::optional<int> fallback) const {
    const std::vector<int> list = integers(key);
    if (list.size() > 1) fail(key, " must be one number");
    if (list.empty() && !fallback) fail(key, " is missing");
    return list.empty() ? *fallback : list.front();
}

std::vector<CfgSection> parse_cfg(std::string_view content) {
    std::vector<CfgSection> sections;
    for (const Line& line : lines_of(content)) {
        const std::string statement = lower_case(trimmed(line.text.substr(0, line.text.find_first_of("#;"))));
        const std::string_view view = statement;
        if (view.empty()) continue;
        if (view.starts_with('[') && view.ends_with(']')) {
            sections.push_back({.kind = std::string(trimmed(view.substr(1, view.size() - 2))), .line = line.number});
            continue;
        }
        const std::size_t equals = view.find('=');
        if (equals == std::string_view::npos || sections.empty())
            fail("line ", line.number, ": expected a [section] or key=value in one, not ", excerpt(line.text));
        // Of a repeated key, Darknet reads the first.
        sections.back().values.emplace(trimmed(view.substr(0, equals)), trimmed(view.substr(equals + 1)));
    }
    return sections;
}

}  // namespace followspot
