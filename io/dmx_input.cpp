#include "io/dmx_input.h"

#include <arpa/inet.h>

#include "core/worker.h"

namespace followspot {
namespace {

const char* name_of(DmxProtocol protocol) {
    return protocol == DmxProtocol::artnet ? "Art-Net" : "sACN";
}

/// A thread of its own keeps the port empty, since a desk sends every universe of the house.
class DmxInput final : public Input {
public:
    DmxInput(DmxProtocol protocol, const DmxSettings& settings, const Endpoint& endpoint, const Notify& notify)
        : receiver_(protocol, settings, notify), socket_(UdpSocket::Role::listen_to_all, endpoint) {
        if (protocol == DmxProtocol::sacn) socket_.join(sacn_group(receiver_.universe()));
        thread_.emplace("dmx", [this] { receive(); });
    }

    std::vector<Command> take(const Show& show, const ShaderInputs& shader_inputs, TimePoint now) override {
        const std::lock_guard lock(mutex_);
        return receiver_.take(show, shader_inputs, now);
    }

    Connections connections() const override {
        const std::lock_guard lock(mutex_);
        return {receiver_.connection()};
    }

private:
    void receive() {
        const std::optional<Datagram> datagram = socket_.receive(50ms);
        if (!datagram) return;
        const std::string host = datagram->sender.host();
        std::unique_lock lock(mutex_);
        if (!receiver_.receive(datagram->bytes, host, Clock::now())) return;
        const bool has_signal = receiver_.has_signal();
        lock.unlock();
        // The route to the desk tells which of our addresses it can reach.
        const std::string own_host = UdpSocket(UdpSocket::Role::talk, datagram->sender).local().host();
        std::array<std::uint8_t, 4> own{};
        inet_pton(AF_INET, own_host.c_str(), own.data());
        socket_.send(artnet_poll_reply(own, receiver_.universe(), has_signal), datagram->sender);
    }

    mutable std::mutex mutex_;
    DmxReceiver receiver_;
    UdpSocket socket_;
    std::optional<Worker> thread_;
};

}  // namespace

DmxReceiver::DmxReceiver(DmxProtocol protocol, const DmxSettings& settings, const Notify& notify)
    : protocol_(protocol),
      universe_(protocol == DmxProtocol::artnet ? settings.artnet_universe : settings.sacn_universe),
      notify_(notify),
      connection_{text(name_of(protocol), " universe ", universe_)},
      follower_(about("dmx.patch", [&] { return parse_patch(settings); })),
      on_loss_(about("dmx.on_loss", [&] { return parse_actions(settings.on_loss); })),
      runner_(name_of(protocol), notify),
      warnings_(notify) {}

bool DmxReceiver::receive(std::string_view bytes, const std::string& host, TimePoint now) {
    using enum DmxPacket::Kind;
    constexpr Duration answer_interval = 20ms;
    const auto drop = [&](const auto&... cause) {
        ++connection_.dropped;
        warnings_.add(now, [&] { return text(name_of(protocol_), " from ", host, ": ", cause...); });
    };
    std::optional<DmxPacket> packet = protocol_ == DmxProtocol::artnet ? parse_artnet(bytes) : parse_sacn(bytes);
    if (!packet) {
        drop("a malformed packet");
    } else if (packet->kind == poll && now >= answer_at_) {
        answer_at_ = now + answer_interval;
        return true;
    } else if (packet->kind == levels && packet->universe != universe_) {
        other_universe_ = packet->universe;
    } else if (packet->kind == levels || (packet->kind == goodbye && packet->universe == universe_)) {
        if (protocol_ == DmxProtocol::artnet) packet->source.insert(0, host);
        switch (merger_.receive(*packet, now)) {
            case DmxMerger::Verdict::out_of_order: ++connection_.dropped; break;
            case DmxMerger::Verdict::too_many_sources:
                drop("past the limit of ", DmxMerger::most_sources, " senders");
                break;
            case DmxMerger::Verdict::taken:
                connection_.note(
                    text(packet->levels.size(), " channels from ", packet->name.empty() ? host : packet->name), now);
        }
        if (const std::optional<DmxLevels> merged = merger_.levels(now)) follower_.receive(*merged);
    }
    return false;
}

std::vector<Command> DmxReceiver::take(const Show& show, const ShaderInputs& inputs, TimePoint now) {
    std::vector<Command> commands;
    const std::optional<DmxLevels> levels = merger_.levels(now);
    if (levels) follower_.receive(*levels);
    for (const PatchFollower::Change& change : follower_.take()) {
        runner_.attempt(change.entry->words, now, [&] {
            if (auto command = command_for(*change.entry, change.level, show, inputs))
                commands.push_back(std::move(*command));
        });
    }
    if (std::exchange(has_signal_, levels.has_value()) == levels.has_value()) return commands;
    notify_(levels ? Severity::info : Severity::warning,
            connection_.name + (levels ? " is arriving" : ": the signal is lost"));
    if (levels || on_loss_.empty()) return commands;
    for (const Action& action : on_loss_) runner_.run(action, show, inputs, now, commands);
    // When the desk is back it takes over again.
    follower_.forget();
    return commands;
}

Connection DmxReceiver::connection() const {
    Connection connection = connection_;
    connection.fault = has_signal_       ? runner_.fault()
                       : other_universe_ ? text("no signal, but universe ", *other_universe_, " has been heard")
                                         : "no signal";
    return connection;
}

std::unique_ptr<Input> listen_for_dmx(DmxProtocol protocol, const Settings& settings, const Notify& notify) {
    const int port = protocol == DmxProtocol::artnet ? settings.artnet_port : settings.sacn_port;
    auto input = about(name_of(protocol), [&] {
        return std::make_unique<DmxInput>(protocol, settings.dmx, local_endpoint(settings.osc_address, port), notify);
    });
    notify(Severity::info,
           text("Listening for ", name_of(protocol), " on UDP port ", port, " of ", settings.osc_address));
    return input;
}

}  // namespace followspot
