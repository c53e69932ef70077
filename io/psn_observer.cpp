// Another tracking system's beacons as observations, so that they pass through our tracker and looks.

#include <utility>

#include "core/warning_limiter.h"
#include "io/beacons.h"
#include "io/udp.h"
#include "show/observer_type.h"

namespace followspot {
namespace {

constexpr std::string_view prefix = "psn:";
/// The packets of one frame follow each other closely.
constexpr Duration packet_gap = 1ms, longest_frame = 5ms;
constexpr Duration longest_wait = 20ms, repeat_interval = 100ms;

/// From psn:PORT or psn:GROUP:PORT. The host is the multicast group.
Destination address_of(const ObserverRequest& request) {
    const std::string rest = request.name.substr(prefix.size());
    if (rest.find(':') == std::string::npos) {
        const Parameter port{.kind = Parameter::Kind::whole, .lowest = 1, .highest = 65535};
        return {"236.10.10.10", static_cast<int>(std::get<double>(port.checked(rest)))};
    }
    Destination address = parse_destination(rest);
    local_endpoint(address.host, address.port);
    return address;
}

Endpoint endpoint_of(const ObserverRequest& request) {
    return local_endpoint(request.settings.osc_address, address_of(request).port);
}

UdpSocket listen_at(const ObserverRequest& request) {
    return about(request.name, [&] { return UdpSocket(UdpSocket::Role::listen_to_all, endpoint_of(request)); });
}

/// Holds the port for as long as it lives, and does not wait for a sender.
class PsnObserver final : public Observer {
public:
    explicit PsnObserver(const ObserverRequest& request)
        : name_(request.name),
          socket_(listen_at(request)),
          silence_(text("no PosiStageNet is arriving at ", request.settings.osc_address, ":", socket_.local().port())),
          beacons_(request.settings) {
        about(name_, [&] { socket_.join(address_of(request).host); });
    }

    ObserverStatus status() const override {
        return {.name = "PSN",
                .method = "PosiStageNet input",
                .class_names = beacons_.class_names(),
                .input_problem = heard_ ? "" : silence_,
                .input_fps = heard_ ? 1 / to_seconds(interval_) : 0};
    }

    std::optional<TimePoint> step(const ObserverLinks& links, TimePoint /*now*/) override {
        if (!warnings_) warnings_.emplace(links.notify);
        const std::optional<TimePoint> arrival = listen();
        const TimePoint now = Clock::now();
        // With an empty stage a sender may send only its names, once a second.
        if (const bool heard = now < heard_until_; std::exchange(heard_, heard) != heard)
            links.notify(heard ? Severity::info : Severity::warning,
                         name_ + (heard ? ": PosiStageNet is arriving" : ": the sender has stopped; waiting for it"));
        if (!arrival && now < repeat_at_) return now;
        if (arrival && *arrival - last_arrival_ < 500ms) interval_ += (*arrival - last_arrival_ - interval_) / 8;
        last_arrival_ = arrival.value_or(last_arrival_);
        repeat_at_ = now + std::max(repeat_interval, arrival ? 3 * interval_ : Duration());
        if (Frame frame = links.frames.get(); frame.pixels) {
            frame.exposure = arrival.value_or(now);
            links.deliver(beacons_.observe(std::move(frame), *links.venue, links.camera, now));
            links.records.push({WorkRecord::Kind::inference, now, Clock::now() - now});
        }
        return now;
    }

private:
    /// When the first packet with positions came, if one did.
    std::optional<TimePoint> listen() {
        std::optional<TimePoint> arrival;
        TimePoint end = Clock::now() + longest_wait;
        while (const std::optional<Datagram> datagram = socket_.receive(arrival ? packet_gap : end - Clock::now())) {
            const TimePoint now = Clock::now();
            if (take(*datagram, now) && !arrival) {
                arrival = now;
                end = now + longest_frame;
            }
            if (now > end) break;
        }
        return arrival;
    }

    bool take(const Datagram& datagram, TimePoint now) {
        try {
            const std::optional<PsnPacket> packet = parse_psn(datagram.bytes);
            if (!packet) fail("a packet that is not PosiStageNet 2");
            heard_until_ = now + 3 * Beacons::patience;
            return beacons_.receive(*packet, now);
        } catch (const Error& error) {
            warnings_->add(now, [&] { return text(name_, ": from ", datagram.sender.host(), ": ", error.what()); });
            return false;
        }
    }

    std::string name_;
    UdpSocket socket_;
    std::string silence_;
    Beacons beacons_;
    std::optional<WarningLimiter> warnings_;
    bool heard_ = false;
    TimePoint heard_until_, last_arrival_, repeat_at_;
    Duration interval_ = longest_wait;
};

}  // namespace

extern const ObserverType psn_observer{
    .name = prefix,
    .make = make_observer<PsnObserver>,
    .settings = {"network.osc_address", "stage.", "depth.mode", "depth.height_m"},
    .needs_images = false,
    .device =
        [](const ObserverRequest& request) { return "UDP port " + request.name.substr(request.name.rfind(':') + 1); },
    .check = [](const ObserverRequest& request) { about(request.name, [&] { endpoint_of(request); }); }};

}  // namespace followspot
