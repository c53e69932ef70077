#include "io/schedule.h"

#include <glib.h>

#include <algorithm>
#include <charconv>

#include "core/text.h"

namespace followspot {
namespace {

using std::chrono::days, std::chrono::local_days, std::chrono::seconds;
using Period = Timetable::Period;

constexpr std::size_t most_entries = 512;
constexpr int first_with_year = 10000;

/// Empty unless every field is a plain whole number.
std::vector<int> numbers_in(std::string_view words, char separator) {
    std::vector<int> numbers;
    for (const std::string_view field : split(words, separator)) {
        const auto [end, error] = std::from_chars(field.begin(), field.end(), numbers.emplace_back());
        if (error != std::errc() || end != field.end() || numbers.back() < 0) return {};
    }
    return numbers;
}

seconds time_of(std::string_view words) {
    std::vector<int> n = numbers_in(words, ':');
    if (n.size() == 2) n.push_back(0);
    if (n.size() != 3 || n[1] > 59 || n[2] > 59 || (n[0] > 23 && n != std::vector{24, 0, 0}))
        fail(excerpt(words), " is not a time such as 09:30");
    return n[0] * 1h + n[1] * 1min + n[2] * 1s;
}

std::size_t day_of(std::string_view word) {
    constexpr std::array<std::string_view, 7> names{"sunday",   "monday", "tuesday", "wednesday",
                                                    "thursday", "friday", "saturday"};
    const auto* found =
        std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(lower_case(word)); });
    if (word.size() < 3 || found == names.end()) fail(excerpt(word), " is not a day such as Mon");
    return found - names.begin();
}

/// Takes the days from the start of `words`. With none there it is every day.
std::bitset<7> take_days(std::string_view& words) {
    const std::size_t end =
        std::min({words.find_first_of("0123456789"), lower_case(words).find("closed"), words.size()});
    std::bitset<7> chosen;
    for (const std::string& item : items_of(words.substr(0, end))) {
        const std::vector<std::string_view> ends = split(item, '-');
        if (ends.size() > 2) fail(excerpt(item), " is not a range of days such as Mon-Fri");
        const std::size_t last = day_of(ends.back());
        for (std::size_t day = day_of(ends.front()); day != last; day = (day + 1) % 7) chosen.set(day);
        chosen.set(last);
    }
    words.remove_prefix(end);
    return chosen.any() ? chosen : ~chosen;
}

std::vector<Period> periods_of(std::string_view words) {
    std::vector<Period> periods;
    if (lower_case(trimmed(words)) == "closed") return periods;
    for (const std::string_view item : split(words, ',')) {
        const std::vector<std::string_view> ends = split(item, '-');
        if (ends.size() != 2) fail("expected hours such as 10:00-18:00, or closed");
        const seconds from = time_of(ends[0]), to = time_of(ends[1]);
        if (from == to || from == 24h) fail(excerpt(item), " is no time at all; a whole day is 00:00-24:00");
        if (!periods.empty() && from < periods.back().to) fail(excerpt(item), " starts before the hours before it end");
        periods.push_back({from, to > from ? to : to + 24h});
    }
    return periods;
}

int date_of(std::string_view word) {
    constexpr int leap_year = 2000;
    std::vector<int> n = numbers_in(word, '-');
    const bool yearly = n.size() == 2;
    if (yearly) n.insert(n.begin(), leap_year);
    if (n.size() != 3 || n[0] < 1970 || n[0] > 9999 || n[1] > 12 || n[2] > 31 ||
        !(std::chrono::year(n[0]) / n[1] / n[2]).ok())
        fail(excerpt(word), " is not a date such as 12-25 or 2030-12-25");
    return (yearly ? 0 : n[0]) * first_with_year + n[1] * 100 + n[2];
}

bool covers(std::span<const Period> periods, seconds time) {
    return std::ranges::any_of(periods, [&](const Period& period) { return time >= period.from && time < period.to; });
}

}  // namespace

