#include "track/casting.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "track/assignment.h"

namespace followspot {
namespace {

// Natural logarithms of odds.
/// By this much a name must beat every other answer to be given, and to be kept.
constexpr double sure_margin = 3, keeping_margin = 2;
/// Whoever enters is more likely to be somebody else than one given performer.
constexpr double stranger_odds = 1;
/// Appearance never counts for more, since the room's light may have changed.
constexpr double strongest_likeness = 8;

constexpr double least_mix_up = 2e-6, most_mix_up = 0.4;
/// How often a tracker confuses two objects while one covers the other, and a lost one with whatever turns up.
constexpr double contact_mix_ups_per_s = 2, absence_mix_ups_per_s = 0.2;

constexpr Duration recent_memory = 120ms, lasting_memory = 20s;
/// A view this long is a full one.
constexpr Duration full_view = 200ms;
/// Alone and named for this long, a track is taken for certain again.
constexpr Duration settling = 300ms;
constexpr Duration longest_step = 200ms;

/// How much of the smaller box the other covers.
double cover(const Box& a, const Box& b) {
    const double share = iou(a, b);
    return share > 0 ? share * (a.area() + b.area()) / (1 + share) / std::min(a.area(), b.area()) : 0;
}

double total_gain(std::span<const Pairing> offers, std::span<const int> columns) {
    double sum = 0;
    for (const Pairing& offer : offers) sum += columns[offer.row] == offer.column ? offer.gain : 0;
    return sum;
}

}  // namespace

void Casting::renumber(std::span<const int> places) {
    for (auto& [id, person] : people_) {
        if (person.performer >= 0) person.performer = places[person.performer];
        const std::bitset<max_performers> others = std::exchange(person.others, {});
        for (std::size_t old = 0; old < places.size(); ++old) {
            if (others[old] && places[old] >= 0) person.others.set(places[old]);
        }
    }
    std::vector<std::optional<Signature>> signatures(cast_->size());
    for (std::size_t old = 0; old < places.size(); ++old) {
        if (places[old] >= 0) signatures[places[old]] = signatures_[old];
    }
    signatures_ = std::move(signatures);
}

void Casting::set_cast(std::vector<Performer> cast) {
    const std::vector<Performer>& before = *cast_;
    std::vector<int> places(before.size());
    for (int old = 0; old < std::ssize(before); ++old) {
        const int found = find_performer(cast, before[old].name);
        const bool renamed = found < 0 && cast.size() == before.size() && find_performer(before, cast[old].name) < 0;
        places[old] = renamed ? old : found;
    }
    cast_ = std::make_shared<const std::vector<Performer>>(std::move(cast));
    renumber(places);
}

bool Casting::assign(std::size_t performer, std::uint32_t id) {
    const auto found = people_.find(id);
    if (found == people_.end()) return false;
    Person& person = found->second;
    // What was learned under its old name is this person's appearance, unless the name was in doubt anyway.
    if (person.performer >= 0 && person.sure > 0s) release(person.performer);
    release(performer);
    person.performer = static_cast<int>(performer);
    person.mix_up = least_mix_up;
    person.sure = settling;
    signatures_[performer] = person.recent;
    return true;
}

void Casting::release(std::size_t performer) {
    std::vector<int> places(cast_->size());
    std::iota(places.begin(), places.end(), 0);
    places.at(performer) = -1;
    renumber(places);
}

void Casting::swap(std::size_t first, std::size_t second) {
    std::vector<int> places(cast_->size());
    std::iota(places.begin(), places.end(), 0);
    std::swap(places.at(first), places.at(second));
    renumber(places);
}

void Casting::release_all() {
    renumber(std::vector(cast_->size(), -1));
}

void Casting::watch(const Track& track, const WorldState& world) {
    const auto [entry, is_new] = people_.try_emplace(track.id);
    Person& person = entry->second;
    const Duration gap = is_new ? elapsed_ : track.seen - person.seen;
    person.seen = track.seen;
    person.step = std::clamp(gap, Duration(), std::min(std::max<Duration>(elapsed_, 1ms), longest_step));
    if (is_new) person.step = std::max<Duration>(person.step, 1ms);
    person.recent.learn(track.appearance, std::min(std::max(gap, person.step), longest_step), recent_memory);
    // Seeing counts for less and less while the object is not seen.
    person.watched = std::clamp(person.watched + (track.missed ? -elapsed_ : person.step), Duration(), full_view);

    const Box own = place(track, world.exposure).box;
    double contact = 0;
    person.hidden = false;
    for (const Track& other : world.tracks) {
        if (&other == &track || other.camera != track.camera || other.class_id != track.class_id) continue;
        const double covered = cover(own, place(other, world.exposure).box);
        // While both are seen, the tracker has two boxes to keep them apart by.
        contact = std::max(contact, other.missed || track.missed ? covered : std::pow(covered, 4));
        person.hidden = person.hidden || (track.missed && !other.missed && covered > 0);
    }
    const double rate = contact * contact_mix_ups_per_s + (track.missed ? absence_mix_ups_per_s : 0);
    person.mix_up = std::clamp(person.mix_up + rate * to_seconds(elapsed_), least_mix_up, most_mix_up);
    constexpr double slight_contact = 0.01;
    person.alone = contact > slight_contact ? Duration() : person.alone + person.step;
}

/// The log-odds of a track being this performer against being a stranger.
double Casting::score(const Person& person, const Appearance& recent, std::size_t performer) const {
    const double likeness =
        std::clamp(signatures_[performer]->likeness(recent), -strongest_likeness, strongest_likeness);
    const double continuity = std::log((1 - person.mix_up) / person.mix_up);
    const double by_motion = std::cmp_equal(person.performer, performer) ? continuity
                             : person.others[performer]                  ? -continuity
                                                                         : -stranger_odds;
    return likeness * ratio(person.watched, full_view) + by_motion;
}

void Casting::decide(WorldState& world) {
    const auto rows = static_cast<int>(cast_->size()), columns = static_cast<int>(world.tracks.size());
    std::vector<Pairing> offers;
    for (int column = 0; column < columns; ++column) {
        const Person& person = people_.at(world.tracks[column].id);
        const Appearance recent = person.recent.typical();
        for (int row = 0; row < rows; ++row) {
            const double gain = signatures_[row] ? score(person, recent, row) : 0;
            if (gain > 0) offers.push_back({row, column, gain});
        }
    }
    const std::vector<int> best = best_assignment(offers, rows, columns);
    const double best_gain = total_gain(offers, best);
    for (int row = 0; row < rows; ++row) {
        using enum Whereabouts::State;
        if (best[row] < 0) {
            world.whereabouts[row] = {signatures_[row] ? away : unassigned};
            continue;
        }
        std::vector<Pairing> others = offers;
        std::erase_if(others, [&](const Pairing& offer) { return offer.row == row && offer.column == best[row]; });
        const double margin = best_gain - total_gain(others, best_assignment(others, rows, columns));
        Track& track = world.tracks[best[row]];
        const Person& person = people_.at(track.id);
        // Light for somebody who is hidden would fall on whoever hides them.
        const bool is_sure = margin >= (person.performer == row && person.sure > 0s ? keeping_margin : sure_margin) &&
                             !(person.hidden && person.watched < full_view * 3 / 4);
        (is_sure ? track.performer : track.doubted_performer) = row;
        world.whereabouts[row] = {is_sure ? followed : in_doubt, track.id};
    }
}

void Casting::learn(const WorldState& world) {
    std::bitset<max_performers> certain;
    for (const Track& track : world.tracks) {
        Person& person = people_.at(track.id);
        if (track.performer < 0) {
            person.sure = {};
            continue;
        }
        if (person.performer != track.performer) {
            for (auto& [id, other] : people_) {
                if (other.performer == track.performer) other.performer = -1;
            }
            person.performer = track.performer;
            person.others.reset();
            person.mix_up = most_mix_up;
            person.sure = {};
        }
        person.sure += std::max<Duration>(person.step, 1ns);
        if (track.missed || std::min(person.sure, person.alone) < settling) continue;
        person.mix_up = least_mix_up;
        signatures_[track.performer]->learn(track.appearance, person.step, lasting_memory);
        certain.set(track.performer);
    }
    // Somebody in the same dress is not the performer whom we see elsewhere, and will not be when that one has left.
    for (const Track& track : world.tracks) {
        Person& person = people_.at(track.id);
        if (track.missed || person.alone < settling || track.performer >= 0 || certain.none()) continue;
        if (person.performer >= 0) continue;
        if (person.mix_up > least_mix_up) person.others.reset();
        person.others |= certain;
        person.mix_up = least_mix_up;
    }
}

void Casting::apply(WorldState& world) {
    elapsed_ = std::clamp(world.exposure - std::exchange(exposure_, world.exposure), Duration(), longest_step);
    std::erase_if(people_,
                  [&](const auto& entry) { return std::ranges::count(world.tracks, entry.first, &Track::id) == 0; });
    world.cast = cast_;
    world.whereabouts.assign(cast_->size(), {});
    for (const Track& track : world.tracks) watch(track, world);
    if (std::ranges::none_of(signatures_, [](const auto& signature) { return signature.has_value(); })) return;
    decide(world);
    learn(world);
}

}  // namespace followspot
