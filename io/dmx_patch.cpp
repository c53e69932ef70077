#include "io/dmx_patch.h"

#include <algorithm>

#include "core/text.h"
#include "show/cues.h"

namespace followspot {
namespace {

constexpr int widest = 4;

double steps_of(const PatchEntry& entry) {
    return std::ldexp(1, 8 * entry.width);
}

bool is_on(const PatchEntry& entry, std::uint32_t level) {
    return level >= steps_of(entry) / 2;
}

int channel_of(std::string_view word) {
    const Parameter channel{.kind = Parameter::Kind::whole, .lowest = 1, .highest = dmx_channels};
    return static_cast<int>(std::get<double>(channel.checked(std::string(word))));
}

PatchEntry parse_entry(const std::string& words, int start) {
    const std::size_t colon = words.find(':');
    const std::vector<std::string_view> channels = split(std::string_view(words).substr(0, colon), '-');
    if (colon == std::string::npos || channels.size() > 2) fail("expected CHANNEL: SETTING, or FIRST-LAST: SETTING");
    const int first = channel_of(channels.front());
    PatchEntry entry{words, first + start - 1, channel_of(channels.back()) - first + 1};
    if (entry.width < 1 || entry.width > widest) fail("one entry has 1 to ", widest, " channels");
    if (entry.address + entry.width - 1 > dmx_channels) fail("from address ", start, " it runs past channel 512");
    read_target(words.substr(colon + 1), entry);
    return entry;
}

/// Throws if the entry cannot set it.
Parameter parameter_of(const PatchEntry& entry, const Show& show, const ShaderInputs& inputs) {
    using enum Parameter::Kind;
    Parameter parameter = entry.is_button() || entry.path == "cue"
                              ? Parameter{.kind = toggle}
                              : remote_parameter(entry.who, show, entry.path, inputs);
    const bool is_number = parameter.kind == number || parameter.kind == whole;
    if (!is_number && parameter.kind != toggle && parameter.kind != choice && parameter.kind != colour)
        fail(entry.who, " can set only a number, a switch, a choice or a colour");
    if (parameter.kind == colour && entry.width < 3) fail("a colour has three channels, or four with its alpha");
    if (parameter.kind != colour && entry.width > 2) fail("it has one channel, or two for 16 bits");
    if (!entry.range) return parameter;
    const auto [from, to] = *entry.range;
    if (!is_number) fail("only a number has a range");
    parameter.checked(from);
    parameter.checked(to);
    parameter.lowest = from;
    parameter.highest = to;
    return parameter;
}

std::string csv_field(const std::string& field) {
    std::string escaped;
    for (const char letter : field) escaped.append(letter == '"' ? 2 : 1, letter);
    return field.find_first_of("\",\n") == std::string::npos ? field : '"' + escaped + '"';
}

}  // namespace

std::uint32_t PatchEntry::level_in(const DmxLevels& levels) const {
    std::uint32_t level = 0;
    for (const std::uint8_t byte : std::span(levels).subspan(address - 1, width)) level = level << 8U | byte;
    return level;
}

void read_target(std::string target, PatchEntry& entry) {
    if (const std::size_t from = target.rfind(" from "); from != std::string::npos) {
        const std::vector<std::string> range = items_of(target.substr(from), ' ');
        if (range.size() == 4 && range[2] == "to" && parse_number(range[1]) && parse_number(range[3])) {
            entry.range = {*parse_number(range[1]), *parse_number(range[3])};
            target.resize(from);
        }
    }
    entry.path = full_path(trimmed(target));
    // Looks and performers can come and go while the patch stays.
    if (!entry.path.starts_with("looks.") && !entry.path.starts_with("performers."))
        meaning_of(entry, Show{.looks = {Look()}}, {});
}

std::vector<PatchEntry> parse_patch(const DmxSettings& settings) {
    std::vector<PatchEntry> patch;
    for (const std::string& words : entries_of(settings.patch)) {
        const PatchEntry entry = about(excerpt(words), [&] { return parse_entry(words, settings.address); });
        for (const PatchEntry& other : patch) {
            const int shared = std::max(entry.address, other.address);
            if (shared < std::min(entry.address + entry.width, other.address + other.width))
                fail(excerpt(other.words), " and ", excerpt(words), " overlap on channel ",
                     shared - settings.address + 1);
        }
        patch.push_back(entry);
    }
    std::ranges::sort(patch, {}, &PatchEntry::address);
    return patch;
}

std::optional<Command> command_for(const PatchEntry& entry, std::uint32_t level, const Show& show,
                                   const ShaderInputs& inputs) {
    using Kind = Parameter::Kind;
    if (entry.is_button()) return command_for(parse_action(entry.path), show, inputs);
    if (entry.path == "cue" && level == 0) return std::nullopt;
    if (entry.path == "cue") return GoToCue{static_cast<long>(place_of_number(show.looks, text(level)))};
    const Parameter parameter = parameter_of(entry, show, inputs);
    if (parameter.kind == Kind::toggle) return SetValue{entry.path, is_on(entry, level)};
    if (parameter.kind == Kind::choice) {
        const double place = level / steps_of(entry) * static_cast<double>(parameter.choices.size());
        return SetValue{entry.path, parameter.choices.at(static_cast<std::size_t>(place))};
    }
    if (parameter.kind == Kind::colour) {
        std::vector<double> parts;
        for (int shift = 8 * (entry.width - 1); shift >= 0; shift -= 8)
            parts.push_back((level >> shift & 0xFFU) / 255.0);
        return SetValue{entry.path, parts};
    }
    const double value = std::lerp(parameter.lowest, parameter.highest, level / (steps_of(entry) - 1));
    return SetValue{entry.path, parameter.kind == Kind::whole ? std::round(value) : value};
}

std::string meaning_of(const PatchEntry& entry, const Show& show, const ShaderInputs& inputs) {
    using Kind = Parameter::Kind;
    const Parameter parameter = parameter_of(entry, show, inputs);
    const auto steps = static_cast<std::size_t>(steps_of(entry));
    if (entry.path == "cue") return text("0 does nothing; 1-", steps - 1, " fires the cue with that number");
    if (entry.is_button()) return text("rising to ", steps / 2, " or more fires it once");
    if (parameter.kind == Kind::toggle) return text("0-", steps / 2 - 1, " off; ", steps / 2, "-", steps - 1, " on");
    if (parameter.kind == Kind::colour) return "0-255";
    if (parameter.kind != Kind::choice)
        return text("0-", steps - 1, " is ", value_text(parameter.lowest), " to ", value_text(parameter.highest));
    const std::size_t count = parameter.choices.size();
    if (count > steps) fail("it has ", count, " choices, and needs two channels");
    const auto first_level = [&](std::size_t place) { return (place * steps + count - 1) / count; };
    std::string bands;
    for (std::size_t place = 0; place < count; ++place)
        bands += text(place > 0 ? "; " : "", first_level(place), "-", first_level(place + 1) - 1, " ",
                      parameter.choices[place]);
    return bands;
}

std::string channel_list(const Show& show, const ShaderInputs& inputs) {
    constexpr std::array<const char*, widest> colour_parts{"red", "green", "blue", "alpha"}, bytes{"coarse", "fine"};
    std::string list = "channel,address,function,part,levels\n";
    for (const PatchEntry& entry : parse_patch(show.settings.dmx)) {
        const std::string meaning = about(excerpt(entry.words), [&] { return meaning_of(entry, show, inputs); });
        for (int part = 0; part < entry.width; ++part)
            list += text(entry.address + part - show.settings.dmx.address + 1, ',', entry.address + part, ',',
                         csv_field(entry.path), ',',
                         entry.width == 1 ? "" : (entry.width == 2 ? bytes : colour_parts)[part], ',',
                         csv_field(meaning), '\n');
    }
    return list;
}

void PatchFollower::receive(const DmxLevels& levels) {
    constexpr long most_presses = 16;
    for (std::size_t index = 0; index < patch_.size(); ++index) {
        const PatchEntry& entry = patch_[index];
        const std::uint32_t level = entry.level_in(levels);
        const std::optional<std::uint32_t> before = std::exchange(levels_[index], level);
        if (before == level || (entry.path == "cue" && level == 0)) continue;
        if (entry.is_button()) {
            if (!before || is_on(entry, *before) || !is_on(entry, level)) continue;
            if (std::ranges::count(changes_, &entry, &Change::entry) == most_presses) continue;
        } else {
            std::erase_if(changes_, [&](const Change& change) { return change.entry == &entry; });
        }
        changes_.push_back({&entry, level});
    }
}

}  // namespace followspot
