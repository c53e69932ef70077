#pragma once

#include "core/time.h"
#include "io/connection.h"
#include "show/command.h"

namespace followspot {

/// Something outside the program that gives the show commands.
class Input {
public:
    Input() = default;
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;
    virtual ~Input() = default;

    /// What has come since the last call, for the show as it is now. On the control thread, so it must not wait.
    virtual std::vector<Command> take(const Show& show, const ShaderInputs& shader_inputs, TimePoint now) = 0;

    /// On the control thread.
    virtual Connections connections() const = 0;
};

}  // namespace followspot
