#include "core/look.h"

namespace followspot {

using enum Parameter::Kind;

std::span<const Member<Layer>> layer_fields() {
    // clang-format off
    static const std::vector<Member<Layer>> fields{
        field(&Layer::enabled, {.name = "enabled", .help = "Off, the layer is not drawn"}),
        field(&Layer::classes, {.name = "classes", .help = "The classes that it lights, separated by commas; all if empty"}),
        field(&Layer::zone, {"zone", areas, "Areas of the output in which an object must be; anywhere if empty"}),
        field(&Layer::shape, {.name = "shape", .help = "Where on an object the content goes", .choices = {"ellipse"}}),
        field(&Layer::content, {.name = "content", .help = "What is drawn", .choices = {"spot"}}),
        field(&Layer::file, {"file", file, "The image, video or shader"}),
        field(&Layer::blend, {.name = "blend", .help = "How it joins the layers below", .choices = {"screen"}}),
        field(&Layer::opacity, {"opacity", number, "How strongly it is drawn", 0, 1}),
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

std::span<const Parameter> content_parameters(std::string_view /*content*/) {
    return {};
}

std::vector<Look> built_in_looks() {
    return {{.name = "spots", .layers = {Layer()}}};
}

}  // namespace followspot
