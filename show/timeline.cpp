#include "show/timeline.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/error.h"
#include "show/cue_player.h"
#include "show/effect.h"
#include "show/persistence.h"
#include "show/transport.h"

namespace followspot {
namespace {

/// Nothing for a layer with no clip, or whose clip waits for an object.
std::optional<Transport> timed_transport(const Layer& layer) {
    const Effect* effect = find_effect(layer.content);
    if (effect == nullptr || effect->media != Effect::Media::video || !layer.enabled) return std::nullopt;
    const Transport transport = transport_of(layer);
    return transport.start == "visible" || transport.start == "cue" ? std::optional(transport) : std::nullopt;
}

/// The same for a clip that plays on from one cue to the next, also on a machine that keeps it in another folder.
std::uint64_t clip_key(const Look& cue, std::size_t index, const Transport& transport) {
    const std::string& file = cue.layers[index].file;
    const auto earlier_uses = std::ranges::count(std::span(cue.layers).first(index), file, &Layer::file);
    const std::string owner = continuity_key(cue, index);
    return std::hash<std::string>()(text(owner.empty() ? text(earlier_uses) : owner,
                                         std::filesystem::path(file).filename(), transport.play, transport.start,
                                         transport.in_s, ' ', transport.out_s));
}

/// In the order of their times.
std::multimap<Duration, std::size_t> timed_places(std::span<const Look> cues, TimecodeRate rate) {
    std::multimap<Duration, std::size_t> timed;
    for (std::size_t place = 0; place < cues.size(); ++place) {
        if (!cues[place].timecode.empty()) timed.emplace(time_of(parse_timecode(cues[place].timecode), rate), place);
    }
    return timed;
}

}  // namespace

CueStart start_cue(const Look& cue, ShowMoment moment, const CueStart& before) {
    CueStart start{cue.name, moment};
    for (std::size_t index = 0; index < cue.layers.size(); ++index) {
        const std::optional<Transport> transport = timed_transport(cue.layers[index]);
        if (!transport) continue;
        const std::uint64_t key = clip_key(cue, index, *transport);
        const bool plays_on =
            before.clips.contains(key) && (transport->start == "visible" || cue.layers[index].inherited);
        start.clips[key] = plays_on ? before.clips.at(key) : moment;
    }
    return start;
}

void set_chase(Look& cue, const CueStart* start) {
    for (std::size_t index = 0; index < cue.layers.size(); ++index) {
        Layer& layer = cue.layers[index];
        layer.chase.reset();
        const std::optional<Transport> transport = start != nullptr ? timed_transport(layer) : std::nullopt;
        if (!transport || transport->paused) continue;
        const auto own = start->clips.find(clip_key(cue, index, *transport));
        layer.chase = own != start->clips.end() ? own->second : start->moment;
    }
}

/// Plays the list on a made-up clock, from before its first timecode.
std::optional<Timeline::Position> Timeline::replay(std::span<const Look> cues, TimecodeRate rate) {
    // Follows can go round without end.
    constexpr int most_follows = 20'000;
    const std::multimap<Duration, std::size_t> timed = timed_places(cues, rate);
    CuePlayer player;
    player.open(cues, 0, TimePoint::min());
    player.fade_out({}, TimePoint::min());
    std::optional<Position> position;
    auto next = timed.begin();
    for (int follows = 0;;) {
        const std::optional<TimePoint> due = follows < most_follows ? player.state().due : std::nullopt;
        const Duration timed_at = next != timed.end() ? next->first : Duration::max();
        next_change_ = std::min(timed_at, due ? due->time_since_epoch() : Duration::max());
        if (next_change_ > reached_) return position;
        if (next_change_ == timed_at) {
            player.fire(cues, (next++)->second, TimePoint(timed_at));
        } else {
            player.advance(cues, *due);
            ++follows;
        }
        if (const CueState& state = player.state(); !state.waiting) {
            position = {state.running,
                        start_cue(cues[state.running], {next_change_, true}, position ? position->start : CueStart())};
        }
    }
}

std::optional<Timeline::Position> Timeline::advance(std::span<const Look> cues, const TimecodeReading& reading,
                                                    TimePoint now) {
    const bool has_jumped = std::exchange(jumps_, reading.jumps) != reading.jumps;
    reached_ = has_jumped ? reading.clock.read(now) : std::max(reached_, reading.clock.read(now));
    if (!has_jumped && reached_ < next_change_) return std::nullopt;
    const std::optional<Position> before = std::exchange(position_, replay(cues, reading.rate));
    // An edit of the cue on stage, or of its name, does not fire it again.
    const bool is_same = before && position_ && before->start.moment == position_->start.moment;
    if (position_) return is_same && !has_jumped ? std::nullopt : position_;
    const std::multimap<Duration, std::size_t> timed = timed_places(cues, reading.rate);
    if (!before || !has_jumped || timed.empty()) return std::nullopt;
    // Wound back to before the first timecode.
    const std::size_t place = std::max<std::size_t>(timed.begin()->second, 1) - 1;
    return Position{place, start_cue(cues[place], {std::min(reached_, timed.begin()->first), true}, {})};
}

}  // namespace followspot
