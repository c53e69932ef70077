#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace followspot {

/// One `[section]` of a Darknet cfg. A value is checked only when it is asked for, so training keys cost nothing.
struct CfgSection {
    std::string kind;
    int line = 0;
    std::map<std::string, std::string, std::less<>> values;

    std::string word(std::string_view key, std::string_view fallback) const;
    std::vector<double> numbers(std::string_view key) const;
    std::vector<int> integers(std::string_view key) const;
    double number(std::string_view key, double fallback) const;

    /// Throws if the key is missing and there is no fallback.
    int integer(std::string_view key, std::optional<int> fallback = std::nullopt) const;
};

std::vector<CfgSection> parse_cfg(std::string_view content);

}  // namespace followspot
