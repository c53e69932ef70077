#include "show/show_file.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "show/cast.h"
#include "show/cues.h"
#include "show/devices.h"
#include "show/toml.h"
#include "world/venue.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

/// The settings of each camera and of each output are a member of a list.
std::string table_name(std::string_view path) {
    const std::string group(path.substr(0, path.find('.')));
    return group == "camera" || group == "output" ? group + "s" : group;
}

bool is_list(const std::string& table) {
    return table == "cameras" || table == "outputs";
}

std::string key_of(const std::string& path) {
    return path.substr(path.find('.') + 1);
}

/// Turns the files that a show names to and from the form that they have in its text.
struct Folder {
    fs::path path;

    /// Each observer in a list is named as the model is.
    template <typename Convert>
    static Value each_observer(const Value& list, Convert convert) {
        std::string converted;
        for (const std::string& item : items_of(value_text(list)))
            converted += (converted.empty() ? "" : ",") + value_text(convert(*find_setting("model.file"), item));
        return converted;
    }

    Value opened(const Parameter& parameter, const Value& written) const {
        if (parameter.name == "camera.observers") return each_observer(written, std::bind_front(&Folder::opened, this));
        if (!names_file(parameter, written)) return written;
        return (path / std::get<std::string>(written)).lexically_normal().string();
    }

    /// What lies outside the folder does not move with it, and keeps its whole path.
    Value written(const Parameter& parameter, const Value& opened) const {
        if (parameter.name == "camera.observers") return each_observer(opened, std::bind_front(&Folder::written, this));
        if (!names_file(parameter, opened)) return opened;
        const fs::path whole = fs::absolute(std::get<std::string>(opened)).lexically_normal();
        const std::string relative = whole.lexically_relative(path);
        if (relative.starts_with("../")) return whole.string();
        return names_file(parameter, relative) ? relative : "./" + relative;
    }

    /// The folder and the parameter must outlive the entry.
    TomlEntry entry(std::string key, const Parameter& parameter, const Value& value) const {
        const Value text = written(parameter, value);
        return {std::move(key), text, value == parameter.fallback, [this, &parameter, text](const Value& old) {
                    return written(parameter, opened(parameter, parameter.checked(old))) == text;
                }};
    }

    void assign(const TomlEntry& entry, const Control& control) const {
        entry.explain([&] {
            const bool is_file = control.parameter.kind == Parameter::Kind::file;
            control.assign(is_file ? opened(control.parameter, control.parameter.checked(entry.value)) : entry.value);
        });
    }
};

Folder folder_at(const fs::path& folder) {
    return {fs::absolute(folder / ".").lexically_normal()};
}

std::vector<const TomlTable*> members(const TomlTable& parent, std::string_view name, std::size_t most) {
    if (const TomlEntry* entry = parent.find(name); entry != nullptr && !value_text(entry->value).empty())
        entry->explain([&] { fail("expected a section, not a value"); });
    std::vector<const TomlTable*> found;
    for (const TomlTable& table : parent.tables) {
        if (lower_case(table.name) != name) continue;
        if (found.size() == most) fail("line ", table.place.line, ": ", name, ": the limit is ", most);
        found.push_back(&table);
    }
    return found;
}

/// Refuses unknown keys, and sections where values belong.
void expect(const TomlTable& table, std::vector<std::string> keys, const std::string& section = {}) {
    if (!section.empty()) keys.push_back(section);
    table.allow_only(keys);
    for (const TomlTable& member : table.tables) {
        if (lower_case(member.name) != section)
            fail("line ", member.place.line, ": ", member.name, ": expected a value, not a section");
    }
}

Layer read_layer(const TomlTable& table, const Folder& folder) {
    Layer layer;
    expect(table, names_of(layer_fields()), "parameters");
    for (const Member<Layer>& member : layer_fields()) {
        if (const TomlEntry* entry = table.find(member.name)) folder.assign(*entry, layer_control(layer, member.name));
    }
    for (const TomlTable* parameters : members(table, "parameters", 1)) {
        // A shader's inputs are known only once its file is read.
        const bool unknown = layer.content == "shader" && parameters->tables.empty();
        if (!unknown) expect(*parameters, names_of(content_parameters(layer.content)));
        for (const TomlEntry& entry : parameters->entries) {
            if (unknown) {
                layer.parameters[entry.key] = entry.value;
            } else {
                folder.assign(entry, layer_control(layer, entry.key));
            }
        }
    }
    return layer;
}

