#pragma once

#include "core/error.h"
#include "gpu/displays.h"

namespace followspot {

/// Which display the kiosk belongs on, as displays come and go. Reads no clock and asks no server.
class ProjectorChoice {
public:
    explicit ProjectorChoice(Notify notify) : notify_(std::move(notify)) {}

    /// The display that `setting` names, which may be off; nothing while it is unplugged. With no name it is the only
    /// display until there is a second, and from then on that one.
    std::optional<DisplayInfo> choose(std::span<const DisplayInfo> displays, const std::string& setting);

private:
    Notify notify_;
    std::string setting_, held_, said_;
};

/// The displays of the second output and on, from their settings. Each may be off. Nothing for one that is unplugged or
/// needs none, and for all if two name the same.
std::vector<std::optional<DisplayInfo>> further_projectors(std::span<const DisplayInfo> displays,
                                                           const DisplayInfo* first, std::vector<std::string> settings);

/// The xrandr command that switches the projector on beside the other displays, as a desktop would; empty if there is
/// nothing to do. On a `bare` server it also sets `rate_hz`, or the fastest rate for zero, and ends mirroring.
std::vector<std::string> switch_on_command(const DisplayInfo& projector, std::span<const DisplayInfo> displays,
                                           double rate_hz, bool bare);

}  // namespace followspot
