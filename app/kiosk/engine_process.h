#pragma once

#include <sys/types.h>

#include "app/kiosk/link.h"
#include "core/error.h"

namespace followspot {

/// The kiosk's engine: this program again, with the same arguments. Main thread only.
class EngineProcess {
public:
    /// Each line of its standard error goes to `notify`. Throws if it cannot be started.
    EngineProcess(const EngineCommand& command, int memory, Notify notify);
    EngineProcess(const EngineProcess&) = delete;
    EngineProcess& operator=(const EngineProcess&) = delete;

    /// Kills it, if it still runs.
    ~EngineProcess();

    void order(const EngineCommand& command) const { send_packet(link_, command); }
    std::optional<Heartbeat> next_heartbeat() const { return receive_packet<Heartbeat>(link_); }

    /// Passes on its messages. Once it has ended, returns its status as `waitpid` gives it.
    std::optional<int> poll();

    /// Asks it to end in good order, and blocks until it has or `patience` is over. Returns as `poll` does.
    std::optional<int> stop(Duration patience);

private:
    std::optional<int> wait_for(Duration patience);
    void pass_on_messages();

    Notify notify_;
    pid_t process_ = 0;
    int link_ = -1, messages_ = -1;
    std::string line_;
    std::optional<int> status_;
};

}  // namespace followspot
