#include "show/look.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "world/detection.h"

namespace followspot {
namespace {

using enum Parameter::Kind;
using Numbers = std::vector<double>;
using Parameters = std::vector<Parameter>;

Parameter amount(const char* name, const char* help, double lowest, double highest, double fallback) {
    return {name, number, help, lowest, highest, {}, fallback};
}

/// The first is the default.
Parameter one_of(const char* name, const char* help, const std::vector<std::string>& choices) {
    return {name, choice, help, 0, 0, choices, choices.front()};
}

Parameters coloured(const char* colour_by, const Numbers& fallback, const Parameters& own) {
    // clang-format off
    Parameters all{
        {"colour", colour, "Its colour; by speed, the colour at rest", 0, 0, {}, fallback},
        {"colour_by", choice, "Whether all have one colour, each object its own, or speed decides", 0, 0, {"fixed", "identity", "speed"}, std::string(colour_by)},
        {"fast_colour", colour, "By speed, the colour at full speed", 0, 0, {}, Numbers{1, 0.35, 0.1, 1}},
        amount("full_speed", "The speed that counts as fast, in output heights a second", 0.01, 20, 1),
    };
    // clang-format on
    all.insert(all.end(), own.begin(), own.end());
    return all;
}

int keypoint_of(std::string_view word) {
    static const std::vector<std::string> names = items_of(
        "nose,left_eye,right_eye,left_ear,right_ear,left_shoulder,right_shoulder,left_elbow,right_elbow,left_wrist,"
        "right_wrist,left_hip,right_hip,left_knee,right_knee,left_ankle,right_ankle");
    const auto named = std::ranges::find(names, lower_case(word));
    if (named != names.end()) return static_cast<int>(named - names.begin());
    const double place = parse_number(word).value_or(-1);
    if (place < 0 || place >= max_keypoints || place != std::floor(place))
        fail(excerpt(word), " is not a keypoint's name or a number below ", max_keypoints, suggestion(word, names));
    return static_cast<int>(place);
}

Member<Layer> keypoints_field() {
    Member<Layer> declared =
        field(&Layer::keypoints, {.name = "keypoints",
                                  .help = "For the shapes keypoint and limb: names or numbers, as in 'nose, "
                                          "left_elbow-left_wrist'; the wrists or the forearms if empty"});
    declared.store = [](Layer& layer, const Value& value) {
        limbs_of(std::get<std::string>(value));
        layer.keypoints = std::get<std::string>(value);
    };
    return declared;
}

}  // namespace

std::span<const Member<Layer>> layer_fields() {
    // clang-format off
    static const std::vector<Member<Layer>> fields{
        field(&Layer::enabled, {.name = "enabled", .help = "Off, the layer is not drawn"}),
        field(&Layer::content, {.name = "content", .help = "What is drawn", .choices = {"spot", "glow", "trail", "particles", "ripples", "skeleton", "label", "image", "video", "shader"}}),
        field(&Layer::file, {"file", file, "The image, video or shader"}),
        field(&Layer::shape, {.name = "shape", .help = "Where on an object the content goes; output is the whole picture", .choices = {"ellipse", "box", "mask", "keypoint", "limb", "quad", "output"}}),
        keypoints_field(),
        field(&Layer::scale, {"scale", number, "The size of the shape; at 1 it fits the object", 0.05, 10}),
        field(&Layer::feather, {"feather", number, "The width of its soft edge, as a share of its radius", 0, 1}),
        field(&Layer::inverse, {.name = "inverse", .help = "Lights everything but the shapes"}),
        field(&Layer::blend, {.name = "blend", .help = "How it joins the layers below", .choices = {"screen", "add", "normal", "multiply", "lighten"}}),
        field(&Layer::opacity, {"opacity", number, "How strongly it is drawn", 0, 1}),
        field(&Layer::classes, {.name = "classes", .help = "The classes that it lights, separated by commas; all if empty"}),
        field(&Layer::zone, {"zone", areas, "Areas of the output in which an object must be; anywhere if empty"}),
        field(&Layer::min_size, {"min_size", number, "The least that an object's longer side may be, in output heights", 0, 4}),
        field(&Layer::max_size, {"max_size", number, "The most that it may be; 0 for no limit", 0, 4}),
    };
    // clang-format on
    return fields;
}

std::span<const Member<Look>> look_fields() {
    static const std::vector<Member<Look>> fields{
        field(&Look::name, {.name = "name", .help = "What cues and OSC call it"}),
        field(&Look::fade_s, {"fade_s", number, "The length of the cross-fade into it", 0, 600}),
        field(&Look::background, {.name = "background", .help = "The colour behind its layers"}),
    };
    return fields;
}

std::span<const Parameter> content_parameters(std::string_view content) {
    // clang-format off
    static const Parameters media = coloured("fixed", {1, 1, 1, 1}, {
        one_of("fit", "Whether it is stretched over the shape, cut to cover it, or shown whole", {"stretch", "cover", "contain"}),
        one_of("rotate", "Turns it clockwise, in degrees", {"0", "90", "180", "270"}),
        {"mirror", toggle, "Swaps its left and right", 0, 0, {}, false}});
    static const std::map<std::string, Parameters, std::less<>> contents{
        {"spot", coloured("fixed", {1, 0.93, 0.8, 1}, {
            amount("hotspot", "How much brighter the middle is than the rim", 0, 1, 0)})},
        {"glow", coloured("fixed", {0.2, 0.75, 1, 1}, {
            amount("width", "Of the bright line, as a share of the shape's radius", 0.01, 1, 0.1),
            amount("halo", "How far the glow spreads from the line, in radii", 0, 3, 0.6),
            amount("pulse_hz", "How often it swells; 0 for never", 0, 10, 0)})},
        {"trail", coloured("fixed", {1, 0.6, 0.2, 1}, {
            amount("length_s", "How long the light stays behind", 0.05, 4, 0.6),
            amount("width", "At its head, as a share of the shape's width", 0.02, 4, 1),
            amount("taper", "How much it narrows toward its end", 0, 1, 0.85)})},
        {"particles", coloured("fixed", {1, 0.65, 0.25, 1}, {
            amount("count", "How many an object has in the air at full speed", 1, 1000, 160),
            amount("at_rest", "The share of those that it has when it stands still", 0, 1, 0.12),
            amount("life_s", "How long each lasts", 0.1, 4, 1.1),
            amount("size", "Of each, in output heights", 0.001, 0.1, 0.012),
            amount("throw", "The share of the object's speed that they leave with", -1, 2, 0.35),
            amount("spread", "The speed at which they scatter, in output heights a second", 0, 2, 0.22),
            amount("gravity", "The pull toward the bottom of the picture, in output heights a second squared", -4, 4, 0.15)})},
        {"ripples", coloured("fixed", {0.35, 0.75, 1, 1}, {
            amount("rate_hz", "Rings a second", 0.1, 8, 2.5),
            amount("life_s", "How long each lasts", 0.1, 4, 1.6),
            amount("reach", "How far each spreads beyond the shape, in output heights", 0.01, 1, 0.16),
            amount("width", "Of each, in output heights", 0.001, 0.1, 0.012)})},
        {"skeleton", coloured("fixed", {0.4, 0.9, 1, 1}, {
            amount("width", "Of the bones, as a share of the object's size", 0.002, 0.2, 0.025),
            amount("joints", "The size of the joints, in bone widths", 0, 5, 1.8)})},
        {"label", coloured("fixed", {1, 1, 1, 1}, {
            {"text", Parameter::Kind::text, "What it says; {class} and {id} stand for the object's", 0, 0, {}, std::string("{class} {id}")},
            {"font", Parameter::Kind::text, "An installed family, and a style if wanted", 0, 0, {}, std::string("sans-serif:bold")},
            amount("height", "Of a line, in output heights", 0.01, 1, 0.05),
            {"offset", point, "From the middle of the shape, right and down, in its half-sizes", -10, 10, {}, Numbers{0, 0}}})},
        {"image", media},
        {"video", media},
    };
    // clang-format on
    const auto found = contents.find(content);
    return found != contents.end() ? found->second : std::span<const Parameter>();
}

Value parameter_of(const Layer& layer, const Parameter& parameter) {
    const auto found = layer.parameters.find(parameter.name);
    try {
        return found != layer.parameters.end() ? parameter.checked(found->second) : parameter.fallback;
    } catch (const Error&) {
        // It was meant for a content that the layer had before.
        return parameter.fallback;
    }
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

std::vector<Look> built_in_looks() {
    using Values = std::map<std::string, Value>;
    const Values own_colours{{"colour_by", std::string("identity")}};
    const Layer pool{.scale = 1.4, .feather = 0.45, .parameters = own_colours};
    // An object that gets no light is lost on a dark stage, so every look leaves some on it.
    const Layer faint{.shape = "mask", .scale = 1.05, .opacity = 0.2};
    const Layer tight{.scale = 1.15, .feather = 0.5};
    const Values night{{"colour", Numbers{0.25, 0.35, 0.9, 1}}};
    return {
        {.name = "spots", .layers = {pool}},
        {.name = "outlines",
         .layers = {faint, {.shape = "mask", .scale = 1.1, .content = "glow", .parameters = own_colours}}},
        {.name = "comets", .layers = {{.content = "trail", .parameters = own_colours}, tight}},
        {.name = "sparks", .layers = {tight, {.content = "particles", .blend = "add"}}},
        {.name = "ripples", .layers = {{.content = "ripples"}, tight}},
        {.name = "skeletons", .layers = {faint, {.content = "skeleton", .parameters = own_colours}}},
        {.name = "labels", .layers = {pool, {.content = "label", .parameters = {{"offset", Numbers{0, -1.7}}}}}},
        {.name = "silhouettes", .layers = {{.shape = "mask", .feather = 0.1, .parameters = own_colours}}},
        {.name = "shadows",
         .layers = {{.shape = "mask", .scale = 1.05, .feather = 0.1, .inverse = true, .parameters = night}, faint}},
    };
}

}  // namespace followspot
