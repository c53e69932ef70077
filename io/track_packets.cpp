#include "io/track_packets.h"

#include <algorithm>
#include <limits>
#include <numbers>

#include "io/names.h"

namespace followspot {
namespace {

constexpr Duration names_interval = 1s;

/// A centre outside the output moves to its edge, and the size shrinks so that the side within stays where it is.
bool bring_inside(double& centre, double& size) {
    const double inside = std::clamp(centre, 0.0, 1.0);
    size -= 2 * std::abs(centre - inside);
    centre = inside;
    return size > 0;
}

SentTrack in_output(const Track& track, const WorldState& world, TimePoint now) {
    const Sightline sightline = world.sightline(track);
    const auto mapped = [&](Vec2 pixel) { return sightline.to_output(pixel); };
    const Vec2 centre = place(track, now, {world.prediction.on}).box.centre();
    const Affine local = Affine::near(centre, mapped);
    const Vec2 across = local.per_x * track.size.x, down = local.per_y * track.size.y;
    const auto velocity_at = [&](Duration ahead) {
        return (mapped(track.path.at(ahead + Path::step)) - mapped(track.path.at(ahead))) *
               (1 / to_seconds(Path::step));
    };
    const Vec2 velocity = velocity_at(now - track.seen), later = velocity_at(now - track.seen + Path::step);
    return {.id = static_cast<std::int32_t>(track.id & std::numeric_limits<std::int32_t>::max()),
            .class_id = track.class_id,
            .score = track.score,
            .centre = mapped(centre),
            .size = {std::hypot(across.x, down.x), std::hypot(across.y, down.y)},
            .velocity = velocity,
            .acceleration = (later.length() - velocity.length()) / to_seconds(Path::step)};
}

}  // namespace

std::vector<SentTrack> tracks_to_send(const WorldState& world, TimePoint now) {
    std::vector<SentTrack> all;
    for (const Track& track : world.tracks) {
        if (now >= track.fade_out) continue;
        SentTrack sent = in_output(track, world, now);
        sent.name = short_name(world.class_name(track));
        sent.tag = track.tag;
        if (const Performer* performer = world.performer(track)) sent.performer = *performer;
        if (bring_inside(sent.centre.x, sent.size.x) && bring_inside(sent.centre.y, sent.size.y))
            all.push_back(std::move(sent));
    }
    return all;
}

std::vector<std::string> TrackEncoder::encode(std::span<const SentTrack> tracks, TimePoint now) {
    frame_ = frame_ % std::numeric_limits<std::int32_t>::max() + 1;
    if (protocol_ == TrackProtocol::tuio) tracks = tracks.first(std::min(tracks.size(), most_tuio_objects));
    const auto is_new = [&](const SentTrack& track) { return std::ranges::count(alive_, track.id) == 0; };
    const bool with_names = !tracks.empty() && (now >= names_due_ || std::ranges::any_of(tracks, is_new));
    if (with_names) names_due_ = now + names_interval;
    std::vector<std::string> packets = protocol_ == TrackProtocol::osc ? as_osc(tracks) : as_tuio(tracks, with_names);
    alive_.resize(tracks.size());
    std::ranges::transform(tracks, alive_.begin(), &SentTrack::id);
    return packets;
}

std::vector<std::string> TrackEncoder::as_osc(std::span<const SentTrack> tracks) const {
    std::vector<OscMessage> messages{{"/followspot/frame", {frame_, static_cast<std::int32_t>(tracks.size())}}};
    for (const SentTrack& track : tracks) {
        messages.push_back({"/followspot/track",
                            {track.id, track.class_id, track.name, track.centre.x, track.centre.y, track.size.x,
                             track.size.y, track.velocity.x, track.velocity.y, track.score}});
        if (track.tag >= 0) messages.push_back({"/followspot/tag", {track.id, track.tag}});
        if (!track.performer) continue;
        const auto& [name, colour] = *track.performer;
        messages.push_back({"/followspot/performer", {track.id, name, colour[0], colour[1], colour[2]}});
    }
    for (const std::int32_t id : alive_) {
        if (std::ranges::count(tracks, id, &SentTrack::id) == 0) messages.push_back({"/followspot/lost", {id}});
    }
    return osc_bundles({}, messages, {});
}

std::vector<std::string> TrackEncoder::as_tuio(std::span<const SentTrack> tracks, bool with_names) const {
    using Arguments = std::vector<OscArgument>;
    std::vector<std::string> packets;
    const auto add_profile = [&](const char* profile, const auto& describe) {
        OscMessage alive{profile, {"alive"}};
        std::vector<OscMessage> sets;
        for (const SentTrack& track : tracks) {
            alive.arguments.emplace_back(track.id);
            sets.push_back({profile, describe(track)});
        }
        std::ranges::move(osc_bundles({{profile, {"source", source_}}, alive}, sets, {{profile, {"fseq", frame_}}}),
                          std::back_inserter(packets));
    };
    if (with_names) {
        add_profile(tuio_names_profile, [](const SentTrack& t) { return Arguments{"set", t.id, t.class_id, t.name}; });
        if (std::ranges::any_of(tracks, [](const SentTrack& t) { return t.tag >= 0; }))
            add_profile(tuio_tags_profile, [](const SentTrack& t) { return Arguments{"set", t.id, t.tag}; });
    }
    add_profile("/tuio/2Dobj", [](const SentTrack& t) {
        return Arguments{"set",        t.id,         t.class_id, t.centre.x,     t.centre.y, 0.0,
                         t.velocity.x, t.velocity.y, 0.0,        t.acceleration, 0.0};
    });
    add_profile("/tuio/2Dblb", [](const SentTrack& t) {
        const double area = t.size.x * t.size.y * std::numbers::pi / 4;
        return Arguments{"set",        t.id,         t.centre.x, t.centre.y,     0.0, t.size.x, t.size.y, area,
                         t.velocity.x, t.velocity.y, 0.0,        t.acceleration, 0.0};
    });
    return packets;
}

}  // namespace followspot
