#include "io/zones.h"

#include <algorithm>

#include "core/text.h"
#include "io/names.h"

namespace followspot {
namespace {

using Trigger = ZoneRule::Trigger;

Zone parse_zone(const std::string& words) {
    constexpr double furthest_m = 1000;
    constexpr const char* forms =
        "expected NAME: X,Y,RADIUS, or NAME: X,Y,X,Y for two opposite corners, or more corners";
    const std::size_t colon = words.find(':');
    if (colon == std::string::npos) fail(forms);
    Zone zone{std::string(trimmed(words.substr(0, colon)))};
    if (zone.name.empty() || zone.name != short_name(zone.name) ||
        zone.name.find_first_of("/#*?,[]{}") != std::string::npos)
        fail("a zone's name has 1 to 64 bytes, and none of /#*?,[]{}");
    std::vector<double> n;
    for (const std::string& item : items_of(words.substr(colon + 1))) {
        n.push_back(std::get<double>(Parameter{.lowest = -furthest_m, .highest = furthest_m}.checked(item)));
    }
    if (n.size() == 3) {
        zone.radius_m = n[2];
        n.pop_back();
    } else if (n.size() == 4) {
        n = {n[0], n[1], n[2], n[1], n[2], n[3], n[0], n[3]};
    } else if (n.size() < 6 || n.size() % 2 != 0) {
        fail(forms);
    }
    if (n.size() > 2 * max_polygon_corners) fail("the limit is ", max_polygon_corners, " corners");
    for (std::size_t i = 0; i < n.size(); i += 2) zone.corners.push_back({n[i], n[i + 1]});
    double area = 0;
    for (std::size_t i = 2; i < zone.corners.size(); ++i) {
        const Vec2 a = zone.corners[i - 1] - zone.corners[0], b = zone.corners[i] - zone.corners[0];
        area += std::abs(a.x * b.y - a.y * b.x);
    }
    if (zone.radius_m <= 0 && area == 0) fail("it has no area");
    return zone;
}

std::size_t place_of_zone(std::span<const Zone> zones, std::string_view name) {
    return std::ranges::find(zones, lower_case(name), [](const Zone& zone) { return lower_case(zone.name); }) -
           zones.begin();
}

ZoneRule parse_rule(const std::string& words, std::span<const Zone> zones) {
    constexpr std::array<std::string_view, 6> triggers{"enter", "leave", "occupied", "empty", "dwell", "count"};
    const std::size_t colon = words.find(':');
    std::string_view name = trimmed(std::string_view(words).substr(0, colon));
    const auto last_word = [&] {
        const std::size_t start = name.rfind(' ') + 1;
        return lower_case(std::exchange(name, trimmed(name.substr(0, start))).substr(start));
    };
    std::string word = last_word();
    const std::optional<double> amount = parse_number(word);
    if (amount) word = last_word();
    const auto* trigger = std::ranges::find(triggers, word);
    if (colon == std::string::npos || trigger == triggers.end() ||
        amount.has_value() != (word == "dwell" || word == "count"))
        fail(
            "expected ZONE EVENT: ACTION, where EVENT is enter, leave, occupied, empty, dwell SECONDS or count NUMBER");
    if (word == "count") Parameter{.kind = Parameter::Kind::whole, .lowest = 1, .highest = 256}.checked(*amount);
    if (word == "dwell") Parameter{.lowest = 0, .highest = 86400}.checked(*amount);
    const std::size_t zone = place_of_zone(zones, name);
    if (zone == zones.size()) fail("there is no zone named ", excerpt(name), suggestion(name, names_of(zones)));
    return {zone, static_cast<Trigger>(trigger - triggers.begin()), amount.value_or(0),
            parse_action(words.substr(colon + 1))};
}

}  // namespace

double Zone::distance_m(Vec2 point) const {
    if (contains(corners, point)) return 0;
    double nearest = (point - corners.front()).length();
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Vec2 from = point - corners[i], side = corners[(i + 1) % corners.size()] - corners[i];
        const double share = (from.x * side.x + from.y * side.y) / std::max(side.x * side.x + side.y * side.y, 1e-12);
        nearest = std::min(nearest, (from - side * std::clamp(share, 0.0, 1.0)).length());
    }
    return std::max(0.0, nearest - radius_m);
}

