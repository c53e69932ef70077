#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "io/action.h"
#include "io/oscquery.h"
#include "show/cast.h"
#include "show/cues.h"

namespace followspot {
namespace {

using Json = nlohmann::json;

constexpr int no_value = 0, write_only = 2, read_and_write = 3;
constexpr std::array<std::string_view, 7> attributes{"FULL_PATH", "CONTENTS", "TYPE",       "ACCESS",
                                                     "VALUE",     "RANGE",    "DESCRIPTION"};

std::string colour_text(const std::vector<double>& parts) {
    std::string words = "#";
    for (const double part : parts) {
        const long level = std::lround(std::clamp(part, 0.0, 1.0) * 255);
        for (const long digit : {level / 16, level % 16}) words += "0123456789ABCDEF"[digit];
    }
    return words;
}

/// Only the part of the tree that lies at or below one address.
class Tree {
public:
    explicit Tree(std::string_view address) : address_(address) {
        while (address_.ends_with('/')) address_.pop_back();
    }

    /// Null if nothing is there.
    const Json& root() const { return root_; }

    void add_command(const std::string& path, const std::string& help) {
        if (Json* node = node_at(path)) node->update({{"TYPE", "N"}, {"ACCESS", write_only}, {"DESCRIPTION", help}});
    }

    void add(const std::string& path, const Control& control) {
        const Parameter& parameter = control.parameter;
        Json* node = has_remote_access(parameter) ? node_at(path) : nullptr;
        if (node == nullptr) return;
        node->update({{"ACCESS", read_and_write}, {"DESCRIPTION", parameter.help}});
        Value value;
        try {
            value = parameter.checked(control.value);
        } catch (const Error&) {
            value = parameter.fallback;  // It was set for the layer's previous effect.
        }
        const auto set = [&](const char* type, const Json& values) {
            node->update({{"TYPE", type}, {"VALUE", values}});
        };
        using enum Parameter::Kind;
        switch (parameter.kind) {
            case toggle: return set("T", Json::array({std::get<bool>(value)}));
            case colour: return set("r", Json::array({colour_text(std::get<std::vector<double>>(value))}));
            case point: return set("ff", std::get<std::vector<double>>(value));
            case whole: set("i", Json::array({std::lround(std::get<double>(value))})); break;
            case number: set("f", Json::array({std::get<double>(value)})); break;
            default: set("s", Json::array({value_text(value)}));
        }
        if (parameter.kind == choice) (*node)["RANGE"] = Json::array({{{"VALS", parameter.choices}}});
        if (parameter.kind == whole || parameter.kind == number)
            (*node)["RANGE"] = Json::array({{{"MIN", parameter.lowest}, {"MAX", parameter.highest}}});
    }

private:
    /// Null for one that is not asked for, or whose name OSC does not allow.
    Json* node_at(const std::string& path) {
        std::string full = "/followspot/" + path;
        std::ranges::replace(full, ' ', '_');
        if (!(full + '/').starts_with(address_ + '/') || full.find_first_of("#*,?[]{}") != std::string::npos)
            return nullptr;
        Json* node = &root_;
        for (std::size_t end = address_.size();;) {
            if (node->is_null())
                *node = {{"FULL_PATH", full.substr(0, std::max<std::size_t>(end, 1))}, {"ACCESS", no_value}};
            if (end == full.size()) return node;
            const std::size_t start = end + 1;
            end = std::min(full.find('/', start), full.size());
            node = &(*node)["CONTENTS"][full.substr(start, end - start)];
        }
    }

    std::string address_;
    Json root_;
};

void add_look(Show& show, Look& look, const ShaderInputs& inputs, Tree& tree) {
    const std::string start = text("looks/", look.name, '/');
    for (const Member<Look>& member : look_fields())
        tree.add(start + member.name, look_control(show, look, member.name));
    for (std::size_t index = 0; index < look.layers.size(); ++index) {
        Layer& layer = look.layers[index];
        const std::string own = text(start, index + 1, '/');
        for (const Member<Layer>& member : layer_fields()) tree.add(own + member.name, {member, member.get(layer)});
        for (const Parameter& parameter : parameters_of(layer, inputs))
            tree.add(own + parameter.name, content_control(layer, parameter));
    }
}

Json tree_at(Show& show, const ShaderInputs& inputs, std::string_view address) {
    Tree tree(address);
    tree.add_command("go", "Fires the next cue");
    tree.add_command("back", "Fades to the cue before");
    tree.add_command("fade_out", "Fades to black until the next cue");
    for (const char* name : {"dimmer", "blackout", "freeze", "look"})
        tree.add(name, control_at(show, text("master.", name)));
    for (const SettingDeclaration& setting : setting_declarations()) {
        std::string path = setting.name;
        std::ranges::replace(path, '.', '/');
        tree.add(path, control_at(show, setting.name));
    }
    const auto is_one_part = [](const std::string& name) { return name.find('/') == std::string::npos; };
    for (const Performer& performer : show.performers) {
        if (is_one_part(performer.name))
            tree.add(text("performers/", performer.name, "/colour"),
                     control_at(show, text("performers.", performer.name, ".colour")));
    }
    for (std::size_t place = 0; place < show.looks.size(); ++place) {
        Look& look = show.looks[place];
        tree.add_command(text("cue/", cue_number(show.looks, place), "/start"), "Fires " + look.name);
        tree.add_command(text("cue/", cue_number(show.looks, place), "/load"), "Has GO fire " + look.name);
        if (place < most_queried_looks && is_one_part(look.name)) add_look(show, look, inputs, tree);
    }
    return tree.root();
}

Json host_info(const Settings& settings) {
    Json info{{"NAME", "Followspot"}, {"OSC_PORT", settings.osc_port}, {"OSC_TRANSPORT", "UDP"}};
    // With no address a controller uses the one that it has asked.
    if (settings.osc_address != "0.0.0.0" && settings.osc_address != "::")
        info["OSC_IP"] = local_endpoint(settings.osc_address, 0).host();
    for (const char* extension : {"ACCESS", "VALUE", "RANGE", "DESCRIPTION"}) info["EXTENSIONS"][extension] = true;
    return info;
}

std::string text_of(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

QueryAnswer answer_query(Show show, const ShaderInputs& inputs, std::string_view address,
                         const std::string& attribute) {
    constexpr unsigned found = 200, no_content = 204, bad_request = 400, not_found = 404;
    if (attribute == "HOST_INFO") return {found, text_of(host_info(show.settings))};
    if (!attribute.empty() && std::ranges::count(attributes, attribute) == 0) return {bad_request};
    const Json node = tree_at(show, inputs, address);
    if (node.is_null()) return {not_found};
    if (attribute.empty()) return {found, text_of(node)};
    return node.contains(attribute) ? QueryAnswer{found, text_of({{attribute, node[attribute]}})}
                                    : QueryAnswer{no_content};
}

}  // namespace followspot
