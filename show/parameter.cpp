#include "show/parameter.h"

#include <glib.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

using Numbers = std::vector<double>;

constexpr std::size_t max_text_bytes = 16384;

std::string shortest(double number) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

/// Empty if any of them is not a number.
Numbers numbers_in(std::string_view list, char separator = ',') {
    Numbers numbers;
    for (const std::string_view item : split(list, separator)) {
        const std::optional<double> number = parse_number(item);
        if (!number) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

Numbers numbers_of(const Value& value) {
    const auto* numbers = std::get_if<Numbers>(&value);
    return numbers != nullptr ? *numbers : numbers_in(value_text(value));
}

/// #RRGGBB or #RRGGBBAA; empty for anything else.
Numbers hex_colour(std::string_view word) {
    Numbers channels;
    if (!word.starts_with('#') || word.size() % 2 == 0) return {};
    for (const char* pair = word.data() + 1; pair < word.data() + word.size(); pair += 2) {
        unsigned level = 0;
        if (std::from_chars(pair, pair + 2, level, 16).ptr != pair + 2) return {};
        channels.push_back(level / 255.0);
    }
    return channels;
}

bool all_within(const Numbers& numbers, double lowest, double highest) {
    return std::ranges::all_of(numbers, [&](double number) { return number >= lowest && number <= highest; });
}

bool all_integers(const Numbers& numbers) {
    return std::ranges::all_of(numbers, [](double number) { return number == std::floor(number); });
}

std::optional<Value> converted(const Parameter& parameter, const Value& value) {
    using enum Parameter::Kind;
    const std::string word = lower_case(trimmed(value_text(value)));
    Numbers numbers = numbers_of(value);
    const auto in_range = [&] { return all_within(numbers, parameter.lowest, parameter.highest); };
    switch (parameter.kind) {
        case toggle:
            if (word == "on" || word == "true" || numbers == Numbers{1}) return true;
            if (word == "off" || word == "false" || numbers == Numbers{0}) return false;
            break;
        case whole:
        case number:
            if (numbers.size() == 1 && in_range() && (parameter.kind == number || all_integers(numbers)))
                return numbers[0];
            break;
        case choice:
            for (const std::string& listed : parameter.choices) {
                if (lower_case(listed) == word) return listed;
            }
            break;
        case size:
            if (word.empty()) return std::string();
            if (numbers.size() != 2) numbers = numbers_in(word, 'x');
            if (numbers.size() == 2 && in_range() && all_integers(numbers))
                return shortest(numbers[0]) + "x" + shortest(numbers[1]);
            break;
        case colour:
            if (numbers.empty()) numbers = hex_colour(word);
            if (numbers.size() == 3) numbers.push_back(1);
            if (numbers.size() == 4 && all_within(numbers, 0, 1)) return numbers;
            break;
        case point:
            if (numbers.size() == 2 && (parameter.lowest == parameter.highest || in_range())) return numbers;
            break;
        case areas: polygons_of(word); [[fallthrough]];
        case text:
        case file: return value_text(value);
    }
    return std::nullopt;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

Value Parameter::checked(const Value& value) const {
    if (value_text(value).size() > max_text_bytes) fail("longer than the limit of ", max_text_bytes, " bytes");
    if (kind == Kind::text && g_utf8_validate(value_text(value).c_str(), -1, nullptr) == FALSE)
        fail("it is not UTF-8 text");
    std::optional<Value> result = converted(*this, value);
    if (!result) fail(excerpt(value_text(value)), " is not ", hint());
    return *result;
}

std::string Parameter::hint() const {
    const std::string range = " from " + value_text(lowest) + " to " + value_text(highest);
    std::string listed;
    switch (kind) {
        case Kind::toggle: return "on|off";
        case Kind::whole: return "a whole number" + range;
        case Kind::number: return "a number" + range;
        case Kind::size: return text("WxH, at most ", highest, " a side");
        case Kind::colour: return "a colour: #RRGGBB, or three or four numbers from 0 to 1";
        case Kind::point: return "a pair of numbers" + (lowest < highest ? range : "");
        case Kind::areas: return "AREAS";
        case Kind::choice:
            for (const std::string& choice : choices) listed += (listed.empty() ? "" : "|") + choice;
            return listed;
        default: return "TEXT";
    }
}

std::string value_text(const Value& value) {
    if (const auto* on = std::get_if<bool>(&value)) return *on ? "on" : "off";
    if (const auto* words = std::get_if<std::string>(&value)) return *words;
    if (const auto* number = std::get_if<double>(&value))
        return *number == std::floor(*number) && std::abs(*number) < 1e15 ? fixed(*number, 0) : shortest(*number);
    std::string list;
    for (const double number : std::get<Numbers>(value)) list += (list.empty() ? "" : ",") + value_text(number);
    return list;
}

Size size_from(const Value& checked) {
    const Numbers sides = numbers_in(std::get<std::string>(checked), 'x');
    return sides.empty() ? Size() : Size{static_cast<int>(sides[0]), static_cast<int>(sides[1])};
}

std::vector<Polygon> polygons_of(std::string_view areas) {
    std::vector<Polygon> polygons;
    for (const std::string& area : items_of(areas, ';')) {
        // What stands before a colon is the area's name.
        Numbers n = numbers_in(std::string_view(area).substr(area.find(':') + 1));
        if (n.size() == 4 && n[0] < n[2] && n[1] < n[3]) n = {n[0], n[1], n[2], n[1], n[2], n[3], n[0], n[3]};
        if (n.size() < 6 || n.size() % 2 != 0 || !all_within(n, 0, 1))
            fail(excerpt(area), " is not an area: give LEFT,TOP,RIGHT,BOTTOM or corners X,Y,X,Y..., each from 0 to 1");
        if (n.size() > 2 * max_polygon_corners || polygons.size() == max_polygons)
            fail("the limit is ", max_polygons, " areas of ", max_polygon_corners, " corners each");
        Polygon& polygon = polygons.emplace_back(n.size() / 2);
        for (std::size_t i = 0; i < polygon.size(); ++i) polygon[i] = {n[2 * i], n[2 * i + 1]};
    }
    return polygons;
}

std::string areas_text(std::span<const Polygon> polygons) {
    std::string areas;
    for (const Polygon& polygon : polygons) {
        Numbers numbers;
        for (const Vec2 corner : polygon)
            numbers.insert(numbers.end(), {std::round(corner.x * 1e4) / 1e4, std::round(corner.y * 1e4) / 1e4});
        areas += (areas.empty() ? "" : "; ") + value_text(numbers);
    }
    return areas;
}

bool contains(const Polygon& polygon, Vec2 point) {
    bool inside = false;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec2 a = polygon[i], b = polygon[(i + 1) % polygon.size()];
        if ((a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y))
            inside = !inside;
    }
    return inside;
}

std::vector<std::string> items_of(std::string_view list, char separator) {
    std::vector<std::string> items;
    for (const std::string_view item : split(list, separator)) {
        if (!item.empty()) items.emplace_back(item);
    }
    return items;
}

std::vector<std::string> entries_of(std::string_view list) {
    std::string plain(list);
    std::ranges::replace(plain, '\n', ';');
    std::ranges::replace(plain, '\t', ' ');
    return items_of(plain, ';');
}

std::string suggestion(std::string_view wrong, std::span<const std::string> names) {
    constexpr std::size_t max_name_length = 64;
    const std::string word = lower_case(wrong.substr(0, max_name_length));
    const auto distance = [&](const std::string& name) {
        const std::string known = lower_case(name);
        return word.size() > 2 && known.find(word) != std::string::npos ? 1 : edit_distance(word, known);
    };
    const auto nearest = std::ranges::min_element(names, {}, distance);
    return nearest != names.end() && distance(*nearest) <= 1 + word.size() / 2 ? "; did you mean '" + *nearest + "'?"
                                                                               : "";
}

}  // namespace followspot
