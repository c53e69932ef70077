#pragma once

#include <bitset>
#include <chrono>

#include "io/action.h"

namespace followspot {

/// As the clock on the wall shows it.
using LocalTime = std::chrono::local_seconds;
using WallTime = std::chrono::system_clock::time_point;

/// For a name such as Europe/Berlin, or this machine's zone if it is empty. Throws for one that is not known.
std::function<LocalTime(WallTime)> local_time_in(const std::string& zone);

/// Opening hours, and what happens at which time of day.
class Timetable {
public:
    /// From a midnight. It may end on the next day.
    struct Period {
        std::chrono::seconds from{}, to{};
    };
    struct Event {
        std::bitset<7> days;  ///< From Sunday.
        std::chrono::seconds time{};
        Action action;
    };
    struct Holiday {
        int first = 0, last = 0;  ///< As YYYYMMDD, or as MMDD for every year.
        std::vector<Period> periods;
    };
    struct Due {
        LocalTime time;
        const Action* action = nullptr;
    };

    /// Throws for what is wrong or can never happen, naming the setting and the entry.
    explicit Timetable(const ScheduleSettings& settings);

    /// Whether it ever closes.
    bool has_hours() const { return has_hours_; }
    bool is_open(LocalTime time) const;

    /// All that happens after `from` and up to `to`, in order: openings, closings, and events while it is open.
    std::vector<Due> between(LocalTime from, LocalTime to) const;

    /// What puts a show that has just started where it would have been by now.
    std::vector<const Action*> catch_up(LocalTime now) const;

    std::vector<const Action*> actions() const;

private:
    const std::vector<Period>& periods_on(std::chrono::local_days day) const;
    void read_hours(const std::string& words);
    void read_holiday(const std::string& words);
    void read_event(const std::string& words);

    bool has_hours_ = false;
    std::array<std::vector<Period>, 7> week_;
    std::vector<Holiday> holidays_;
    std::vector<Event> events_;
    std::vector<Action> on_open_, on_close_;
};

/// Runs a timetable. Reads no clock.
class Schedule {
public:
    explicit Schedule(const ScheduleSettings& settings);

    /// What is due since the last call. When the clocks go forward the hour that is skipped happens at once, and when
    /// they go back nothing happens twice. The first call catches up, as does one after the machine's clock was set.
    std::vector<const Action*> advance(WallTime now);

    /// As of the last `advance`.
    bool is_open() const { return timetable_.is_open(reached_); }

    /// Open, or warming up for it. Nothing if there are no opening hours.
    std::optional<bool> wants_power() const;

    const Timetable& timetable() const { return timetable_; }

private:
    Timetable timetable_;
    std::function<LocalTime(WallTime)> local_time_;
    std::chrono::seconds warm_up_;
    std::optional<WallTime> last_;
    LocalTime reached_;
};

}  // namespace followspot
