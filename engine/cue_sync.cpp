#include "engine/cue_sync.h"

#include <algorithm>
#include <utility>

#include "core/text.h"

namespace followspot {
namespace {

using Inputs = std::span<const std::shared_ptr<Input>>;

/// From the first input that has one.
template <typename Answer>
Answer ask(Inputs inputs, Answer (Input::*question)() const) {
    for (const std::shared_ptr<Input>& input : inputs) {
        if (Answer answer = (*input.*question)()) return answer;
    }
    return {};
}

/// The end of the list if no cue has that name.
std::size_t place_named(std::span<const Look> cues, const std::string& name) {
    return std::ranges::find(cues, name, &Look::name) - cues.begin();
}

}  // namespace

std::vector<Command> CueSync::take(Inputs inputs) {
    std::vector<Command> commands;
    const std::optional<LeaderState> before = std::exchange(heard_, ask(inputs, &Input::leader));
    if (!heard_) return commands;
    const auto is_new = [&](auto member) { return !before || *before.*member != *heard_.*member; };
    if (is_new(&LeaderState::dimmer)) commands.emplace_back(SetValue{"master.dimmer", heard_->dimmer});
    if (is_new(&LeaderState::blackout)) commands.emplace_back(SetValue{"master.blackout", heard_->blackout});
    if (is_new(&LeaderState::freeze)) commands.emplace_back(SetValue{"master.freeze", heard_->freeze});
    if (is_new(&LeaderState::faded_out) && heard_->faded_out) commands.emplace_back(FadeOut());
    if (is_new(&LeaderState::serial)) changes_.push_back({heard_->cue, heard_->due, true});
    return commands;
}

void CueSync::announce(const CueStart& start, TimePoint due) {
    changes_.push_back({start, due});
    told_.cue = start;
    told_.due = due;
    told_.serial = static_cast<std::uint64_t>(due.time_since_epoch().count());
}

void CueSync::put_on_stage(const Change& change, std::span<Look> cues, CuePlayer& player, TimePoint now) {
    // Less than this is the usual delay, and no jump.
    constexpr Duration on_time = 100ms;
    const std::size_t place = place_named(cues, change.start.name);
    if (place == cues.size()) {
        if (change.is_leaders)
            notify_(Severity::warning,
                    text("the leader is in the cue ", excerpt(change.start.name), ", which this show lacks"));
        return;
    }
    shown_ = change.start;
    set_chase(cues[place], &shown_);
    const Duration age = clocks_.since(shown_.moment, now);
    missed_ = age > on_time + delay_ ? std::min(age, from_seconds(cues[place].fade_s)) : Duration::zero();
    if (held_) held_ = place;
    if (!change.is_leaders) return;
    // Its fade to black may have come before its cue was due.
    const bool stays_dark = heard_ && heard_->faded_out && player.state().faded_out;
    player.hold(cues, place, now - missed_);
    if (stays_dark) player.fade_out({}, now);
}

bool CueSync::step(Inputs inputs, std::span<Look> cues, CuePlayer& player, const Settings& master, TimePoint now) {
    const std::optional<TimecodeReading> timecode = heard_ ? std::nullopt : ask(inputs, &Input::timecode);
    const bool has_followers = ask(inputs, &Input::leads);
    // Several outputs keep their clips together as followers do.
    const bool leads = has_followers || (master.outputs.size() > 1 && !heard_), starts_leading = leads && !held_;
    clocks_ = heard_ ? heard_->clocks : timecode ? ShowClocks{.timecode = timecode->clock} : ShowClocks();
    delay_ = has_followers ? from_ms(master.link.delay_ms) : Duration::zero();
    bool changed = held_.has_value() != leads;
    held_ = leads ? std::optional(on_stage(player)) : std::nullopt;
    if (!timecode) timeline_ = {};

    const CueState& state = player.state();
    const bool was_fired =
        state.running != seen_.running || state.started != seen_.started || (seen_.faded_out && !state.faded_out);
    const bool lost_clock = shown_.moment.on_timecode && !timecode && !heard_;
    if (const auto position = timecode ? timeline_.advance(cues, *timecode, now) : std::nullopt) {
        player.hold(cues, position->place, now - std::max(clocks_.since(position->start.moment, now), Duration()));
        announce(position->start, now + delay_);
    } else if (leads && (was_fired || starts_leading || (lost_clock && changes_.empty()))) {
        const Look& cue = cues[state.running];
        const bool is_same = cue.name == told_.cue.name && !told_.cue.moment.on_timecode;
        // A clip that a timecode began must not stop with it.
        std::erase_if(told_.cue.clips, [&](const auto& clip) { return clip.second.on_timecode && !timecode; });
        announce(is_same ? told_.cue : start_cue(cue, {(now + delay_).time_since_epoch()}, told_.cue), now + delay_);
    } else if (!leads && !shown_.name.empty() &&
               (lost_clock || (!heard_ && !shown_.moment.on_timecode) || cues[state.running].name != shown_.name)) {
        for (Look& cue : cues) set_chase(cue, nullptr);
        shown_ = {};
        missed_ = {};
        changed = true;
    }
    for (; !changes_.empty() && (changes_.front().due <= now || changes_.size() > most_changes); changes_.pop_front()) {
        put_on_stage(changes_.front(), cues, player, now);
        changed = true;
    }
    seen_ = state;
    if (!leads) return changed;
    told_.clocks = clocks_;
    told_.dimmer = master.dimmer;
    told_.blackout = master.blackout;
    told_.freeze = master.freeze;
    told_.faded_out = state.faded_out;
    for (const std::shared_ptr<Input>& input : inputs) input->lead(told_);
    return changed;
}

void CueSync::take_edit(std::span<Look> cues, const CuePlayer& player) {
    timeline_.take_edit();
    const std::size_t running = player.state().running;
    // The cue on stage may have another place or another name, and has not been fired again for that.
    if (player.state().started == seen_.started) {
        seen_.running = running;
        if (!shown_.name.empty() && place_named(cues, shown_.name) == cues.size()) shown_.name = cues[running].name;
    }
    const std::size_t place = place_named(cues, shown_.name);
    if (place < cues.size()) set_chase(cues[place], &shown_);
    if (held_) held_ = place < cues.size() ? place : running;
}

}  // namespace followspot
