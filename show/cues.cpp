#include "show/cues.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "show/persistence.h"

namespace followspot {
namespace {

/// Numbers are compared in thousandths, which are whole.
constexpr long unit = 1000, highest_number = 99999;

long thousandths(std::string_view number) {
    return std::lround(parse_number(number).value_or(0) * unit);
}

std::string spelt(long number) {
    std::string digits = text(number / unit, ".", std::to_string(unit + number % unit).substr(1));
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.pop_back();
    return digits;
}

std::optional<std::size_t> find_number(std::span<const Look> looks, const std::string& number) {
    if (const auto own = std::ranges::find(looks, number, &Look::number); own != looks.end())
        return own - looks.begin();
    const long place = thousandths(number) / unit - 1;
    const bool by_place = thousandths(number) % unit == 0 && place >= 0 && place < std::ssize(looks);
    return by_place && looks[place].number.empty() ? std::optional<std::size_t>(place) : std::nullopt;
}

/// Places are about to change, so a number that was a place is written down.
void pin_numbers(std::vector<Look>& looks) {
    for (std::size_t place = 0; place < looks.size(); ++place) looks[place].number = cue_number(looks, place);
}

/// The next whole number if it fits, and otherwise the roundest one near the middle of the gap.
long number_for(std::span<const Look> looks, std::size_t place) {
    std::set<long> taken;
    for (const Look& look : looks) taken.insert(thousandths(look.number));
    const long low = place > 0 ? thousandths(looks[place - 1].number) : 0;
    const long next = place < looks.size() ? thousandths(looks[place].number) : 0;
    const long high = next > low ? next : highest_number * unit;
    for (long step = unit; step > 0; step /= 10) {
        const long after_low = (low / step + 1) * step;
        const long tried = step == unit ? after_low : std::max(after_low, (low + high) / 2 / step * step);
        if (tried < high && !taken.contains(tried) && (step == unit || next > low)) return tried;
    }
    long spare = (*taken.rbegin() / unit + 1) * unit;
    if (spare > highest_number * unit) spare = unit;
    while (taken.contains(spare)) spare += unit;
    return spare;
}

std::string unused_name(std::span<const Look> looks, std::string wanted) {
    constexpr std::size_t room_for_count = 6;
    std::set<std::string> taken;
    for (const Look& look : looks) taken.insert(lower_case(look.name));
    if (!taken.contains(lower_case(wanted))) return wanted;
    const std::size_t space = wanted.rfind(' ');
    if (space != std::string::npos && wanted.find_first_not_of("0123456789", space + 1) == std::string::npos)
        wanted.erase(space);
    if (wanted.size() + room_for_count > longest_look_name) wanted = "Cue";
    int count = 2;
    while (taken.contains(lower_case(text(wanted, " ", count)))) ++count;
    return text(wanted, " ", count);
}

/// An empty `master.look` stands for the first cue, which may be about to be another.
void pin_current(Show& show) {
    show.settings.look = show.looks[show.current_look()].name;
}

}  // namespace

std::string checked_cue_number(std::string_view typed) {
    const std::string_view digits = trimmed(typed);
    if (digits.empty()) return {};
    const double number = parse_number(digits).value_or(-1);
    if (digits.find_first_not_of("0123456789.") != std::string_view::npos || number < 0 || number > highest_number ||
        std::abs(number * unit - std::round(number * unit)) > 1e-6)
        fail(excerpt(digits), " is not a cue number: give one such as 12 or 12.5, up to ", highest_number,
             " and with at most three decimals");
    return spelt(thousandths(digits));
}

std::string cue_number(std::span<const Look> looks, std::size_t place) {
    return looks[place].number.empty() ? std::to_string(place + 1) : looks[place].number;
}

std::string cue_title(std::span<const Look> looks, std::size_t place) {
    return cue_number(looks, place) + " " + looks[place].name;
}

std::size_t place_of_number(std::span<const Look> looks, std::string_view number) {
    const std::string wanted = checked_cue_number(number);
    if (wanted.empty()) fail("it needs a cue number");
    const std::optional<std::size_t> place = find_number(looks, wanted);
    if (!place) fail("there is no cue ", wanted);
    return *place;
}

void set_cue_number(std::span<Look> looks, std::size_t place, std::string_view number) {
    const std::string own = checked_cue_number(number), meant = own.empty() ? std::to_string(place + 1) : own;
    if (const std::optional<std::size_t> other = find_number(looks, meant); other && *other != place)
        fail("the cue number ", meant, " is taken by ", excerpt(looks[*other].name));
    looks[place].number = own;
}

std::optional<std::size_t> find_cue(std::span<const Look> after, std::span<const Look> before, std::size_t place) {
    const Look& sought = before[place];
    auto found = std::ranges::find(after, sought.name, &Look::name);
    if (found != after.end()) return found - after.begin();
    const auto is_renamed = [&](const Look& look) {
        return look.layers == sought.layers && std::ranges::find(before, look.name, &Look::name) == before.end();
    };
    if (place < after.size() && is_renamed(after[place])) return place;
    found = std::ranges::find_if(after, is_renamed);
    return found != after.end() ? std::optional<std::size_t>(found - after.begin()) : std::nullopt;
}

std::size_t follow_cue(std::span<const Look> after, std::span<const Look> before, std::size_t place) {
    return find_cue(after, before, place).value_or(std::min(place, after.size() - 1));
}

void insert_cue(Show& show, std::size_t place, Look look) {
    if (show.looks.size() >= max_looks) fail("the limit is ", max_looks, " cues");
    pin_current(show);
    pin_numbers(show.looks);
    look.number = spelt(number_for(show.looks, place));
    look.name = unused_name(show.looks, look.name.empty() ? "Cue" : look.name);
    show.looks.insert(show.looks.begin() + static_cast<long>(place), std::move(look));
}

void remove_cues(Show& show, std::span<const std::size_t> places) {
    const std::set<std::size_t> doomed(places.begin(), places.end());
    if (doomed.size() >= show.looks.size()) fail("a show needs at least one cue");
    pin_numbers(show.looks);
    std::vector<Look> kept;
    for (std::size_t place = 0; place < show.looks.size(); ++place) {
        if (!doomed.contains(place)) {
            kept.push_back(show.looks[place]);
        } else if (show.looks[place].name == show.settings.idle_look) {
            show.settings.idle_look.clear();
        }
    }
    show.settings.look = kept[follow_cue(kept, show.looks, show.current_look())].name;
    show.looks = std::move(kept);
}

std::size_t move_cues(Show& show, std::span<const std::size_t> places, std::size_t before) {
    const std::set<std::size_t> moving(places.begin(), places.end());
    pin_current(show);
    pin_numbers(show.looks);
    std::vector<Look> above, moved, below;
    for (std::size_t place = 0; place < show.looks.size(); ++place)
        (moving.contains(place) ? moved : place < before ? above : below).push_back(std::move(show.looks[place]));
    const std::size_t first = above.size();
    show.looks = std::move(above);
    for (std::vector<Look>* part : {&moved, &below}) std::ranges::move(*part, std::back_inserter(show.looks));
    return first;
}

std::vector<Look> cues_as_drawn(std::span<const Look> looks) {
    std::vector<Look> drawn(looks.begin(), looks.end());
    inherit_layers(drawn);
    for (Look& look : drawn) {
        for (Layer& layer : look.layers) layer.persist = false;
    }
    return drawn;
}

Show empty_show() {
    return {.looks = {{.name = "Preset"}}};
}

}  // namespace followspot
