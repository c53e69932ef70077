#include "show/show.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "show/cast.h"
#include "show/cues.h"
#include "show/devices.h"
#include "show/live_state.h"
#include "show/persistence.h"

namespace followspot {
namespace {

template <typename Declarations>
const auto& declared(const Declarations& declarations, std::string_view name) {
    auto found = std::ranges::find(declarations, name, &Parameter::name);
    if (found == declarations.end())
        found = std::ranges::find_if(declarations,
                                     [&](const Parameter& one) { return lower_case(one.name) == lower_case(name); });
    if (found == declarations.end()) fail("nothing is named ", excerpt(name), suggestion(name, names_of(declarations)));
    return *found;
}

template <typename Owner>
Control member_control(const Member<Owner>& member, Owner& owner) {
    return {member, member.get(owner), [&](const Value& value) { member.assign(owner, value); }};
}

Control setting_control(Show& show, std::string_view path) {
    if (const PlacedSetting* setting = find_device_setting(path)) {
        if (!setting->is_in(show.settings))
            fail("the show has no ", setting->name.substr(0, setting->name.find('.')), ' ', setting->device + 1);
        return member_control<Settings>(*setting, show.settings);
    }
    const std::span<const SettingDeclaration> all = setting_declarations();
    const SettingDeclaration& declaration = declared(all, path);
    Control control = member_control<Settings>(declaration, show.settings);
    if (declaration.name != "master.look" && declaration.name != "master.idle_look") return control;
    control.parameter.kind = Parameter::Kind::choice;
    control.parameter.choices = names_of(show.looks);
    if (declaration.name == "master.look") {
        control.value = show.looks[show.current_look()].name;
    } else {
        control.parameter.choices.insert(control.parameter.choices.begin(), "");
    }
    control.assign = [&](const Value& value) {
        const std::string name = value_text(value);
        declaration.store(show.settings, name.empty() ? name : show.looks[show.place_of(name)].name);
    };
    return control;
}

void rename(Show& show, Look& look, const std::string& name) {
    if (name.empty() || name.size() > longest_look_name) fail("a look's name has 1 to ", longest_look_name, " bytes");
    for (const Look& other : show.looks) {
        if (&other != &look && lower_case(other.name) == lower_case(name))
            fail("another look is named ", excerpt(name));
    }
    for (std::string* use : {&show.settings.look, &show.settings.idle_look}) {
        if (*use == look.name && !use->empty()) *use = name;
    }
    look.name = name;
}

}  // namespace

std::size_t Show::current_look() const {
    const auto found = std::ranges::find(looks, settings.look, &Look::name);
    return found == looks.end() ? 0 : found - looks.begin();
}

std::size_t Show::place_of(std::string_view name) const {
    const auto found =
        std::ranges::find_if(looks, [&](const Look& look) { return lower_case(look.name) == lower_case(name); });
    if (found == looks.end()) fail("there is no look named ", excerpt(name), suggestion(name, names_of(looks)));
    return found - looks.begin();
}

void Show::go_to_cue(long index) {
    settings.look = looks[std::clamp(index, 0L, std::ssize(looks) - 1)].name;
}

Control look_control(Show& show, Look& look, std::string_view key) {
    const std::span<const Member<Look>> fields = look_fields();
    Control control = member_control(declared(fields, key), look);
    if (control.parameter.name == "name")
        control.assign = [&, parameter = control.parameter](const Value& value) {
            rename(show, look, std::string(trimmed(value_text(parameter.checked(value)))));
        };
    if (control.parameter.name == "number")
        control.assign = [&](const Value& value) {
            set_cue_number(show.looks, static_cast<std::size_t>(&look - show.looks.data()), value_text(value));
        };
    return control;
}

std::vector<Parameter> parameters_of(const Layer& layer, const ShaderInputs& inputs) {
    const std::span<const Parameter> own = content_parameters(layer.content);
    std::vector<Parameter> parameters(own.begin(), own.end());
    if (layer.content == "shader" && inputs) std::ranges::copy(inputs(layer.file), std::back_inserter(parameters));
    return parameters;
}

Control content_control(Layer& layer, const Parameter& parameter) {
    const auto set = layer.parameters.find(parameter.name);
    return {parameter, set == layer.parameters.end() ? parameter.fallback : set->second,
            [&layer, parameter](const Value& value) {
                layer.parameters.insert_or_assign(parameter.name, parameter.checked(value));
            }};
}

Control layer_control(Layer& layer, std::string_view key, const ShaderInputs& inputs) {
    const std::span<const Member<Layer>> fields = layer_fields();
    auto index = static_cast<std::size_t>(std::ranges::find(fields, key, &Parameter::name) - fields.begin());
    if (index == fields.size()) {
        std::vector<Parameter> all(fields.begin(), fields.end());
        std::ranges::copy(parameters_of(layer, inputs), std::back_inserter(all));
        const Parameter& parameter = declared(all, key);
        index = static_cast<std::size_t>(&parameter - all.data());
        if (index >= fields.size()) return content_control(layer, parameter);
    }
    Control control = member_control(fields[index], layer);
    control.assign = [&layer, assign = control.assign](const Value& value) {
        const std::string content = layer.content;
        assign(value);
        if (layer.content != content) layer.parameters.clear();
    };
    return control;
}

Control control_at(Show& show, std::string_view path, const ShaderInputs& inputs) {
    constexpr std::string_view looks = "looks.", performers = "performers.";
    if (const std::size_t dot = path.rfind('.'); path.starts_with(performers) && dot >= performers.size()) {
        const std::string_view name = path.substr(performers.size(), dot - performers.size());
        return performer_control(show, show.performers[place_in_cast(show.performers, name)], path.substr(dot + 1));
    }
    if (!path.starts_with(looks) || path.rfind('.') < looks.size()) return setting_control(show, path);
    // A look's name may have dots, so the path is read from its end.
    const std::string_view key = path.substr(path.rfind('.') + 1);
    const std::string_view owner = path.substr(looks.size(), path.rfind('.') - looks.size());
    const std::size_t dot = owner.rfind('.');
    const bool is_look =
        std::ranges::any_of(show.looks, [&](const Look& look) { return lower_case(look.name) == lower_case(owner); });
    const std::optional<double> number = is_look || dot == std::string_view::npos
                                             ? std::nullopt
                                             : number_of_layer(show.looks, owner.substr(0, dot), owner.substr(dot + 1));
    if (!number) return look_control(show, show.looks[show.place_of(owner)], key);
    Look& look = show.looks[show.place_of(owner.substr(0, dot))];
    if (*number < 1 || *number > static_cast<double>(look.layers.size()))
        fail("the look ", excerpt(look.name), " has no layer ", *number);
    return layer_control(look.layers[static_cast<std::size_t>(*number) - 1], key, inputs);
}

std::string merge(const Show& base, const Show& theirs, Show& mine) {
    std::string both;
    const auto is_edited = [&](const std::string& name, const auto& old, const auto& edited, const auto& own) {
        if (edited == old) return false;
        if (own != old && own != edited && !is_live(name)) both += (both.empty() ? "" : ", ") + name;
        return true;
    };
    const auto take = [&](const std::string& name, const auto& old, const auto& edited, const auto& own) {
        return is_edited(name, old, edited, own) ? edited : own;
    };
    const std::string own_cue = mine.settings.look;
    Settings before = base.settings, after = theirs.settings;
    // Once a device has been added or removed, there is no telling which of the others is which.
    const auto take_list = [&](const char* name, auto& old, auto& edited, auto& list) {
        if (old.size() != edited.size() || old.size() != list.size())
            old = edited = list = take(name, old, edited, list);
    };
    take_list("the cameras", before.cameras, after.cameras, mine.settings.cameras);
    take_list("the outputs", before.outputs, after.outputs, mine.settings.outputs);
    for (const PlacedSetting* setting : settings_in(mine.settings))
        setting->store(mine.settings,
                       take(setting->path, setting->get(before), setting->get(after), setting->get(mine.settings)));
    const bool other_looks = is_edited("the looks", base.looks, theirs.looks, mine.looks);
    mine.performers = take("the performers", base.performers, theirs.performers, mine.performers);
    const bool other_cue =
        theirs.settings.look != base.settings.look && theirs.settings.look != cue_among(theirs.looks, base);
    mine.settings.look = own_cue;
    mine.settings.look = cue_among(other_looks ? theirs.looks : mine.looks, other_cue ? theirs : mine);
    if (other_looks) mine.looks = theirs.looks;
    if (std::ranges::count(mine.looks, mine.settings.idle_look, &Look::name) == 0) mine.settings.idle_look.clear();
    return both;
}

}  // namespace followspot