std::function<LocalTime(WallTime)> local_time_in(const std::string& zone) {
    GTimeZone* found = zone.empty() ? g_time_zone_new_local() : g_time_zone_new_identifier(zone.c_str());
    if (found == nullptr) fail(excerpt(zone), " is not a time zone such as Europe/Berlin");
    return [rules = std::shared_ptr<GTimeZone>(found, g_time_zone_unref)](WallTime time) {
        const seconds utc = std::chrono::floor<seconds>(time.time_since_epoch());
        const int interval = g_time_zone_find_interval(rules.get(), G_TIME_TYPE_UNIVERSAL, utc.count());
        return LocalTime(utc + seconds(g_time_zone_get_offset(rules.get(), interval)));
    };
}

Timetable::Timetable(const ScheduleSettings& settings)
    : on_open_(about("schedule.on_open", [&] { return parse_actions(settings.on_open); })),
      on_close_(about("schedule.on_close", [&] { return parse_actions(settings.on_close); })) {
    const auto read = [&](const char* setting, const std::string& list, void (Timetable::*reader)(const std::string&)) {
        const std::vector<std::string> entries = entries_of(list);
        if (entries.size() > most_entries) fail(setting, ": the limit is ", most_entries, " entries");
        for (const std::string& words : entries)
            about(text(setting, ": ", excerpt(words)), [&] { (this->*reader)(words); });
    };
    read("schedule.hours", settings.hours, &Timetable::read_hours);
    if (!has_hours_) week_.fill({{0h, 24h}});
    read("schedule.holidays", settings.holidays, &Timetable::read_holiday);
    const auto is_ever_open = [](const Holiday& holiday) { return !holiday.periods.empty(); };
    if (std::ranges::all_of(week_, &std::vector<Period>::empty) && std::ranges::none_of(holidays_, is_ever_open))
        fail("schedule.hours: it never opens");
    read("schedule.events", settings.events, &Timetable::read_event);
}

void Timetable::read_hours(const std::string& words) {
    std::string_view rest = words;
    const std::bitset<7> chosen = take_days(rest);
    const std::vector<Period> periods = periods_of(rest);
    for (std::size_t day = 0; day < week_.size(); ++day) {
        if (chosen[day] && !week_[day].empty())
            fail("an earlier entry has one of its days; give two times of opening as 10:00-12:00, 14:00-18:00");
        if (chosen[day]) week_[day] = periods;
    }
    has_hours_ = true;
}

void Timetable::read_holiday(const std::string& words) {
    auto [first, rest] = first_word(words);
    std::string last = first;
    if (lower_case(rest).starts_with("to ")) std::tie(last, rest) = first_word(first_word(rest).second);
    const Holiday& holiday = holidays_.emplace_back(Holiday{date_of(first), date_of(last), periods_of(rest)});
    if ((holiday.first < first_with_year) != (holiday.last < first_with_year))
        fail("give both dates a year, or neither");
    if (holiday.first > first_with_year && holiday.last < holiday.first) fail("it ends before it starts");
    has_hours_ = true;
}

void Timetable::read_event(const std::string& words) {
    const std::size_t colon = words.find(": ");
    if (colon == std::string::npos) fail("expected TIME: ACTION, with any days in front");
    std::string_view when = std::string_view(words).substr(0, colon);
    const std::bitset<7> chosen = take_days(when);
    const Event& event = events_.emplace_back(Event{chosen, time_of(when), parse_action(words.substr(colon + 1))});
    if (event.time == 24h) fail("midnight is 00:00");
    bool happens = std::ranges::any_of(holidays_, [&](const Holiday& holiday) {
        return covers(holiday.periods, event.time) || covers(holiday.periods, event.time + 24h);
    });
    for (std::size_t day = 0; day < week_.size(); ++day)
        happens |= chosen[day] && (covers(week_[day], event.time) || covers(week_[(day + 6) % 7], event.time + 24h));
    if (!happens) fail("it would never happen, since that is outside the opening hours");
}

const std::vector<Period>& Timetable::periods_on(local_days day) const {
    const std::chrono::year_month_day date(day);
    const auto yearly = static_cast<int>(unsigned(date.month()) * 100 + unsigned(date.day()));
    const std::vector<Period>* periods = &week_[std::chrono::weekday(day).c_encoding()];
    for (const auto& [first, last, own] : holidays_) {
        const int today = first < first_with_year ? yearly : int(date.year()) * first_with_year + yearly;
        if (first <= last ? today >= first && today <= last : today >= first || today <= last) periods = &own;
    }
    return *periods;
}

