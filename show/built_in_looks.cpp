#include "show/built_in_looks.h"

namespace followspot {
namespace {

using Numbers = std::vector<double>;
using Values = std::map<std::string, Value>;
using namespace std::string_literals;

/// Light on the body itself, which the camera needs as much as the audience does. Where two outlines
/// overlap it is no brighter.
Layer body_light(Numbers colour, double opacity) {
    return {.shape = "mask",
            .feather = 0.06,
            .blend = "lighten",
            .opacity = opacity,
            .parameters = {{"colour", std::move(colour)}}};
}

Layer on_outline(const char* content, Values parameters = {}, const char* blend = "screen") {
    return {.shape = "mask", .content = content, .blend = blend, .parameters = std::move(parameters)};
}

}  // namespace

std::vector<Look> plain_looks() {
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

std::vector<Look> stage_looks() {
    const Layer warm = body_light({1, 0.78, 0.5, 1}, 0.6), cool = body_light({0.75, 0.86, 1, 1}, 0.6);
    const Layer white = body_light({1, 0.96, 0.9, 1}, 0.75);
    const Values ink{{"colour", Numbers{0.1, 0.55, 1, 1}},
                     {"colour_by", "speed"s},
                     {"fast_colour", Numbers{1, 0.15, 0.5, 1}},
                     {"amount", 1.3},
                     {"at_rest", 0.4},
                     {"full_speed", 0.9},
                     {"stir", 1.5},
                     {"linger_s", 4.0},
                     {"rise", 0.0},
                     {"curl", 0.25}};
    const Values fire{{"colour", Numbers{1, 0.47, 0.17, 1}},
                      {"amount", 7.0},
                      {"at_rest", 0.7},
                      {"linger_s", 0.3},
                      {"rise", 1.6},
                      {"stir", 0.6},
                      {"curl", 0.6},
                      {"burn", 0.8}};
    const Layer feet{.shape = "keypoint", .keypoints = "left_ankle, right_ankle", .scale = 0.7, .content = "water"};
    return {
        {.name = "embers", .layers = {warm, on_outline("embers", {}, "add")}},
        {.name = "smoke", .layers = {warm, on_outline("fluid")}},
        {.name = "water", .layers = {feet, cool}},
        {.name = "ribbons", .layers = {white, {.shape = "keypoint", .content = "ribbons"}}},
        {.name = "echoes", .layers = {on_outline("echoes"), white}},
        {.name = "leaves", .layers = {on_outline("leaves", {}, "normal"), white}},
        {.name = "threads", .layers = {cool, {.content = "threads"}}},
        {.name = "ink", .layers = {on_outline("fluid", ink), white}},
        {.name = "rain", .layers = {cool, on_outline("rain", {}, "add")}},
        {.name = "aura", .layers = {on_outline("contours"), warm}},
        {.name = "lattice", .layers = {on_outline("lattice"), white}},
        {.name = "fire", .layers = {body_light({0.9, 0.25, 0.08, 1}, 0.35), on_outline("fluid", fire)}},
    };
}

std::vector<Look> built_in_looks() {
    std::vector<Look> looks = plain_looks();
    for (Look& look : stage_looks()) looks.push_back(std::move(look));
    return looks;
}

}  // namespace followspot
