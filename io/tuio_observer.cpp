// Another machine's objects as observations, so that they pass through our tracker and looks. The TUIO surface is the
// camera's whole image.

#include <utility>

#include "core/warning_limiter.h"
#include "io/tuio_scene.h"
#include "io/udp.h"
#include "show/observer_type.h"
#include "world/track.h"

namespace followspot {
namespace {

constexpr std::string_view prefix = "tuio:";
constexpr double usual_side_share = 0.1, least_side_px = 2;
/// The bundles of one frame follow each other closely.
constexpr Duration bundle_gap = 1ms, longest_frame = 5ms;
constexpr Duration longest_wait = 20ms, repeat_interval = 33ms;

/// The box in a frame that was turned and cropped, in pixels. A blob's sides are measured before it is turned.
Box box_of(const TuioObject& object, const Affine& from_sensor) {
    const Vec2 sensor{from_sensor.per_x.length(), from_sensor.per_y.length()};
    Vec2 sides = Vec2{sensor.y, sensor.y} * usual_side_share;
    if (object.size.x > 0 && object.size.y > 0) {
        const double width = object.size.x * sensor.x, height = object.size.y * sensor.y;
        const double cosine = std::cos(object.angle), sine = std::sin(object.angle);
        sides = {std::hypot(width * cosine, height * sine), std::hypot(width * sine, height * cosine)};
    }
    if (std::abs(from_sensor.per_x.y) > std::abs(from_sensor.per_x.x)) std::swap(sides.x, sides.y);
    return box_around(from_sensor(object.centre), {std::max(sides.x, least_side_px), std::max(sides.y, least_side_px)});
}

ClassNames class_names_with(const std::map<int, std::string>& given) {
    std::vector<std::string> names(numbered_tuio_classes);
    for (int number = 0; number < numbered_tuio_classes; ++number) names[number] = std::to_string(number);
    for (const auto& [number, name] : given) names[number] = name;
    names.insert(names.end(), {"object", "blob", "cursor"});
    return make_class_names(std::move(names));
}

Endpoint endpoint_of(const ObserverRequest& request) {
    const Parameter port{.kind = Parameter::Kind::whole, .lowest = 1, .highest = 65535};
    const auto number = static_cast<int>(std::get<double>(port.checked(request.name.substr(prefix.size()))));
    return local_endpoint(request.settings.osc_address, number);
}

UdpSocket listen_at(const ObserverRequest& request) {
    return about(request.name, [&] { return UdpSocket(UdpSocket::Role::listen, endpoint_of(request)); });
}

/// Holds the port for as long as it lives, and does not wait for a sender.
class TuioObserver final : public Observer {
public:
    explicit TuioObserver(const ObserverRequest& request) : name_(request.name), socket_(listen_at(request)) {}

    ObserverStatus status() const override {
        return {.name = "TUIO",
                .method = "TUIO input",
                .class_names = class_names_,
                .input_problem = heard_ ? "" : silence_,
                .input_fps = heard_ ? 1 / to_seconds(interval_) : 0};
    }

    std::optional<TimePoint> step(const ObserverLinks& links, TimePoint /*now*/) override {
        if (!warnings_) warnings_.emplace(links.notify);
        const std::optional<TimePoint> arrival = listen();
        const TimePoint now = Clock::now();
        if (const bool heard = scene_.expire(now); std::exchange(heard_, heard) != heard)
            links.notify(heard ? Severity::info : Severity::warning,
                         name_ + (heard ? ": TUIO is arriving" : ": the sender has stopped; waiting for it"));
        if (!arrival && now < repeat_at_) return now;
        if (arrival && *arrival - last_arrival_ < 500ms) interval_ += (*arrival - last_arrival_ - interval_) / 8;
        last_arrival_ = arrival.value_or(last_arrival_);
        // A sender says nothing of what stands still, and the tracker must go on seeing it. But to repeat a place
        // while the next one is on its way would tell the tracker that the object had stopped.
        repeat_at_ = now + (arrival ? std::clamp<Duration>(3 * interval_, 100ms, 350ms) : repeat_interval);
        if (std::exchange(given_names_, scene_.names()) != scene_.names())
            class_names_ = class_names_with(given_names_);
        if (Frame frame = links.frames.get(); frame.pixels) {
            frame.exposure = arrival.value_or(now);
            links.deliver(observe(std::move(frame)));
            links.records.push({WorkRecord::Kind::inference, now, Clock::now() - now});
        }
        return now;
    }

private:
    /// When the first packet with news came, if one did.
    std::optional<TimePoint> listen() {
        std::optional<TimePoint> arrival;
        TimePoint end = std::min(Clock::now() + longest_wait, repeat_at_);
        while (const std::optional<Datagram> datagram = socket_.receive(arrival ? bundle_gap : end - Clock::now())) {
            const TimePoint now = Clock::now();
            if (take(*datagram, now) && !arrival) {
                arrival = now;
                end = now + longest_frame;
            }
            // What has queued up is older than it would be stamped, so it is given a moment to drain.
            if (now > end + longest_frame) break;
        }
        return arrival;
    }

    bool take(const Datagram& datagram, TimePoint now) {
        const auto warn = [&](const char* cause) {
            warnings_->add(now, [&] { return text(name_, ": from ", datagram.sender.host(), ": ", cause); });
        };
        try {
            if (const auto messages = parse_osc(datagram.bytes))
                return scene_.receive(*messages, datagram.sender.host(), now);
            warn("a malformed packet");
        } catch (const Error& error) {
            warn(error.what());
        }
        return false;
    }

    Observation observe(Frame frame) const {
        const Box picture{0, 0, static_cast<float>(frame.size.width), static_cast<float>(frame.size.height)};
        const Affine from_sensor = frame.framing.to_sensor.inverse();
        Observation observation{std::move(frame), class_names_};
        for (const TuioObject& object : scene_.objects()) {
            const Box box = box_of(object, from_sensor);
            if (iou(box, picture) > 0 && observation.detections.size() < max_tracks)
                observation.detections.push_back({box, 1, object.class_id});
        }
        return observation;
    }

    std::string name_;
    UdpSocket socket_;
    std::string silence_ = text("no TUIO is arriving at ", socket_.local().host(), ":", socket_.local().port());
    std::optional<WarningLimiter> warnings_;
    TuioScene scene_;
    std::map<int, std::string> given_names_;
    ClassNames class_names_ = class_names_with({});
    bool heard_ = false;
    TimePoint last_arrival_, repeat_at_;
    Duration interval_ = repeat_interval;
};

}  // namespace

extern const ObserverType tuio_observer{
    .name = prefix,
    .make = make_observer<TuioObserver>,
    .settings = {"network.osc_address"},
    .needs_images = false,
    .device = [](const ObserverRequest& request) { return "UDP port " + request.name.substr(prefix.size()); },
    .check = [](const ObserverRequest& request) { about(request.name, [&] { endpoint_of(request); }); }};

}  // namespace followspot
