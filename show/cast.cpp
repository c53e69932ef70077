#include "show/cast.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

/// Theatre gels, ordered so that neighbours contrast.
constexpr std::array<Colour, 8> gels{{{1, 0.6, 0.2, 1},
                                      {0.3, 0.8, 1, 1},
                                      {1, 0.4, 0.7, 1},
                                      {0.55, 1, 0.5, 1},
                                      {0.7, 0.55, 1, 1},
                                      {1, 0.95, 0.4, 1},
                                      {1, 0.3, 0.25, 1},
                                      {0.3, 1, 0.85, 1}}};

/// `own` is the performer who is to have it, if they are in the cast already.
std::string checked_name(std::span<const Performer> cast, std::string_view typed, const Performer* own) {
    const std::string_view name = trimmed(typed);
    if (name.empty() || name.size() > longest_performer_name)
        fail("a performer's name has 1 to ", longest_performer_name, " bytes");
    // A layer lists names with commas between them.
    if (std::ranges::any_of(name, [](unsigned char letter) { return letter < ' ' || letter == ',' || letter == '"'; }))
        fail("a performer's name cannot have a comma, a double quote, a tab or a line break");
    if (const int other = find_performer(cast, name); other >= 0 && &cast[other] != own)
        fail("another performer is named ", excerpt(cast[other].name));
    return std::string(name);
}

void rename_in(Layer& layer, std::string_view old_name, const std::string& name) {
    std::string list;
    bool selects = false;
    for (const std::string& item : items_of(layer.performers)) {
        const bool same = performer_key(item) == performer_key(old_name);
        selects = selects || same;
        list += text(list.empty() ? "" : ", ", same ? name : item);
    }
    if (selects) layer.performers = list;
}

std::string not_in_cast(std::span<const Performer> cast, std::string_view name) {
    const std::string nearest = suggestion(name, names_of(cast));
    return text("the cast has no performer ", excerpt(name), nearest.empty() ? "; add one of that name" : nearest);
}

}  // namespace

std::span<const Member<Performer>> performer_fields() {
    static const std::vector<Member<Performer>> fields{
        field(&Performer::name, {.name = "name", .help = "The performer's name in layers and OSC messages"}),
        field(&Performer::colour, {.name = "colour", .help = "Their colour in layers with colour_by performer"}),
    };
    return fields;
}

std::size_t place_in_cast(std::span<const Performer> cast, std::string_view name) {
    const int place = find_performer(cast, trimmed(name));
    if (place < 0) fail(not_in_cast(cast, name));
    return place;
}

Performer& add_performer(Show& show, std::string_view name) {
    std::vector<Performer>& cast = show.performers;
    if (cast.size() == max_performers) fail("the limit is ", max_performers, " performers");
    const Colour rarest = std::ranges::min(
        gels, {}, [&](const Colour& gel) { return std::ranges::count(cast, gel, &Performer::colour); });
    cast.push_back({checked_name(cast, name, nullptr), rarest});
    return cast.back();
}

Control performer_control(Show& show, Performer& performer, std::string_view key) {
    const std::span<const Member<Performer>> fields = performer_fields();
    const auto member = std::ranges::find(fields, lower_case(key), &Parameter::name);
    if (member == fields.end()) fail("nothing is named ", excerpt(key), suggestion(key, names_of(fields)));
    Control control{*member, member->get(performer),
                    [&performer, member](const Value& value) { member->assign(performer, value); }};
    if (member->name != "name") return control;
    control.assign = [&show, &performer](const Value& value) {
        const std::string name = checked_name(show.performers, value_text(value), &performer);
        for (Look& look : show.looks) {
            for (Layer& layer : look.layers) rename_in(layer, performer.name, name);
        }
        performer.name = name;
    };
    return control;
}

std::string missing_performer(const Layer& layer, std::span<const Performer> cast) {
    for (const std::string& name : items_of(layer.performers)) {
        if (find_performer(cast, name) < 0) return not_in_cast(cast, name);
    }
    return {};
}

}  // namespace followspot
