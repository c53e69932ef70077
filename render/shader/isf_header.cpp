#include "render/shader/isf_header.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

using Json = nlohmann::json;
using Numbers = std::vector<double>;
using Kind = Parameter::Kind;
using Type = ShaderInput::Type;

constexpr std::size_t max_entries = 256;
constexpr double unbounded = 1e6;

/// After an opening quote: copies up to the closing one, and returns how much that was. Text that is not UTF-8 is
/// taken as Latin-1.
std::size_t copy_string(std::string_view rest, bool is_latin1, std::string& strict) {
    std::size_t i = 0, lines = 0;
    for (; i < rest.size() && rest[i] != '"'; ++i) {
        const auto byte = static_cast<unsigned char>(rest[i]);
        if (byte == '\\' && i + 1 < rest.size()) {
            const bool is_escape = std::string_view("\"\\/bfnrtu").find(rest[i + 1]) != std::string_view::npos;
            strict += is_escape ? rest.substr(i++, 2) : "\\\\";
        } else if (byte >= 0x80 && is_latin1) {
            strict += {static_cast<char>(0xC0 | byte >> 6), static_cast<char>(0x80 | (byte & 0x3F))};
        } else {
            strict += byte < ' ' ? ' ' : rest[i];
        }
        if (byte == '\n') ++lines;
    }
    strict.append("\"").append(lines, '\n');
    return std::min(i + 1, rest.size());
}

/// Repairs what other ISF hosts tolerate: comments, commas before a bracket, `.5` and `1.`, and line ends in strings.
std::string strict_json(std::string_view loose) {
    const Json as_string = loose;
    const bool is_latin1 = as_string.dump(-1, ' ', false, Json::error_handler_t::ignore) !=
                           as_string.dump(-1, ' ', false, Json::error_handler_t::replace);
    std::string strict;
    while (!loose.empty()) {
        std::size_t length = 1;
        if (loose.starts_with('"')) {
            strict += '"';
            length += copy_string(loose.substr(1), is_latin1, strict);
        } else if (loose.starts_with("\xC2\xA0")) {  // A no-break space from a web page.
            length = 2;
        } else if (loose.starts_with("//")) {
            length = std::min(loose.find('\n'), loose.size());
        } else if (loose.substr(0, 1).find_first_of("+-.0123456789") == 0) {
            length = std::min(loose.find_first_not_of("+-.0123456789eEf"), loose.size());
            const std::string_view digits = loose.substr(0, loose[length - 1] == 'f' ? length - 1 : length);
            const std::optional<double> number = parse_number(digits);
            strict += number ? value_text(*number) : digits;
        } else {
            const std::size_t last = loose[0] == '}' || loose[0] == ']' ? strict.find_last_not_of(" \t\n") : 0;
            if (last < strict.size() && strict[last] == ',') strict[last] = ' ';
            strict += loose[0];
        }
        loose.remove_prefix(length);
    }
    return strict;
}

/// Null if it is missing.
const Json& member(const Json& object, const char* key) {
    static const Json nothing;
    return object.contains(key) ? object.at(key) : nothing;
}

std::string text_of(const Json& value) {
    return value.is_string() ? value.get<std::string>() : value.is_number() ? value_text(value.get<double>()) : "";
}

std::optional<double> number_of(const Json& value) {
    const std::string word = value.is_boolean() ? value.dump() : lower_case(trimmed(text_of(value)));
    if (word == "true" || word == "yes") return 1;
    if (word == "false" || word == "no") return 0;
    return parse_number(word);
}

/// A lone number is a list of one.
Numbers numbers_of(const Json& value) {
    Numbers numbers;
    if (value.is_object()) return numbers;
    for (const Json& item : value) {
        if (const std::optional<double> number = number_of(item)) numbers.push_back(*number);
    }
    return numbers;
}

bool is_set(const Json& value) {
    return number_of(value).value_or(0) > 0;
}

const Json& entries(const Json& header, const char* key) {
    const Json& list = member(header, key);
    if (!list.is_null() && !list.is_structured()) fail(key, " is not a list");
    if (list.size() > max_entries) fail(key, " has more than the limit of ", max_entries, " entries");
    return list;
}

std::string checked_name(const std::string& given) {
    const std::string_view name = trimmed(given);
    const auto fits = [](unsigned char c) { return c < 0x80 && (std::isalnum(c) != 0 || c == '_'); };
    if (name.empty() || name[0] <= '9' || !std::ranges::all_of(name, fits))
        fail(excerpt(name), " cannot be the name of a variable");
    return std::string(name);
}

/// A default outside the range widens it. Returns the default.
Numbers read_range(const Json& entry, std::size_t count, Parameter& parameter) {
    const Numbers low = numbers_of(member(entry, "MIN")), high = numbers_of(member(entry, "MAX"));
    Numbers start = numbers_of(member(entry, "DEFAULT"));
    if (start.empty() && parameter.kind == Kind::number)
        start = {((low.empty() ? 0 : low[0]) + (high.empty() ? 1 : high[0])) / 2};
    start.resize(count);
    Numbers all = start;
    all.insert(all.end(), low.begin(), low.end());
    all.insert(all.end(), high.begin(), high.end());
    all.insert(all.end(), {low.empty() ? -unbounded : low[0], high.empty() ? unbounded : high[0]});
    parameter.lowest = std::ranges::min(all);
    parameter.highest = std::ranges::max(all);
    return start;
}

