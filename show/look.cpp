#include "show/look.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "show/effect.h"
#include "show/pin.h"
#include "show/timecode.h"
#include "show/transport.h"
#include "world/detection.h"

namespace followspot {
namespace {

using enum Parameter::Kind;

std::vector<std::string> effect_names() {
    std::vector<std::string> names;
    names.reserve(effects().size());
    for (const Effect& effect : effects()) names.emplace_back(effect.name);
    return names;
}

int keypoint_of(std::string_view word) {
    static const std::vector<std::string> names = items_of(
        "nose,left_eye,right_eye,left_ear,right_ear,left_shoulder,right_shoulder,left_elbow,right_elbow,left_wrist,"
        "right_wrist,left_hip,right_hip,left_knee,right_knee,left_ankle,right_ankle");
    std::string meant = lower_case(word);
    std::ranges::replace(meant, ' ', '_');
    // What people call the parts that these keypoints mark.
    for (const auto& [common, own] : {std::pair{"hand", "wrist"}, {"foot", "ankle"}, {"head", "nose"}}) {
        if (meant.ends_with(common)) meant.replace(meant.rfind(common), std::string::npos, own);
    }
    const auto named = std::ranges::find(names, meant);
    if (named != names.end()) return static_cast<int>(named - names.begin());
    const double index = parse_number(word).value_or(-1);
    if (index < 0 || index >= max_keypoints || index != std::floor(index))
        fail(excerpt(word), " is not a keypoint's name or a number below ", max_keypoints, suggestion(word, names));
    return static_cast<int>(index);
}

Member<Look> timecode_field() {
    Member<Look> declared = field(
        &Look::timecode, {.name = "timecode", .help = "The cue fires when the timecode reaches this: HH:MM:SS:FF"});
    declared.store = [](Look& look, const Value& value) {
        const std::string_view typed = trimmed(std::get<std::string>(value));
        look.timecode = typed.empty() ? "" : timecode_text(parse_timecode(typed));
    };
    return declared;
}

}  // namespace

std::span<const Member<Layer>> layer_fields() {
    // clang-format off
    static const std::vector<Member<Layer>> fields{
        field(&Layer::name, {.name = "name", .help = "The layer's name. Layers with the same name in different looks carry on from each other"}),
        field(&Layer::enabled, {.name = "enabled", .help = "Turn off to hide the layer"}),
        field(&Layer::persist, {.name = "persist", .help = "Keep the layer in all later cues, until one has a layer of the same name"}),
        field(&Layer::content, {.name = "content", .help = "The effect that the layer draws", .choices = effect_names()}),
        field(&Layer::file, {"file", file, "The image, video or shader file"}),
        field(&Layer::shape, {.name = "shape", .help = "The area of each object that is lit. The shape output fills the whole projection, between joins one object to the next, and pin stays at its corners", .choices = {"ellipse", "box", "mask", "keypoint", "limb", "quad", "output", "torso", "between", "pin"}}),
        checked_field(&Layer::keypoints, limbs_of, {.name = "keypoints", .help = "For the shapes keypoint, limb and between: keypoint names or numbers, as in 'nose, left_elbow-left_wrist'. Empty means the wrists, the forearms, or the centres"}),
        checked_field(&Layer::corners, pinned_corners, {.name = "corners", .help = "For the shape pin: X,Y of the content's top left, top right, bottom right and bottom left, from 0,0 to 1,1 across the output. Empty means all of it"}),
        field(&Layer::surface, {.name = "surface", .help = "For the shape pin: the name of one of the venue's surfaces, in place of corners"}),
        field(&Layer::scale, {"scale", number, "Size of the shape; 1 fits the object", 0.05, 10}),
        field(&Layer::stretch, {"stretch", number, "Width of the shape, as a multiple of its usual width", 0.05, 10}),
        field(&Layer::turn, {"turn", number, "Turns the shape clockwise about its centre, in degrees", -360, 360}),
        field(&Layer::offset_x, {"offset_x", number, "Moves the shape to the right; 1 is from its centre to its edge at scale 1", -20, 20}),
        field(&Layer::offset_y, {"offset_y", number, "Moves the shape down; 1 is from its centre to its edge at scale 1", -20, 20}),
        field(&Layer::feather, {"feather", number, "Width of the soft edge, as a fraction of the shape's radius", 0, 1}),
        field(&Layer::inverse, {.name = "inverse", .help = "Light everything except the shapes"}),
        field(&Layer::blend, {.name = "blend", .help = "Blend mode with the layers below", .choices = {"screen", "add", "normal", "multiply", "lighten"}}),
        field(&Layer::opacity, {"opacity", number, "Opacity of the layer; 0 is invisible", 0, 1}),
        field(&Layer::classes, {.name = "classes", .help = "Light only objects of these classes, separated by commas. Empty means all"}),
        field(&Layer::performers, {.name = "performers", .help = "Light only these performers of the cast, separated by commas. Empty means anyone, named or not"}),
        field(&Layer::zone, {"zone", areas, "Light only objects inside these areas of the output. Empty means anywhere"}),
        field(&Layer::min_size, {"min_size", number, "Ignore objects whose longer side is below this, in output heights", 0, 4}),
        field(&Layer::max_size, {"max_size", number, "Ignore objects whose longer side is above this, in output heights; 0 for no limit", 0, 4}),
    };
    // clang-format on
    return fields;
}

std::span<const Member<Look>> look_fields() {
    // clang-format off
    static const std::vector<Member<Look>> fields{
        field(&Look::name, {.name = "name", .help = "The look's name in cues and OSC messages"}),
        field(&Look::number, {.name = "number", .help = "The cue's number, such as 12 or 12.5; by default its place in the list"}),
        field(&Look::notes, {.name = "notes", .help = "Notes for the operator, such as when to go"}),
        field(&Look::wait_s, {"wait_s", number, "The time from GO until this cue starts to fade in, in seconds", 0, 3600}),
        field(&Look::follow_s, {"follow_s", number, "The next cue fires by itself this many seconds after this one starts; -1 waits for GO. After the last cue comes the first", -1, 86400}),
        timecode_field(),
        field(&Look::fade_s, {"fade_s", number, "Cross-fade time into this look, in seconds", 0, 600}),
        field(&Look::background, {.name = "background", .help = "Background colour, behind the layers"}),
    };
    // clang-format on
    return fields;
}

std::span<const Parameter> content_parameters(std::string_view content) {
    const Effect* effect = find_effect(content);
    if (effect == nullptr || effect->media == Effect::Media::shader) return {};
    return effect->media == Effect::Media::video ? parameters_with_transport(*effect) : effect->parameters;
}

Value parameter_of(const Layer& layer, const Parameter& parameter) {
    const auto found = layer.parameters.find(parameter.name);
    try {
        return found != layer.parameters.end() ? parameter.checked(found->second) : parameter.fallback;
    } catch (const Error&) {
        // The value was set for the layer's previous effect.
        return parameter.fallback;
    }
}

Value parameter_named(const Layer& layer, std::string_view name) {
    const std::span<const Parameter> parameters = content_parameters(layer.content);
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    if (found == parameters.end()) fail("the effect ", layer.content, " has no parameter ", name);
    return parameter_of(layer, *found);
}

std::vector<Limb> limbs_of(std::string_view keypoints) {
    const std::vector<std::string> items = items_of(keypoints);
    if (items.size() > max_limbs) fail("the limit is ", max_limbs, " keypoints or limbs");
    std::vector<Limb> limbs;
    limbs.reserve(items.size());
    for (const std::string& item : items) {
        const std::vector<std::string_view> ends = split(item, '-');
        if (ends.size() > 2) fail(excerpt(item), " is not a limb: give two keypoints with a dash between them");
        limbs.push_back({keypoint_of(ends.front()), keypoint_of(ends.back())});
    }
    return limbs;
}

}  // namespace followspot
