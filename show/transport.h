#pragma once

#include "show/look.h"

namespace followspot {

struct Effect;

/// How a layer plays its video. `transport_fields` says what each member means.
struct Transport {
    // A change to one of these starts the clip afresh.
    std::string play = "loop";
    std::string start = "visible";
    double in_s = 0;
    double out_s = 0;
    double sequence_fps = 30;

    // These act on it as it plays.
    double speed = 1;
    bool paused = false;
    double seek_s = 0;
    double volume = 0;
};

std::span<const Member<Transport>> transport_fields();

/// For an effect that draws video: its own parameters, and then those fields.
std::span<const Parameter> parameters_with_transport(const Effect& effect);

/// From the layer's parameters.
Transport transport_of(const Layer& layer);

}  // namespace followspot