void read_long(const Json& entry, ShaderInput& input) {
    Parameter& parameter = input.parameter;
    input.values = numbers_of(entries(entry, "VALUES"));
    if (input.values.empty()) {
        parameter.fallback = std::trunc(read_range(entry, 1, parameter)[0]);
        return;
    }
    const double start = number_of(member(entry, "DEFAULT")).value_or(input.values[0]);
    if (std::ranges::count(input.values, start) == 0) input.values.push_back(start);
    const Json& labels = member(entry, "LABELS");
    for (std::size_t i = 0; i < input.values.size(); ++i) {
        std::string label(trimmed(labels.is_array() && i < labels.size() ? text_of(labels[i]) : ""));
        if (label.empty()) label = value_text(input.values[i]);
        const auto same = [&](const std::string& other) { return lower_case(other) == lower_case(label); };
        if (std::ranges::any_of(parameter.choices, same)) label += text(" (", i + 1, ")");
        parameter.choices.push_back(label);
    }
    parameter.kind = Kind::choice;
    parameter.fallback = parameter.choices[std::ranges::find(input.values, start) - input.values.begin()];
}

Numbers colour_of(const Json& value) {
    Numbers colour = numbers_of(value);
    if (colour.size() == 3) colour.push_back(1);
    colour.resize(4);
    for (double& channel : colour) channel = std::clamp(channel, 0.0, 1.0);
    return colour;
}

ShaderInput input_of(const Json& entry) {
    static const std::map<std::string, std::pair<Type, Kind>> types{
        {"event", {Type::event, Kind::toggle}},  {"bool", {Type::toggle, Kind::toggle}},
        {"long", {Type::integer, Kind::whole}},  {"int", {Type::integer, Kind::whole}},
        {"float", {Type::number, Kind::number}}, {"point2d", {Type::point, Kind::point}},
        {"color", {Type::colour, Kind::colour}}, {"image", {Type::image, Kind::file}},
        {"audio", {Type::audio, Kind::file}},    {"audiofft", {Type::spectrum, Kind::file}}};
    const std::string name = checked_name(text_of(member(entry, "NAME"))), type = text_of(member(entry, "TYPE"));
    const auto found = types.find(lower_case(trimmed(type)));
    if (found == types.end()) fail("the input ", name, " has the unknown TYPE ", excerpt(type));
    const std::string label = text_of(member(entry, "LABEL"));
    ShaderInput input{found->second.first, {name, found->second.second, label.empty() ? name : label}};
    Parameter& parameter = input.parameter;
    switch (input.type) {
        case Type::event: parameter.fallback = false; break;
        case Type::toggle: parameter.fallback = is_set(member(entry, "DEFAULT")); break;
        case Type::integer: read_long(entry, input); break;
        case Type::number: parameter.fallback = read_range(entry, 1, parameter)[0]; break;
        case Type::point: parameter.fallback = read_range(entry, 2, parameter); break;
        case Type::colour: parameter.fallback = colour_of(member(entry, "DEFAULT")); break;
        default: parameter.fallback = std::string();
    }
    return input;
}

/// Adds what `entry` says to the buffer of this name, and returns its index.
int describe_buffer(const std::string& name, const Json& entry, std::vector<ShaderBuffer>& buffers) {
    const auto index = std::ranges::find(buffers, checked_name(name), &ShaderBuffer::name) - buffers.begin();
    if (index == std::ssize(buffers)) buffers.push_back({checked_name(name)});
    ShaderBuffer& buffer = buffers[index];
    if (const std::string width = text_of(member(entry, "WIDTH")); !width.empty()) buffer.width = width;
    if (const std::string height = text_of(member(entry, "HEIGHT")); !height.empty()) buffer.height = height;
    buffer.persistent |= is_set(member(entry, "PERSISTENT")) || is_set(member(entry, "persistent"));
    buffer.floating |= is_set(member(entry, "FLOAT"));
    return static_cast<int>(index);
}

void read_entries(const Json& header, ShaderFile& file) {
    for (const Json& entry : entries(header, "INPUTS")) {
        ShaderInput input = input_of(entry);
        const auto same = [&](const ShaderInput& other) { return other.parameter.name == input.parameter.name; };
        if (std::ranges::none_of(file.inputs, same)) file.inputs.push_back(std::move(input));
    }
    // ISF 1 has each of the next two as a list or by name.
    const Json& imported = entries(header, "IMPORTED");
    for (const auto& item : imported.items()) {
        const std::string name = checked_name(imported.is_array() ? text_of(member(item.value(), "NAME")) : item.key());
        const std::string path = text_of(member(item.value(), "PATH"));
        if (path.empty()) fail("the imported image ", name, " needs one PATH; cube maps are not supported");
        file.imported.push_back({name, file.path.parent_path() / path});
    }
    const Json& persistent = entries(header, "PERSISTENT_BUFFERS");
    for (const auto& item : persistent.items()) {
        const std::string name = persistent.is_array() ? text_of(item.value()) : item.key();
        const int index = describe_buffer(name, item.value(), file.buffers);
        file.buffers[index].persistent = true;
    }
    for (const Json& pass : entries(header, "PASSES")) {
        const std::string target = text_of(member(pass, "TARGET"));
        file.passes.push_back(target.empty() ? -1 : describe_buffer(target, pass, file.buffers));
    }
}

}  // namespace

void read_isf_header(const GlslSource::Comment& header, ShaderFile& file) {
    const std::string strict = strict_json(header.text);
    Json parsed;
    try {
        parsed = Json::parse(strict);
    } catch (const Json::parse_error& error) {
        const auto lines = std::ranges::count(strict.substr(0, error.byte - 1), '\n');
        const std::string_view message = error.what(), cause = message.substr(message.find(": ") + 2);
        fail(file.path.string(), ":", header.line + lines, ": the JSON header has a ",
             cause.substr(0, cause.find("; last read")));
    } catch (const Json::out_of_range&) {
        fail(file.path.string(), ":", header.line, ": the JSON header has a number that is too large");
    }
    about(file.path.string(), [&] { read_entries(parsed, file); });
}

}  // namespace followspot
