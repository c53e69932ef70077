#include "io/tuio_input.h"

#include <deque>

#include "core/mailbox.h"
#include "core/warning_limiter.h"
#include "detect/cpu/host_detector.h"
#include "io/tuio_scene.h"
#include "io/udp.h"
#include "show/parameter.h"
#include "world/track.h"

namespace followspot {
namespace {

/// The tracker thinks in the pixels of a usual camera.
constexpr Size surface{640, 360};
constexpr double usual_side_px = 36, least_side_px = 2;
constexpr std::size_t remembered_frames = 8;
/// The bundles of one frame follow each other closely.
constexpr Duration bundle_gap = 1ms, longest_frame = 5ms;
constexpr Duration longest_wait = 20ms, repeat_interval = 33ms;

struct Sighting {
    TimePoint arrival;
    std::vector<TuioObject> objects;
};

}  // namespace

struct TuioInput::Shared {
    Guarded<std::deque<Sighting>> sightings;
    Guarded<std::map<int, std::string>> names;
    std::atomic<bool> renamed = false;
};

namespace {

using Shared = TuioInput::Shared;

class TuioSource final : public Source {
public:
    TuioSource(std::string name, const Endpoint& endpoint, std::shared_ptr<Shared> shared, Notify notify)
        : name_(std::move(name)),
          socket_(UdpSocket::Role::listen, endpoint),
          shared_(std::move(shared)),
          notify_(std::move(notify)) {}

    std::optional<Frame> next() override {
        const std::optional<TimePoint> arrival = listen();
        const TimePoint now = Clock::now();
        report(scene_.expire(now));
        if (!arrival && now < repeat_at_) return std::nullopt;
        if (arrival && *arrival - last_arrival_ < 500ms) interval_ += (*arrival - last_arrival_ - interval_) / 8;
        last_arrival_ = arrival.value_or(last_arrival_);
        // A sender says nothing of what stands still, and the tracker must go on seeing it. But to repeat a place
        // while the next one is on its way would tell the tracker that the object had stopped.
        repeat_at_ = now + (arrival ? std::clamp<Duration>(3 * interval_, 100ms, 350ms) : repeat_interval);
        if (shared_->names.with([&](auto& names) { return std::exchange(names, scene_.names()) != scene_.names(); }))
            shared_->renamed = true;
        blank_.exposure = arrival.value_or(now);
        shared_->sightings.with([&](std::deque<Sighting>& sightings) {
            if (sightings.size() == remembered_frames) sightings.pop_back();
            sightings.push_front({blank_.exposure, scene_.objects()});
        });
        return blank_;
    }

    SourceStatus status() const override { return status_.copy(); }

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
            warnings_.add(now, [&] { return text(name_, ": from ", datagram.sender.host(), ": ", cause); });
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

    void report(bool heard) {
        const SourceStatus status = heard ? SourceStatus{"", 1 / to_seconds(interval_)} : silent();
        const bool was_heard = status_.with([&](SourceStatus& shown) { return std::exchange(shown, status).fps > 0; });
        if (heard && !was_heard) notify_(Severity::info, name_ + ": TUIO is arriving");
        if (!heard && was_heard) notify_(Severity::warning, name_ + ": the sender has fallen silent; waiting for it");
    }

    SourceStatus silent() const { return {"no TUIO is arriving at " + listening_on_}; }

    std::string name_;
    UdpSocket socket_;
    std::string listening_on_ = text(socket_.local().host(), ":", socket_.local().port());
    std::shared_ptr<Shared> shared_;
    Notify notify_;
    WarningLimiter warnings_{notify_};
    TuioScene scene_;
    Frame blank_ = make_frame(surface, 1, std::vector<std::uint8_t>(std::size_t{surface.width} * surface.height));
    TimePoint last_arrival_, repeat_at_;
    Duration interval_ = repeat_interval;
    Guarded<SourceStatus> status_;
};

/// The box in a frame that was turned and cropped, in pixels. A blob's sides are measured before it is turned.
Box box_of(const TuioObject& object, const Affine& to_sensor) {
    Vec2 sides{usual_side_px, usual_side_px};
    if (object.size.x > 0 && object.size.y > 0) {
        const double width = object.size.x * surface.width, height = object.size.y * surface.height;
        const double cosine = std::cos(object.angle), sine = std::sin(object.angle);
        sides = {std::hypot(width * cosine, height * sine), std::hypot(width * sine, height * cosine)};
    }
    const Vec2 across = to_sensor.per_x, down = to_sensor.per_y, offset = object.centre - to_sensor.origin;
    const double area = across.x * down.y - across.y * down.x;
    if (std::abs(across.y) > std::abs(across.x)) std::swap(sides.x, sides.y);
    return box_around(
        Vec2{offset.x * down.y - offset.y * down.x, offset.y * across.x - offset.x * across.y} * (1 / area),
        {std::max(sides.x, least_side_px), std::max(sides.y, least_side_px)});
}

class TuioDetector final : public HostDetector {
public:
    explicit TuioDetector(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

private:
    void find(const Frame& frame, const DetectOptions& /*options*/, DetectionBlock& result) override {
        const std::vector<TuioObject> objects = shared_->sightings.with([&](const std::deque<Sighting>& sightings) {
            const auto found = std::ranges::find(sightings, frame.exposure, &Sighting::arrival);
            return found != sightings.end() ? found->objects : std::vector<TuioObject>();
        });
        const Box picture{0, 0, static_cast<float>(frame.size.width), static_cast<float>(frame.size.height)};
        result.count = 0;
        for (const TuioObject& object : objects) {
            const Box box = box_of(object, frame.framing.to_sensor);
            if (iou(box, picture) > 0 && result.count < max_tracks)
                result.items[result.count++] = {box, 1, object.class_id};
        }
    }

    std::shared_ptr<Shared> shared_;
};

}  // namespace

TuioInput::TuioInput() : shared_(std::make_shared<Shared>()) {}

std::unique_ptr<Source> TuioInput::open(const std::string& source, const std::string& address, Notify notify) const {
    return about(source, [&] {
        const Parameter port{.kind = Parameter::Kind::whole, .lowest = 1, .highest = 65535};
        const auto number = static_cast<int>(std::get<double>(port.checked(source.substr(tuio_prefix.size()))));
        return std::make_unique<TuioSource>(source, local_endpoint(address, number), shared_, std::move(notify));
    });
}

Detectors TuioInput::detectors() const {
    Model model{.name = "TUIO", .family = "another tracker's objects"};
    model.names.resize(numbered_tuio_classes);
    for (int number = 0; number < numbered_tuio_classes; ++number) model.names[number] = std::to_string(number);
    for (const auto& [number, name] : shared_->names.copy()) model.names[number] = name;
    model.names.insert(model.names.end(), {"object", "blob", "cursor"});
    return {.model = std::make_shared<const Model>(std::move(model)), .cpu = std::make_unique<TuioDetector>(shared_)};
}

bool TuioInput::take_renaming() const {
    return shared_->renamed.exchange(false);
}

}  // namespace followspot