bool Timetable::is_open(LocalTime time) const {
    const local_days day = std::chrono::floor<days>(time);
    return covers(periods_on(day), time - day) || covers(periods_on(day - days(1)), time - day + 24h);
}

std::vector<Timetable::Due> Timetable::between(LocalTime from, LocalTime to) const {
    std::multimap<LocalTime, const Action*> due;
    std::map<LocalTime, bool> changes;
    const auto is_between = [&](LocalTime time) { return time > from && time <= to; };
    const local_days first = std::chrono::floor<days>(from) - days(1);
    for (local_days day = first; day <= to; day += days(1)) {
        for (const Period& period : periods_on(day)) {
            for (const LocalTime time : {day + period.from, day + period.to}) {
                if (is_between(time) && is_open(time) != is_open(time - 1s)) changes[time] = is_open(time);
            }
        }
    }
    for (const auto& [time, opens] : changes) {
        for (const Action& action : opens ? on_open_ : on_close_) due.emplace(time, &action);
    }
    for (local_days day = first; day <= to; day += days(1)) {
        for (const Event& event : events_) {
            const LocalTime time = day + event.time;
            if (is_between(time) && event.days[std::chrono::weekday(day).c_encoding()] && is_open(time))
                due.emplace(time, &event.action);
        }
    }
    std::vector<Due> ordered;
    for (const auto& [time, action] : due) ordered.push_back({time, action});
    return ordered;
}

std::vector<const Action*> Timetable::catch_up(LocalTime now) const {
    using enum Action::Kind;
    std::vector<const Action*> past;
    for (const Due& due : between(now - days(7), now)) past.push_back(due.action);
    // The last opening or closing may be longer ago than that.
    const std::vector<Action>& last_change = is_open(now) ? on_open_ : on_close_;
    if (has_hours_ && !last_change.empty() && std::ranges::count(past, &last_change.front()) == 0) {
        std::vector<const Action*> older(last_change.size());
        std::ranges::transform(last_change, older.begin(), [](const Action& action) { return &action; });
        past.insert(past.begin(), older.begin(), older.end());
    }
    std::vector<const Action*> needed;
    for (const Action* action : past) {
        // A message belongs to its moment, but for those that say whether the piece is open.
        const auto is_it = [&](const Action& other) { return &other == action; };
        if (action->is_message() && std::ranges::none_of(last_change, is_it)) continue;
        std::erase_if(needed, [&](const Action* old) {
            if (action->kind == cue) return old->kind != set && !old->is_message();
            if (action->kind == set) return old->kind == set && old->target == action->target;
            return old == action && action->kind != go && action->kind != back;
        });
        // A step means nothing without a cue to step from.
        const bool is_step = action->kind == go || action->kind == back;
        if (!is_step || std::ranges::count(needed, cue, &Action::kind) > 0) needed.push_back(action);
    }
    return needed;
}

std::vector<const Action*> Timetable::actions() const {
    std::vector<const Action*> all;
    all.reserve(events_.size() + on_open_.size() + on_close_.size());
    for (const Event& event : events_) all.push_back(&event.action);
    for (const Action& action : on_open_) all.push_back(&action);
    for (const Action& action : on_close_) all.push_back(&action);
    return all;
}

Schedule::Schedule(const ScheduleSettings& settings)
    : timetable_(settings),
      local_time_(about("schedule.time_zone", [&] { return local_time_in(settings.time_zone); })),
      warm_up_(std::lround(settings.warm_up_s)) {}

std::vector<const Action*> Schedule::advance(WallTime now) {
    constexpr auto longest_step = 10min;
    const std::optional<WallTime> last = std::exchange(last_, now);
    const LocalTime local = local_time_(now);
    if (!last || std::chrono::abs(now - *last) > longest_step) return timetable_.catch_up(reached_ = local);
    std::vector<const Action*> actions;
    if (local <= reached_) return actions;
    for (const Timetable::Due& due : timetable_.between(std::exchange(reached_, local), local))
        actions.push_back(due.action);
    return actions;
}

std::optional<bool> Schedule::wants_power() const {
    if (!timetable_.has_hours()) return std::nullopt;
    for (seconds ahead = warm_up_; ahead > 0s; ahead -= 30s) {
        if (timetable_.is_open(reached_ + ahead)) return true;
    }
    return is_open();
}

}  // namespace followspot
