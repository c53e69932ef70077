#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "world/geometry.h"

namespace followspot {

/// What a show file, an OSC message and a widget can all carry.
using Value = std::variant<bool, double, std::string, std::vector<double>>;

/// Red, green, blue and alpha from 0 to 1, as a display shows them: not in linear light.
using Colour = std::array<double, 4>;

/// In normalised image coordinates, from (0, 0) to (1, 1).
using Polygon = std::vector<Vec2>;

inline constexpr std::size_t max_polygons = 16, max_polygon_corners = 32;

/// Something that a user can set, declared once: files, flags, OSC, widgets and the reference derive from this.
struct Parameter {
    /// The comments give the type that `checked` returns.
    enum class Kind {
        toggle,  ///< bool.
        whole,   ///< double.
        number,  ///< double.
        choice,  ///< Text: one of `choices`.
        text,
        file,    ///< Text that names a file, a device, a pipeline or a host. It is never taken from the network.
        size,    ///< Text: WxH, or empty.
        areas,   ///< Text that `polygons_of` reads.
        colour,  ///< Four numbers.
        point    ///< Two numbers.
    };

    std::string name;
    Kind kind = Kind::number;
    std::string help;
    double lowest = 0, highest = 0;
    std::vector<std::string> choices;
    Value fallback;

    /// Validates the value and converts it to this kind's type. Text is parsed, and 0 or 1 can set a toggle.
    /// Throws, saying what would be accepted.
    Value checked(const Value& value) const;

    /// What would be accepted, for help texts.
    std::string hint() const;
};

/// A parameter that lives in a member of `Owner`.
template <typename Owner>
struct Member : Parameter {
    std::function<Value(const Owner&)> get;
    std::function<void(Owner&, const Value&)> store;  ///< Takes a checked value.

    /// Throws as `checked` does, and then leaves the owner as it was.
    void assign(Owner& owner, const Value& value) const { store(owner, checked(value)); }
};

/// A value as it would be typed.
std::string value_text(const Value& value);

/// Areas are separated by semicolons. Each is LEFT,TOP,RIGHT,BOTTOM or three or more corners X,Y,X,Y... Throws.
std::vector<Polygon> polygons_of(std::string_view areas);
std::string areas_text(std::span<const Polygon> polygons);
bool contains(const Polygon& polygon, Vec2 point);

/// The items of a list in text, without the empty ones.
std::vector<std::string> items_of(std::string_view list, char separator = ',');

/// The same, for a list with semicolons or line ends between its entries.
std::vector<std::string> entries_of(std::string_view list);

/// "; did you mean 'x'?" for the name nearest to a wrong one, or nothing if none is near.
std::string suggestion(std::string_view wrong, std::span<const std::string> names);

Size size_from(const Value& checked);

/// Declares a member, whose default in `Owner` is the parameter's. Unless the member is text, its type sets the kind.
template <typename Owner, typename T>
Member<Owner> field(T Owner::* member, Parameter declared) {
    using enum Parameter::Kind;
    if (std::is_same_v<T, bool>) declared.kind = toggle;
    if (std::is_same_v<T, int>) declared.kind = whole;
    if (std::is_same_v<T, Size>) declared.kind = size;
    if (std::is_same_v<T, Colour>) declared.kind = colour;
    if (std::is_same_v<T, std::string> && declared.kind == number)
        declared.kind = declared.choices.empty() ? text : choice;
    const auto get = [member](const Owner& owner) -> Value {
        const T& value = owner.*member;
        if constexpr (std::is_same_v<T, Size>) {
            return value.width > 0 ? std::to_string(value.width) + "x" + std::to_string(value.height) : "";
        } else if constexpr (std::is_same_v<T, Colour>) {
            return std::vector<double>(value.begin(), value.end());
        } else if constexpr (std::is_same_v<T, int>) {
            return static_cast<double>(value);
        } else {
            return value;
        }
    };
    const auto store = [member](Owner& owner, const Value& value) {
        if constexpr (std::is_same_v<T, Size>) {
            owner.*member = size_from(value);
        } else if constexpr (std::is_same_v<T, Colour>) {
            const auto& numbers = std::get<std::vector<double>>(value);
            owner.*member = {numbers[0], numbers[1], numbers[2], numbers[3]};
        } else if constexpr (std::is_same_v<T, int>) {
            owner.*member = static_cast<int>(std::get<double>(value));
        } else {
            owner.*member = std::get<T>(value);
        }
    };
    declared.fallback = get(Owner());
    return {std::move(declared), get, store};
}

/// Text that is kept as it was typed, unless `check` throws.
template <typename Owner, typename Check>
Member<Owner> checked_field(std::string Owner::* member, Check check, Parameter declared) {
    Member<Owner> checked = field(member, std::move(declared));
    checked.store = [member, check](Owner& owner, const Value& value) {
        check(std::get<std::string>(value));
        owner.*member = std::get<std::string>(value);
    };
    return checked;
}

}  // namespace followspot
