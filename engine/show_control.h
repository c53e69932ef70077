#pragma once

#include <memory>

#include "core/error.h"

namespace followspot {

class LiveShow;

/// A show's side of the network: takes its orders over OSC and sends its tracks, as its `network` settings say.
/// Main thread only. It is the show's one listener to tracks, and must go before the show does.
class ShowControl {
public:
    /// Throws if the OSC port cannot be had or a destination is not HOST:PORT, unless `patient`. Then, and whenever
    /// the settings change later, that is a warning, and the port is tried until it opens.
    ShowControl(LiveShow& live, Notify notify, bool patient = false);
    ShowControl(const ShowControl&) = delete;
    ShowControl& operator=(const ShowControl&) = delete;
    ~ShowControl();

    /// Call it about a hundred times a second. True if OSC has changed the show.
    bool poll();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace followspot