std::vector<Zone> parse_zones(std::string_view list) {
    std::vector<Zone> zones;
    for (const std::string& words : entries_of(list)) {
        Zone zone = about(excerpt(words), [&] { return parse_zone(words); });
        if (place_of_zone(zones, zone.name) < zones.size()) fail("two zones are named ", excerpt(zone.name));
        if (zones.size() == most_zones) fail("the limit is ", most_zones, " zones");
        zones.push_back(std::move(zone));
    }
    return zones;
}

std::vector<ZoneRule> parse_zone_rules(std::string_view list, std::span<const Zone> zones) {
    std::vector<ZoneRule> rules;
    for (const std::string& words : entries_of(list)) {
        if (rules.size() == most_zone_rules) fail("the limit is ", most_zone_rules, " events");
        rules.push_back(about(excerpt(words.substr(0, words.find(':'))), [&] { return parse_rule(words, zones); }));
    }
    return rules;
}

ZoneWatcher::ZoneWatcher(const ZoneSettings& settings)
    : zones_(about("zones.areas", [&] { return parse_zones(settings.areas); })),
      rules_(about("zones.events", [&] { return parse_zone_rules(settings.events, zones_); })),
      margin_m_(settings.margin_m),
      leave_after_(from_seconds(settings.leave_after_s)),
      cooldown_(from_seconds(settings.cooldown_s)),
      occupants_(zones_.size()),
      ready_at_(rules_.size()) {}

ZoneWatcher::News ZoneWatcher::update(std::span<const Visitor> visitors, TimePoint now) {
    News news;
    for (std::size_t zone = 0; zone < zones_.size(); ++zone) {
        // Arrivals come first, so that a zone is not empty between two visitors.
        admit(zone, visitors, now, news);
        std::vector<Occupant>& occupants = occupants_[zone];
        for (auto one = occupants.begin(); one != occupants.end();) {
            if (now - one->last_within <= leave_after_) {
                ++one;
                continue;
            }
            const std::uint32_t id = one->first_id;
            one = occupants.erase(one);
            pass({zone, false, id, occupants.size()}, now, news);
        }
    }
    for (std::size_t rule = 0; rule < rules_.size(); ++rule) {
        if (rules_[rule].trigger != Trigger::dwell) continue;
        for (Occupant& one : occupants_[rules_[rule].zone]) {
            if (to_seconds(one.last_within - one.entered) >= rules_[rule].amount && one.dwelt.insert(rule).second)
                fire(rule, now, news);
        }
    }
    return news;
}

void ZoneWatcher::admit(std::size_t zone, std::span<const Visitor> visitors, TimePoint now, News& news) {
    constexpr double stride_m = 1;
    std::vector<Occupant>& occupants = occupants_[zone];
    for (const Visitor& visitor : visitors) {
        const double distance_m = zones_[zone].distance_m(visitor.position);
        if (distance_m > margin_m_) continue;
        auto own = std::ranges::find(occupants, visitor.id, [](const Occupant& one) { return one.visitor.id; });
        // Someone who is lost for a moment may be found again under a new identity.
        if (own == occupants.end())
            own = std::ranges::find_if(occupants, [&](const Occupant& one) {
                return (one.visitor.position - visitor.position).length() < stride_m &&
                       std::ranges::count(visitors, one.visitor.id, &Visitor::id) == 0;
            });
        if (own != occupants.end()) {
            own->visitor = visitor;
            own->last_within = now;
        } else if (distance_m == 0) {
            occupants.push_back({visitor.id, visitor, now, now});
            pass({zone, true, visitor.id, occupants.size()}, now, news);
        }
    }
}

void ZoneWatcher::pass(const Passage& passage, TimePoint now, News& news) {
    news.passages.push_back(passage);
    for (std::size_t index = 0; index < rules_.size(); ++index) {
        const ZoneRule& rule = rules_[index];
        const bool applies =
            passage.is_entry
                ? rule.trigger == Trigger::enter || (rule.trigger == Trigger::occupied && passage.count == 1) ||
                      (rule.trigger == Trigger::count && static_cast<double>(passage.count) == rule.amount)
                : rule.trigger == Trigger::leave || (rule.trigger == Trigger::empty && passage.count == 0);
        if (rule.zone == passage.zone && applies) fire(index, now, news);
    }
}

void ZoneWatcher::fire(std::size_t rule, TimePoint now, News& news) {
    // An empty zone usually puts the show to rest, and to skip that would leave it running for nobody.
    if (now < ready_at_[rule] && rules_[rule].trigger != Trigger::empty) return;
    ready_at_[rule] = now + cooldown_;
    news.actions.push_back(&rules_[rule].action);
}

}  // namespace followspot
