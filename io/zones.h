#pragma once

#include <set>

#include "io/action.h"

namespace followspot {

inline constexpr std::size_t most_zones = 64, most_zone_rules = 256;

/// A part of the floor, in the stage's metres.
struct Zone {
    std::string name;
    Polygon corners;  ///< For a circle, only its centre.
    double radius_m = 0;

    /// Zero within it.
    double distance_m(Vec2 point) const;
};

/// Throws, naming the entry.
std::vector<Zone> parse_zones(std::string_view list);

struct ZoneRule {
    enum class Trigger { enter, leave, occupied, empty, dwell, count };

    std::size_t zone = 0;
    Trigger trigger = Trigger::enter;
    double amount = 0;  ///< Seconds to dwell, or the count to reach.
    Action action;
};

/// Throws, naming the entry.
std::vector<ZoneRule> parse_zone_rules(std::string_view list, std::span<const Zone> zones);

/// Notices who comes and goes. Reads no clock.
class ZoneWatcher {
public:
    struct Visitor {
        std::uint32_t id = 0;
        Vec2 position;
    };
    struct Passage {
        std::size_t zone = 0;
        bool is_entry = true;
        std::uint32_t id = 0;   ///< The one that they entered with.
        std::size_t count = 0;  ///< In the zone afterwards.
    };
    struct News {
        std::vector<Passage> passages;
        std::vector<const Action*> actions;
    };

    /// Throws for a wrong zone or event, naming the setting.
    explicit ZoneWatcher(const ZoneSettings& settings);

    /// `visitors` are all who are followed now.
    News update(std::span<const Visitor> visitors, TimePoint now);

    const std::vector<Zone>& zones() const { return zones_; }
    const std::vector<ZoneRule>& rules() const { return rules_; }
    std::size_t count(std::size_t zone) const { return occupants_[zone].size(); }

private:
    struct Occupant {
        std::uint32_t first_id = 0;
        Visitor visitor;
        TimePoint entered, last_within;
        std::set<std::size_t> dwelt;  ///< The rules that have had their turn.
    };

    void admit(std::size_t zone, std::span<const Visitor> visitors, TimePoint now, News& news);
    void pass(const Passage& passage, TimePoint now, News& news);
    void fire(std::size_t rule, TimePoint now, News& news);

    std::vector<Zone> zones_;
    std::vector<ZoneRule> rules_;
    double margin_m_;
    Duration leave_after_, cooldown_;
    std::vector<std::vector<Occupant>> occupants_;  ///< By zone.
    std::vector<TimePoint> ready_at_;               ///< By rule.
};

}  // namespace followspot
