#include "show/transport.h"

#include "show/effect.h"

namespace followspot {

std::span<const Member<Transport>> transport_fields() {
    using enum Parameter::Kind;
    constexpr double day_s = 86400;
    // clang-format off
    static const std::vector<Member<Transport>> fields{
        field(&Transport::play, {.name = "play", .help = "At the clip's end: start again, disappear, hold the last frame, or run back to the start", .choices = {"loop", "once", "hold", "back_and_forth"}}),
        field(&Transport::start, {.name = "start", .help = "When the clip starts: when it is first on show, at each cue that has it, when the first object appears or enters the layer's zone, or for each such object on its own", .choices = {"visible", "cue", "first_object", "each_object"}}),
        field(&Transport::in_s, {"in_s", number, "The in point, in seconds from the clip's start", 0, day_s}),
        field(&Transport::out_s, {"out_s", number, "The out point, in seconds from the clip's start; 0 is its end", 0, day_s}),
        field(&Transport::speed, {"speed", number, "Playing speed; 1 is the clip's own", 0, 8}),
        field(&Transport::paused, {.name = "paused", .help = "Holds the frame that is showing"}),
        field(&Transport::seek_s, {"seek_s", number, "A change jumps to this time in the clip, and it starts from there next time; 0 is the in point", 0, day_s}),
        field(&Transport::volume, {"volume", number, "Level of the clip's sound; 0 is silent", 0, 1}),
        field(&Transport::sequence_fps, {"sequence_fps", number, "Frames a second, if the file is the first of a set of numbered stills", 0.1, 240}),
    };
    // clang-format on
    return fields;
}

std::span<const Parameter> parameters_with_transport(const Effect& effect) {
    static const auto by_effect = [] {
        std::map<std::string_view, std::vector<Parameter>> all;
        for (const Effect& one : effects()) {
            if (one.media != Effect::Media::video) continue;
            std::vector<Parameter>& parameters = all[one.name] = one.parameters;
            parameters.insert(parameters.end(), transport_fields().begin(), transport_fields().end());
        }
        return all;
    }();
    return by_effect.at(effect.name);
}

Transport transport_of(const Layer& layer) {
    Transport transport;
    for (const Member<Transport>& declared : transport_fields())
        declared.store(transport, parameter_of(layer, declared));
    return transport;
}

}  // namespace followspot
