#pragma once

#include <gmock/gmock.h>

#include "engine/live_show.h"
#include "tests/support/files.h"
#include "tests/support/peers.h"

namespace followspot::test {

/// In the image of `film_patches`, which is 320x180.
inline constexpr std::array<Vec2, 2> patches{{{64, 48}, {240, 120}}};

/// A recording of two white patches that stand still.
std::string film_patches(const Scratch& scratch);

/// Headless, with previews and the simulator.
LiveOptions headless_options();

/// Polls a show until the condition holds.
bool run_until(LiveShow& live, const std::function<bool()>& condition);

/// Until every change has been applied or has failed.
bool settle(LiveShow& live);

/// A show that lights the two patches, and listens for OSC.
class LiveFixture : public testing::Test {
protected:
    explicit LiveFixture(LiveOptions options = headless_options());

    bool soon(const std::function<bool()>& condition) { return run_until(live, condition); }
    void set(const std::string& path, const Value& value) { live.execute(SetValue{path, value}); }
    void set(const std::string& path, const char* value) { set(path, std::string(value)); }

    EngineStatus status() { return live.engine().status(); }
    Settings running() const { return live.control()->running; }
    std::string said() const { return messages.all.copy(); }
    bool is_lit(Vec2 place = patches[0]) const;

    /// Over OSC. All that was sent before has been carried out when the answer comes.
    OscMessage ask_status();

    Scratch scratch;
    Messages messages;
    Peer desk;
    int port = free_port();
    Show first;
    LiveShow live;
};

}  // namespace followspot::test
