#pragma once

#include <memory>

#include "io/input.h"
#include "io/sink.h"

namespace followspot {

/// Gives commands for what it sees happen on stage.
class WatchingInput : public Input {
public:
    /// For tracking to offer the world to. It lives as long as this does.
    virtual Sink& sink() = 0;
};

/// Throws for a wrong zone, event or address, naming the setting.
std::unique_ptr<WatchingInput> watch_zones(const Settings& settings, const Notify& notify);

}  // namespace followspot
