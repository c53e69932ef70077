#include "show/effect.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "show/expression.h"
#include "show/look.h"
#include "show/toml.h"
#include "world/detection.h"

namespace followspot {
namespace {

using Kind = Parameter::Kind;
using Keys = std::vector<std::string>;
using Numbers = std::vector<double>;

constexpr double largest_number = 1e9;
constexpr double max_quads = 65536, max_cycle_hz = 1000;

double evaluate(const Effect& effect, const std::string& expression, std::span<const Value> values, double limit) {
    std::map<std::string, double> variables = effect.constants;
    variables.emplace("max_keypoints", max_keypoints);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (const auto* number = std::get_if<double>(&values[i])) variables.emplace(effect.parameters[i].name, *number);
    }
    const double result = evaluate_expression(expression, variables);
    if (std::isnan(result) || result < 0 || result > limit)
        fail(excerpt(expression), " gives ", result, ", which is not from 0 to ", limit);
    return result;
}

/// The declaration, after enough empty lines that errors give the file's line numbers.
std::string toml_in(std::string_view glsl) {
    constexpr std::string_view opening = "/* effect\n", closing = "\n*/";
    const std::size_t begin = glsl.find(opening), end = glsl.find(closing, begin);
    if (end == std::string_view::npos) fail("it has no declaration between the lines /* effect and */");
    const std::string_view comment = glsl.substr(begin, end - begin);
    return std::string(std::ranges::count(glsl.substr(0, begin), '\n'), '\n')
        .append(comment.substr(opening.size() - 1));
}

template <typename T>
T value_or(const TomlTable& table, const char* key, Kind kind, const T& fallback) {
    return table.find(key) != nullptr ? std::get<T>(table.require({key, kind})) : fallback;
}

double number_in(const TomlTable& table, const std::string& key) {
    return std::get<double>(table.require({key, Kind::number, "", -largest_number, largest_number}));
}

bool fits_in_macro_name(std::string_view word) {
    return !word.empty() && word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

/// A name becomes a GLSL macro, a key of the show file and a part of an OSC address.
void check_name(const std::string& name, int line, const Effect& effect) {
    if (!fits_in_macro_name(name) || name[0] < 'a')
        fail("line ", line, ": ", excerpt(name), " must start with a letter, and have only a-z, 0-9 and _");
    if (effect.constants.contains(name) || std::ranges::count(effect.parameters, name, &Parameter::name) > 0)
        fail("line ", line, ": the name ", name, " is already in use");
}

/// `tint_for_speed` in layer.glsl reads these.
std::vector<Parameter> colour_parameters(const Numbers& colour) {
    // clang-format off
    return {
        {"colour", Kind::colour, "The colour. With colour_by speed, the colour at rest; with performer, of those who have no name", 0, 0, {}, colour},
        {"colour_by", Kind::choice, "One colour for all, a colour for each object, a colour that follows speed, or each performer's own", 0, 0, {"fixed", "identity", "speed", "performer"}, std::string("fixed")},
        {"fast_colour", Kind::colour, "With colour_by speed, the colour at full_speed", 0, 0, {}, Numbers{1, 0.35, 0.1, 1}},
        {"full_speed", Kind::number, "The speed that counts as fast, in output heights per second", 0.01, 20, {}, 1.0},
    };
    // clang-format on
}

Kind kind_of(const Value& fallback, bool has_choices) {
    if (std::holds_alternative<bool>(fallback)) return Kind::toggle;
    if (std::holds_alternative<double>(fallback)) return Kind::number;
    if (const auto* numbers = std::get_if<Numbers>(&fallback)) return numbers->size() == 2 ? Kind::point : Kind::colour;
    return has_choices ? Kind::choice : Kind::text;
}

Parameter read_parameter(const TomlTable& table) {
    const TomlEntry* fallback = table.find("default");
    if (fallback == nullptr) fail("line ", table.place.line, ": ", table.name, " has no default");
    Parameter parameter{"default", kind_of(fallback->value, table.find("choices") != nullptr)};
    Keys keys{"default", "help"};
    if (parameter.kind == Kind::number || parameter.kind == Kind::point) {
        keys.insert(keys.end(), {"min", "max"});
        parameter.lowest = number_in(table, "min");
        parameter.highest = number_in(table, "max");
        if (parameter.lowest >= parameter.highest)
            fail("line ", table.place.line, ": ", table.name, " needs a min that is below its max");
    } else if (parameter.kind == Kind::choice) {
        keys.emplace_back("choices");
        parameter.choices = items_of(value_text(table.find("choices")->value));
        for (const std::string& choice : parameter.choices) {
            if (!fits_in_macro_name(choice))
                fail("line ", table.place.line, ": the choice ", excerpt(choice), " must have only a-z, 0-9 and _");
        }
    }
    table.allow_only(keys);
    parameter.help = value_text(table.require({"help", Kind::text}));
    parameter.fallback = table.require(parameter);
    parameter.name = table.name;
    return parameter;
}

void read_drawing(const TomlTable& root, Effect& effect) {
    const Keys geometries{"fill", "outline", "quads", "screen", "particles"};
    const std::string geometry = value_text(root.require({"geometry", Kind::choice, "", 0, 0, geometries}));
    effect.geometry = static_cast<Effect::Geometry>(std::ranges::find(geometries, geometry) - geometries.begin());
    effect.quads = value_or(root, "quads", Kind::text, effect.quads);
    effect.cycle_hz = value_or(root, "cycle_hz", Kind::text, effect.cycle_hz);
    effect.outlives_object = value_or(root, "outlives_object", Kind::toggle, false);
    effect.whole_pose = value_or(root, "whole_pose", Kind::toggle, false);
    effect.far_field = value_or(root, "far_field", Kind::toggle, false);
}

/// Null if the declaration has no such section.
const TomlTable* section(const TomlTable& root, const char* name) {
    if (const TomlEntry* entry = root.find(name)) entry->explain([&] { fail("expected a section, [", name, "]"); });
    return root.table(name);
}

void read_passes(const TomlTable& table, Effect& effect) {
    if (!effect.takes_stage()) fail("line ", table.place.line, ": passes need the geometry screen or particles");
    const Keys grids{"coarse", "medium", "fine"};
    table.allow_only(grids);
    for (std::size_t i = 0; i < grids.size(); ++i) {
        if (table.find(grids[i]) != nullptr)
            effect.passes[i] =
                static_cast<int>(std::get<double>(table.require({grids[i], Kind::whole, "", 0, max_passes})));
    }
}

void read_constants(const TomlTable& table, Effect& effect) {
    if (!table.tables.empty())
        fail("line ", table.tables[0].place.line, ": ", table.tables[0].name, " must be a number");
    for (const TomlEntry& entry : table.entries) {
        check_name(entry.key, entry.place.line, effect);
        effect.constants[entry.key] = number_in(table, entry.key);
    }
}

void read_parameters(const TomlTable& table, Effect& effect) {
    if (!table.entries.empty()) table.entries[0].explain([] { fail("expected { default = ..., help = \"...\" }"); });
    for (const TomlTable& declared : table.tables) {
        check_name(declared.name, declared.place.line, effect);
        if (std::ssize(effect.parameters) == max_effect_parameters)
            fail("line ", declared.place.line, ": the limit is ", max_effect_parameters,
                 " parameters, including the colour parameters");
        effect.parameters.push_back(read_parameter(declared));
    }
}

/// A mistake in an expression is reported with its line now, and not at the cue that first uses the effect.
void check_expressions(const TomlTable& root, const Effect& effect) {
    std::vector<Value> defaults(effect.parameters.size());
    std::ranges::transform(effect.parameters, defaults.begin(), &Parameter::fallback);
    if (const TomlEntry* entry = root.find("quads")) entry->explain([&] { effect.quad_count(defaults); });
    if (const TomlEntry* entry = root.find("cycle_hz")) entry->explain([&] { effect.frequency_hz(defaults); });
}

void check_text_parameters(const Effect& effect) {
    for (const char* name : {"text", "font"}) {
        const auto found = std::ranges::find(effect.parameters, name, &Parameter::name);
        if (found == effect.parameters.end() || found->kind != Kind::text)
            fail("an effect that draws text needs a text parameter named ", name);
    }
}

}  // namespace

int Effect::quad_count(std::span<const Value> values) const {
    return static_cast<int>(
        std::ceil(evaluate(*this, quads, values, geometry == Geometry::particles ? max_particles : max_quads)));
}

double Effect::frequency_hz(std::span<const Value> values) const {
    return evaluate(*this, cycle_hz, values, max_cycle_hz);
}

Effect read_declaration(Effect effect) {
    about(std::string(effect.file), [&] {
        const TomlTable root = parse_toml(toml_in(effect.glsl));
        root.allow_only(Keys{"geometry", "colour", "quads", "cycle_hz", "outlives_object", "whole_pose", "far_field",
                             "passes", "constants", "parameters"});
        read_drawing(root, effect);
        effect.parameters = colour_parameters(value_or(root, "colour", Kind::colour, Numbers{1, 1, 1, 1}));
        if (const TomlTable* passes = section(root, "passes")) read_passes(*passes, effect);
        if (const TomlTable* constants = section(root, "constants")) read_constants(*constants, effect);
        if (const TomlTable* parameters = section(root, "parameters")) read_parameters(*parameters, effect);
        check_expressions(root, effect);
        if (effect.media == Effect::Media::text) check_text_parameters(effect);
    });
    return effect;
}

void check_room_for(const Look& look, std::size_t index) {
    const auto is_simulated = [](const Layer& layer) {
        return layer.enabled && effect_named(layer.content).is_simulated();
    };
    const std::size_t below = std::ranges::count_if(std::span(look.layers).first(index), is_simulated);
    if (is_simulated(look.layers[index]) && below >= max_simulated_layers)
        fail("it stays dark: the limit is ", max_simulated_layers, " simulated layers in a look");
}

const Effect* find_effect(std::string_view name) {
    const std::span<const Effect> all = effects();
    const auto found = std::ranges::find(all, lower_case(name), &Effect::name);
    return found != all.end() ? &*found : nullptr;
}

const Effect& effect_named(std::string_view name) {
    const Effect* effect = find_effect(name);
    if (effect == nullptr) fail("there is no effect named ", excerpt(name));
    return *effect;
}

}  // namespace followspot
