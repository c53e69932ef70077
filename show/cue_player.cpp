#include "show/cue_player.h"

#include <algorithm>
#include <set>

#include "show/cues.h"

namespace followspot {

void CuePlayer::open(Cues cues, std::size_t place, TimePoint now) {
    count_ = cues.size();
    parked_.reset();
    jump(cues, place, now);
    recent_.fill(place);
}

void CuePlayer::take_edit(Cues before, Cues after) {
    count_ = after.size();
    state_.running = follow_cue(after, before, state_.running);
    for (std::size_t& place : recent_) place = follow_cue(after, before, place);
    if (parked_) parked_ = find_cue(after, before, *parked_);
    if (state_.waiting) {
        state_.waiting = find_cue(after, before, *state_.waiting);
        if (!state_.waiting) state_.due.reset();
    } else if (after[state_.running].follow_s < 0) {
        // A follow can be taken off a running cue. One that is added counts from the cue's next start.
        state_.due.reset();
    }
    move_playhead();
}

void CuePlayer::start(Cues cues, std::size_t place, TimePoint now) {
    std::shift_right(recent_.begin(), recent_.end(), 1);
    recent_.front() = state_.running = place;
    state_.started = now;
    state_.waiting.reset();
    state_.due.reset();
    if (cues[place].follow_s >= 0) state_.due = now + from_seconds(cues[place].follow_s);
    restore(now);
    move_playhead();
}

void CuePlayer::arm(Cues cues, std::size_t place, TimePoint now) {
    if (cues[place].wait_s <= 0) return start(cues, place, now);
    state_.waiting = place;
    state_.due = now + from_seconds(cues[place].wait_s);
    move_playhead();
}

void CuePlayer::move_playhead() {
    const std::size_t after = state_.waiting.value_or(state_.running) + 1;
    state_.next = parked_ || after >= count_ ? parked_ : after;
}

void CuePlayer::fire(Cues cues, std::size_t place, TimePoint now) {
    parked_.reset();
    arm(cues, place, now);
}

void CuePlayer::jump(Cues cues, std::size_t place, TimePoint now) {
    parked_.reset();
    start(cues, place, now);
}

void CuePlayer::hold(Cues cues, std::size_t place, TimePoint started) {
    jump(cues, place, started);
    state_.due.reset();
}

void CuePlayer::step(Cues cues, long steps, TimePoint now) {
    if (steps > 0 && state_.next) {
        const std::size_t place = std::min(*state_.next + static_cast<std::size_t>(steps - 1), count_ - 1);
        // GO hurries a cue that is still waiting, so that it is not skipped.
        if (state_.waiting) start(cues, *state_.waiting, now);
        if (steps > 1 && place > 0) start(cues, place - 1, now);
        fire(cues, place, now);
    } else if (steps > 0 && state_.waiting) {
        start(cues, *state_.waiting, now);
    } else if (steps < 0) {
        const long place = static_cast<long>(state_.running) + steps + (state_.waiting || state_.faded_out ? 1 : 0);
        const TimePoint started = state_.started;
        const std::size_t running = state_.running;
        jump(cues, static_cast<std::size_t>(std::max(place, 0L)), now);
        if (state_.running == running) state_.started = started;
        state_.due.reset();
    }
}

void CuePlayer::set_playhead(std::size_t place) {
    parked_ = std::min(place, count_ - 1);
    move_playhead();
}

void CuePlayer::fade_out(Duration time, TimePoint now) {
    state_.waiting.reset();
    state_.due.reset();
    move_playhead();
    if (state_.faded_out) return;
    level_from_ = level(now);
    ramp_start_ = now;
    ramp_ = time;
    state_.faded_out = true;
}

void CuePlayer::restore(TimePoint now) {
    constexpr Duration without_a_jolt = 250ms;
    if (!state_.faded_out) return;
    level_from_ = level(now);
    ramp_start_ = now;
    // Once the stage is dark the cue has been taken off it, and comes back with its own fade.
    ramp_ = level_from_ > 0 ? without_a_jolt : Duration::zero();
    state_.faded_out = false;
}

void CuePlayer::advance(Cues cues, TimePoint now) {
    constexpr Duration longest_lag = 1s;
    if (!state_.due || now < *state_.due) return;
    // Counting from when it was due keeps a loop in time. After a suspend the missed cues are not rushed through.
    const TimePoint due = now - *state_.due < longest_lag ? *state_.due : now;
    state_.waiting ? start(cues, *state_.waiting, due) : arm(cues, (state_.running + 1) % count_, due);
}

double CuePlayer::level(TimePoint now) const {
    const double goal = state_.faded_out ? 0 : 1;
    if (ramp_ <= Duration::zero() || now - ramp_start_ >= ramp_) return goal;
    return level_from_ + (goal - level_from_) * std::max(ratio(now - ramp_start_, ramp_), 0.0);
}

std::vector<std::size_t> CuePlayer::places_to_load() const {
    constexpr std::size_t short_list = 64, behind = 2, ahead = 8;
    std::set<std::size_t> places(recent_.begin(), recent_.end());
    for (std::size_t place = 0; count_ <= short_list && place < count_; ++place) places.insert(place);
    for (const std::size_t centre :
         {state_.running, state_.waiting.value_or(state_.running), state_.next.value_or(0)}) {
        for (std::size_t place = centre - std::min(centre, behind); place <= centre + ahead; ++place)
            places.insert(place % count_);
    }
    return {places.begin(), places.end()};
}

}  // namespace followspot
