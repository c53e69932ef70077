#pragma once

#include <memory>

#include "io/dmx_patch.h"
#include "io/input.h"

namespace followspot {

/// Turns one protocol's packets into commands. Reads no clock. One thread at a time.
class DmxReceiver {
public:
    /// Throws for a wrong patch or a wrong action, naming the setting.
    DmxReceiver(DmxProtocol protocol, const DmxSettings& settings, const Notify& notify);

    /// True for a poll that should be answered.
    bool receive(std::string_view bytes, const std::string& host, TimePoint now);

    std::vector<Command> take(const Show& show, const ShaderInputs& inputs, TimePoint now);

    int universe() const { return universe_; }
    bool has_signal() const { return has_signal_; }
    Connection connection() const;

private:
    DmxProtocol protocol_;
    int universe_;
    Notify notify_;
    Connection connection_;
    DmxMerger merger_{protocol_};
    PatchFollower follower_;
    std::vector<Action> on_loss_;
    ActionRunner runner_;
    WarningLimiter warnings_;
    bool has_signal_ = false;
    std::optional<int> other_universe_;
    TimePoint answer_at_;
};

/// Listens on the protocol's port of `network.osc_address`. Throws as the receiver does, or if the port cannot be had.
std::unique_ptr<Input> listen_for_dmx(DmxProtocol protocol, const Settings& settings, const Notify& notify);

}  // namespace followspot
