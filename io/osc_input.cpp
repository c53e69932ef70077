#include "io/osc_input.h"

#include "core/worker.h"
#include "io/osc_inbox.h"

namespace followspot {
namespace {

/// A thread of its own keeps the port empty, so that no burst overflows it.
class OscInput final : public Input {
public:
    OscInput(const Endpoint& endpoint, const Notify& notify)
        : socket_(UdpSocket::Role::listen, endpoint),
          inbox_(notify),
          warnings_(notify),
          thread_("osc", [this] { receive(); }) {}

    std::vector<Command> take(const Show& show, const ShaderInputs& shader_inputs, TimePoint now) override {
        std::unique_lock lock(mutex_);
        const OscRequests requests = inbox_.take(now);
        lock.unlock();
        std::vector<Command> commands = commands_for(requests, show, shader_inputs, warnings_, now);
        if (requests.status_to.empty() && requests.cue_status_to.empty()) return commands;
        commands.emplace_back(AskHealth{
            [this, receivers = requests.status_to, cue_receivers = requests.cue_status_to](const ShowHealth& health) {
                const OscMessage answer{"/followspot/status",
                                        {health.fps, health.min_fps, health.problem.empty() ? "ok" : health.problem}};
                for (const Endpoint& receiver : receivers) socket_.send(osc_bytes(answer), receiver);
                const OscMessage cues{"/followspot/status/cue",
                                      {health.cue_number, health.cue_name, health.next_number, health.next_name}};
                for (const Endpoint& receiver : cue_receivers) socket_.send(osc_bytes(cues), receiver);
            }});
        return commands;
    }

    Connections connections() const override {
        const std::lock_guard lock(mutex_);
        return {inbox_.connection()};
    }

private:
    void receive() {
        const std::optional<Datagram> datagram = socket_.receive(50ms);
        const std::lock_guard lock(mutex_);
        if (datagram) inbox_.receive(*datagram, Clock::now());
    }

    UdpSocket socket_;
    mutable std::mutex mutex_;
    OscInbox inbox_;
    WarningLimiter warnings_;
    Worker thread_;
};

}  // namespace

std::unique_ptr<Input> listen_for_osc(const std::string& address, int port, const Notify& notify) {
    auto input = about("OSC", [&] { return std::make_unique<OscInput>(local_endpoint(address, port), notify); });
    notify(Severity::info, text("Listening for OSC on UDP port ", port, " of ", address));
    return input;
}

}  // namespace followspot