/// The names and cue numbers so far. Comparing each look with all the others would make a long list slow to open.
struct Taken {
    std::set<std::string> names;
    std::map<std::string, std::string> numbers;  ///< With the name of the look that has each.
};

void read_look(const TomlTable& table, const Folder& folder, Show& show, Taken& taken) {
    Show alone{.looks = {Look()}};
    expect(table, names_of(look_fields()), "layers");
    if (table.find("name") == nullptr) fail("line ", table.place.line, ": this look has no name");
    for (const Member<Look>& member : look_fields()) {
        if (const TomlEntry* entry = table.find(member.name))
            folder.assign(*entry, look_control(alone, alone.looks.front(), member.name));
    }
    Look& look = show.looks.emplace_back(std::move(alone.looks.front()));
    table.find("name")->explain([&] {
        if (!taken.names.insert(lower_case(look.name)).second) fail("another look is named ", excerpt(look.name));
    });
    const auto [holder, is_free] = taken.numbers.emplace(cue_number(show.looks, show.looks.size() - 1), look.name);
    if (!is_free)
        fail("line ", look.number.empty() ? table.place.line : table.find("number")->place.line, ": the cue number ",
             holder->first, " of ", excerpt(look.name), " is taken by ", excerpt(holder->second),
             look.number.empty() ? "; a look with no number has its place in the list" : "");
    for (const TomlTable* layer : members(table, "layers", max_layers))
        look.layers.push_back(read_layer(*layer, folder));
}

void read_performer(const TomlTable& table, const Folder& folder, Show& show) {
    expect(table, names_of(performer_fields()));
    const TomlEntry* name = table.find("name");
    if (name == nullptr) fail("line ", table.place.line, ": this performer has no name");
    name->explain([&] {
        if (!std::holds_alternative<std::string>(name->value)) fail("a performer's name is text in double quotes");
        add_performer(show, std::get<std::string>(name->value));
    });
    if (const TomlEntry* colour = table.find("colour"))
        folder.assign(*colour, performer_control(show, show.performers.back(), "colour"));
}

/// The settings as tables, in the order of their declarations.
std::vector<TomlTable> setting_tables(const Settings& settings, const Folder& folder) {
    std::vector<TomlTable> tables;
    auto table = tables.end();
    std::size_t device = 0;
    for (const PlacedSetting* setting : settings_in(settings)) {
        const std::string name = table_name(setting->name);
        if (std::exchange(device, setting->device) != setting->device || tables.empty() || table->name != name) {
            const auto sibling = std::ranges::find(tables.rbegin(), tables.rend(), name, &TomlTable::name);
            table = tables.insert(device > 0 ? sibling.base() : tables.end(), {name, is_list(name)});
        }
        table->entries.push_back(folder.entry(key_of(setting->name), *setting, setting->get(settings)));
    }
    return tables;
}

/// `group` is the table of the defaults.
void read_settings(const TomlTable& root, const TomlTable& group, const Folder& folder, Show& show) {
    const bool of_cameras = group.name == "cameras";
    const std::vector<const TomlTable*> tables = members(root, group.name,
                                                         !group.listed ? 1
                                                         : of_cameras  ? max_cameras
                                                                       : max_outputs);
    if (group.listed && !tables.empty())
        of_cameras ? show.settings.cameras.resize(tables.size()) : show.settings.outputs.resize(tables.size());
    std::vector<std::string> keys(group.entries.size());
    std::ranges::transform(group.entries, keys.begin(), &TomlEntry::key);
    const std::string prefix = group.name.substr(0, group.name.size() - (group.listed ? 1 : 0)) + ".";
    for (std::size_t index = 0; index < tables.size(); ++index) {
        expect(*tables[index], keys);
        for (const TomlEntry& entry : tables[index]->entries)
            folder.assign(entry, control_at(show, device_path(prefix + entry.key, index)));
    }
}

