#include "track/casting.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "track/assignment.h"

namespace followspot {
namespace {

// Natural logarithms of odds.
/// By this much a name must beat every other answer to be given, and to be kept.
constexpr double sure_margin = 3;
constexpr double keeping_margin = 2;
/// Whoever enters is more likely to be somebody else than one given performer, and more so where people with no name
/// have been seen.
constexpr double stranger_odds = 1, stranger_odds_in_company = 3;
/// Neighbouring bands show the same garment, so only this much of a likeness is taken for evidence.
constexpr double likeness_share = 0.5;
/// Appearance never counts for more, since the room's light may have changed.
constexpr double strongest_likeness = 8;

constexpr double least_mix_up = 2e-6, most_mix_up = 0.4;
/// How often a tracker confuses two objects while one covers the other, and a lost one with whatever turns up.
constexpr double contact_mix_ups_per_s = 2;
constexpr double absence_mix_ups_per_s = 0.2;

/// A box this much broader than usual, or larger than just now, holds the neighbour who has vanished too, and its
/// middle is on neither.
constexpr double merged_growth = 1.3;

constexpr Duration recent_memory = 120ms, breadth_memory = 3s, lasting_memory = 20s;
/// A view this long is a full one.
constexpr Duration full_view = 200ms;
/// Alone and named for this long, a track is taken for certain again.
constexpr Duration settling = 300ms;
constexpr Duration longest_step = 200ms;
/// A track that has lost its light may come back under its old ID for about this long.
constexpr Duration longest_absence = 5s;
constexpr Duration longest_hiding = 2s;

/// How much of the smaller box the other covers.
double cover(const Box& a, const Box& b) {
    const double share = iou(a, b);
    return share > 0 ? share * (a.area() + b.area()) / (1 + share) / std::min(a.area(), b.area()) : 0;
}

/// Width over height.
double breadth_of(const Track& track) {
    return std::max<double>(track.size.x / track.size.y,
                            track.measured.width() / std::max(track.measured.height(), 1.0F));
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
    std::vector<std::optional<Role>> roles(cast_->size());
    for (std::size_t old = 0; old < places.size(); ++old) {
        if (places[old] >= 0) roles[places[old]] = roles_[old];
    }
    roles_ = std::move(roles);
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
    if (found == people_.end() || !found->second.present) return false;
    Person& person = found->second;
    // What was learned under its old name is this person's appearance, unless the name was in doubt anyway.
    if (person.performer >= 0 && person.sure > 0s) release(person.performer);
    release(performer);
    person.performer = static_cast<int>(performer);
    person.mix_up = least_mix_up;
    person.sure = settling;
    roles_[performer] = {person.class_name, person.breadth, person.recent};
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
    const Duration gap = is_new ? longest_step : std::max(track.seen - person.seen, Duration());
    // A view after a gap stands for one frame, and not for the gap.
    const bool resumes = is_new || person.missed || !person.present;
    person.step = std::min({gap, longest_step, resumes ? std::max<Duration>(elapsed_, 1ms) : gap});
    if (!is_new && !person.present) {
        person.mix_up += absence_mix_ups_per_s * to_seconds(gap);
        person.watched = person.alone = person.sure = {};
        person.recent = {};
    }
    person.seen = track.seen;
    person.missed = track.missed;
    person.present = true;
    person.breadth = breadth_of(track);
    person.class_name = world.class_name(track);
    person.recent.learn(track.appearance, std::min(gap, longest_step), recent_memory);
    // Seeing counts for less and less while the object is not seen.
    person.watched = std::clamp(person.watched + (track.missed ? -elapsed_ : person.step), Duration(), full_view);

    const auto box_of = [&](const Track& one) {
        return one.missed ? place(one, world.exposure).box : box_around(one.path.points.front(), one.size);
    };
    const Box own = box_of(track);
    double contact = 0;
    bool hides_one = false;
    // With somebody behind it, a track that is lost may have been lost because the two are parting.
    person.hidden = track.missed && person.alone < 0s;
    for (const Track& other : world.tracks) {
        if (&other == &track || other.camera != track.camera || other.class_id != track.class_id) continue;
        const double covered = cover(own, box_of(other));
        if (covered == 0) continue;
        // While both are seen, the tracker has two boxes to keep them apart by.
        contact = std::max(contact, other.missed || track.missed ? covered : std::pow(covered, 4));
        // Light for somebody who is hidden would fall on whoever hides them. One missed frame is not yet hiding.
        person.hidden = person.hidden || (track.missed && person.watched < full_view * 3 / 4);
        if (other.missed) person.may_hold_two_until = std::max(person.may_hold_two_until, world.exposure + settling);
        hides_one = hides_one || (!track.missed && other.missed && other.fade_out <= world.exposure);
    }
    const double rate = contact * contact_mix_ups_per_s + (track.missed ? absence_mix_ups_per_s : 0);
    person.mix_up = std::clamp(person.mix_up + rate * to_seconds(elapsed_), least_mix_up, most_mix_up);
    constexpr double slight_contact = 0.01;
    person.alone = std::min(person.alone + person.step, contact > slight_contact ? Duration() : Duration::max());
    // Whoever has faded out behind it is likely to be there still, with no track to tell of it.
    if (!hides_one) return;
    person.alone = -longest_hiding;
    person.may_hold_two_until = world.exposure + longest_hiding;
}

/// The log-odds, by appearance alone, of a track being this signature's owner against being anybody else.
double Casting::Person::likeness(const Signature& signature) const {
    return ratio(watched, full_view) *
           std::clamp(likeness_share * signature.likeness(recent.typical()), -strongest_likeness, strongest_likeness);
}

/// The same by motion alone, for a performer.
double Casting::Person::continuity(int with, const Role& role) const {
    const double odds = std::log((1 - mix_up) / mix_up);
    if (with == performer) return odds;
    if (others[with]) return -odds;
    return role.look_alike.is_known() ? -stranger_odds_in_company : -stranger_odds;
}

void Casting::decide(WorldState& world) {
    const auto rows = static_cast<int>(cast_->size()), columns = static_cast<int>(world.tracks.size());
    std::vector<Pairing> offers;
    for (int column = 0; column < columns; ++column) {
        const Person& person = people_.at(world.tracks[column].id);
        for (int row = 0; row < rows; ++row) {
            if (!roles_[row] || roles_[row]->class_name != person.class_name) continue;
            const double gain = person.likeness(roles_[row]->own) + person.continuity(row, *roles_[row]);
            if (gain > 0) offers.push_back({row, column, gain});
        }
    }
    const std::vector<int> best = best_assignment(offers, rows, columns);
    const double best_gain = total_gain(offers, best);
    for (int row = 0; row < rows; ++row) {
        using enum Whereabouts::State;
        if (best[row] < 0) {
            world.whereabouts[row] = {roles_[row] ? away : unassigned};
            continue;
        }
        std::vector<Pairing> others = offers;
        std::erase_if(others, [&](const Pairing& offer) { return offer.row == row && offer.column == best[row]; });
        Track& track = world.tracks[best[row]];
        Person& person = people_.at(track.id);
        double margin = best_gain - total_gain(others, best_assignment(others, rows, columns));
        if (person.performer != row)
            margin = std::min(margin, person.likeness(roles_[row]->own) - person.likeness(roles_[row]->look_alike));
        const bool holds_two = world.exposure < person.may_hold_two_until &&
                               (person.breadth > merged_growth * roles_[row]->breadth ||
                                track.measured.area() > merged_growth * track.size.x * track.size.y);
        // A view of two is no view of either.
        if (holds_two) person.watched = {};
        const bool is_sure = margin >= (person.performer == row && person.sure > 0s ? keeping_margin : sure_margin) &&
                             !person.hidden && !holds_two;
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
        Role& role = *roles_[track.performer];
        role.own.learn(track.appearance, person.step, lasting_memory);
        role.breadth += (person.breadth - role.breadth) * ratio(person.step, breadth_memory);
        certain.set(track.performer);
    }
    for (const Track& track : world.tracks) {
        if (certain.any() && !track.missed) learn_stranger(people_.at(track.id), certain);
    }
}

/// Somebody in the same dress is not the performer whom we see elsewhere, and will not be when that one has left.
void Casting::learn_stranger(Person& person, const std::bitset<max_performers>& elsewhere) {
    if (person.performer >= 0 || person.alone < settling) return;
    if (std::exchange(person.mix_up, least_mix_up) > least_mix_up) person.others.reset();
    person.others |= elsewhere;
    for (std::size_t performer = 0; performer < roles_.size(); ++performer) {
        if (!elsewhere[performer] || roles_[performer]->class_name != person.class_name) continue;
        Role& role = *roles_[performer];
        if (role.own.likeness(person.recent.typical()) > role.own.likeness(role.look_alike.typical()))
            role.look_alike = person.recent;
    }
}

void Casting::apply(WorldState& world) {
    elapsed_ = std::clamp(world.exposure - std::exchange(exposure_, world.exposure), Duration(), longest_step);
    std::erase_if(people_, [&](const auto& entry) {
        const bool is_there = std::ranges::count(world.tracks, entry.first, &Track::id) > 0;
        return !is_there && world.exposure - entry.second.seen > longest_absence;
    });
    for (auto& [id, person] : people_)
        person.present = person.present && std::ranges::count(world.tracks, id, &Track::id) > 0;
    world.cast = cast_;
    world.whereabouts.assign(cast_->size(), {});
    for (const Track& track : world.tracks) watch(track, world);
    if (std::ranges::none_of(roles_, [](const auto& role) { return role.has_value(); })) return;
    decide(world);
    learn(world);
}

}  // namespace followspot