TomlTable layer_table(const Layer& layer, const Folder& folder) {
    TomlTable table{"layers", true}, parameters{"parameters"};
    for (const Member<Layer>& member : layer_fields())
        table.entries.push_back(folder.entry(member.name, member, member.get(layer)));
    const std::span<const Parameter> declared = content_parameters(layer.content);
    for (const auto& [name, value] : layer.parameters) {
        const auto parameter = std::ranges::find(declared, name, &Parameter::name);
        if (parameter == declared.end() && layer.content != "shader") continue;
        parameters.entries.push_back(parameter == declared.end() ? TomlEntry{name, value}
                                                                 : folder.entry(name, *parameter, value));
        parameters.entries.back().is_default = false;
    }
    table.tables.push_back(std::move(parameters));
    return table;
}

TomlTable look_table(const Look& look, const Folder& folder) {
    TomlTable table{"looks", true};
    for (const Member<Look>& member : look_fields())
        table.entries.push_back(folder.entry(member.name, member, member.get(look)));
    for (const Layer& layer : look.layers) table.tables.push_back(layer_table(layer, folder));
    return table;
}

TomlTable performer_table(const Performer& performer, const Folder& folder) {
    TomlTable table{"performers", true};
    for (const Member<Performer>& member : performer_fields()) {
        table.entries.push_back(folder.entry(member.name, member, member.get(performer)));
        // A colour that is left out depends on the rest of the cast.
        table.entries.back().is_default = false;
    }
    return table;
}

}  // namespace

bool names_file(const Parameter& parameter, const Value& value) {
    const std::string words = value_text(value);
    if (parameter.kind != Parameter::Kind::file || words.empty()) return false;
    if (parameter.name == "output.display" || parameter.name == "output.sound_device" ||
        parameter.name == "output.video_out" || parameter.name.starts_with("network."))
        return false;
    if (is_among(parameter.name, std::array<std::string_view, 3>{"midi.", "timecode.", "link."})) return false;
    const bool has_scheme = words.find(':') < words.find_first_of("/. ");
    if (parameter.name == "camera.source") return lower_case(words) != simulated_source && !has_scheme;
    const bool takes_names = parameter.name == "model.file" || parameter.name == "sim.scene";
    return !takes_names || words.find_first_of("/.") != std::string::npos;
}

std::string section_of(const SettingDeclaration& setting) {
    const std::string name = table_name(setting.name);
    return is_list(name) ? "[[" + name + "]]" : "[" + name + "]";
}

Show parse_show(std::string_view content, const fs::path& folder) {
    const TomlTable root = parse_toml(content);
    check_format(root, "show", show_format);
    const Folder base = folder_at(folder);
    const std::vector<TomlTable> groups = setting_tables({}, base);
    std::vector<std::string> sections = names_of(groups);
    sections.insert(sections.end(), {"format", "performers", "looks"});
    root.allow_only(sections);

    Show show{.looks = {}};
    for (const TomlTable* one : members(root, "performers", max_performers)) read_performer(*one, base, show);
    Taken taken;
    for (const TomlTable* look : members(root, "looks", max_looks)) read_look(*look, base, show, taken);
    if (show.looks.empty()) show.looks = built_in_looks();
    for (const TomlTable& group : groups) read_settings(root, group, base, show);
    if (const std::vector<std::string> problems = device_problems(show.settings); !problems.empty())
        fail(problems.front());
    return show;
}

Show read_show(const fs::path& file) {
    const std::string content = read_toml_text(file);
    return about(file.string(), [&] { return parse_show(content, file.parent_path()); });
}

std::string show_text(const Show& show, const fs::path& folder, std::string_view old_text) {
    const Folder base = folder_at(folder);
    TomlTable root{.entries = {{"format", double{show_format}}}, .tables = setting_tables(show.settings, base)};
    const TomlTable old = parse_toml(old_text);
    std::erase_if(root.tables, [&](const TomlTable& table) {
        const bool has_siblings = (table.name == "cameras" && show.settings.cameras.size() > 1) ||
                                  (table.name == "outputs" && show.settings.outputs.size() > 1);
        return !has_siblings && old.table(table.name) == nullptr &&
               std::ranges::all_of(table.entries, &TomlEntry::is_default);
    });
    for (const Performer& performer : show.performers) root.tables.push_back(performer_table(performer, base));
    if (show.looks != built_in_looks() || old.table("looks") != nullptr) {
        for (const Look& look : show.looks) root.tables.push_back(look_table(look, base));
    }
    return write_toml(root, old_text, old);
}

}  // namespace followspot
