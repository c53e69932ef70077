#include "io/tuio_scene.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "io/track_packets.h"

namespace followspot {
namespace {

constexpr std::array<std::string_view, 3> profiles{"/tuio/2Dobj", "/tuio/2Dblb", "/tuio/2Dcur"};
constexpr std::size_t object_profile = 0, blob_profile = 1;
constexpr std::size_t longest_name = 64;
/// A frame that is further behind, or comes after such a silence, is from a sender that has started again.
constexpr double latest_frames = 100;
constexpr Duration latest_time = 500ms;
/// Fewer can be a sender that says that an object has stopped.
constexpr int telling_idle_frames = 4;

double number_within(const OscMessage& message, std::size_t index, double limit) {
    const std::optional<double> number = message.number(index);
    if (!number || std::abs(*number) > limit)
        fail(message.address, " ", message.word(0), ": value ", index, " is missing or out of range");
    return *number;
}

std::int32_t whole_at(const OscMessage& message, std::size_t index) {
    return static_cast<std::int32_t>(number_within(message, index, std::numeric_limits<std::int32_t>::max()));
}

TuioObject object_in(const OscMessage& set, std::size_t kind) {
    // Trackers report a little past the edge, but pixels here are a mistake.
    constexpr double furthest = 4, most_turns = 1e6;
    const auto pair_at = [&](std::size_t index) {
        return Vec2{number_within(set, index, furthest), number_within(set, index + 1, furthest)};
    };
    if (kind == blob_profile) return {tuio_blob_class, pair_at(2), pair_at(5), number_within(set, 4, most_turns)};
    if (kind != object_profile) return {tuio_cursor_class, pair_at(2)};
    const std::int32_t number = whole_at(set, 2);
    return {number >= 0 && number < numbered_tuio_classes ? number : tuio_object_class,
            pair_at(3),
            {},
            set.number(5).value_or(0)};
}

void check_room(std::size_t count) {
    if (count > max_tracks) fail("past the limit of ", max_tracks, " objects");
}

}  // namespace

bool TuioScene::receive(std::span<const OscMessage> messages, const std::string& host, TimePoint now) {
    std::string name = host, problem;
    bool changed = false;
    for (const OscMessage& message : messages) {
        const std::size_t kind = std::ranges::find(profiles, message.address) - profiles.begin();
        try {
            if (message.address == tuio_names_profile) {
                take_name(message);
            } else if (message.word(0) == "source") {
                name = text(host, " ", message.word(1).substr(0, longest_name));
            } else if (kind < profiles.size()) {
                Sender& sender = sender_named(name, host, now);
                if (name.starts_with(host + " followspot@")) sender.profiles[kind].repeats = true;
                changed = take(message, sender, kind, now) || changed;
            } else if (message.address.starts_with("/tuio2/")) {
                fail("this is TUIO 2; set the sender to TUIO 1.1");
            }
        } catch (const Error& error) {
            problem = error.what();
        }
    }
    for (auto& [known, sender] : senders_) {
        for (std::size_t kind = 0; kind < profiles.size(); ++kind) {
            const Profile& profile = sender.profiles[kind];
            if (profile.numbers_frames || (profile.pending.empty() && !profile.pending_alive)) continue;
            try {
                changed = end_frame(sender, kind, std::nullopt, now) || changed;
            } catch (const Error& error) {
                problem = error.what();
            }
        }
    }
    if (!problem.empty()) fail(problem);
    return changed;
}

TuioScene::Sender& TuioScene::sender_named(const std::string& name, const std::string& host, TimePoint now) {
    if (senders_.contains(name)) return senders_[name];
    // A sender that has started again may have a new name, and must not leave its old objects behind.
    std::erase_if(senders_, [&](const auto& entry) {
        return entry.second.host == host && std::ranges::all_of(entry.second.profiles, [&](const Profile& profile) {
                   return now - profile.heard > tuio_patience;
               });
    });
    if (senders_.size() == most_tuio_senders) fail("past the limit of ", most_tuio_senders, " senders");
    return senders_[name] = {host};
}

void TuioScene::take_name(const OscMessage& message) {
    const std::string name(message.word(3).substr(0, longest_name));
    if (message.word(0) != "set" || name.empty()) return;
    const std::int32_t number = whole_at(message, 2);
    if (number >= 0 && number < numbered_tuio_classes) names_[number] = name;
}

bool TuioScene::take(const OscMessage& message, Sender& sender, std::size_t kind, TimePoint now) {
    Profile& profile = sender.profiles[kind];
    profile.heard = now;
    const std::string_view command = message.word(0);
    if (command == "fseq") return end_frame(sender, kind, message.number(1).value_or(0), now);
    if (command == "set") {
        const std::int32_t session = whole_at(message, 1);
        check_room(profile.pending.size() + (profile.pending.contains(session) ? 0 : 1));
        profile.pending.insert_or_assign(session, object_in(message, kind));
    } else if (command == "alive") {
        std::set<std::int32_t>& alive = profile.pending_alive.emplace();
        for (std::size_t i = 1; i < message.arguments.size(); ++i) {
            check_room(i);
            alive.insert(whole_at(message, i));
        }
    }
    return false;
}

bool TuioScene::end_frame(Sender& sender, std::size_t kind, std::optional<double> number, TimePoint now) {
    Profile& profile = sender.profiles[kind];
    const Sessions sets = std::exchange(profile.pending, {});
    const auto alive = std::exchange(profile.pending_alive, std::nullopt);
    const double frame = number.value_or(0);
    profile.numbers_frames = number.has_value();
    const bool is_another = frame <= 0 || frame != profile.frame;
    // A large frame takes several bundles with one number, and -1 marks a bundle that only repeats.
    if (frame > 0) {
        if (frame < profile.frame && profile.frame - frame <= latest_frames && now - profile.framed < latest_time)
            return false;
        profile.frame = frame;
        profile.framed = now;
    }
    bool changed =
        alive && std::erase_if(profile.shown, [&](const auto& entry) { return !alive->contains(entry.first); }) > 0;
    bool has_news = changed;
    for (const auto& [session, object] : sets) {
        if (alive && !alive->contains(session)) continue;
        const auto old = profile.shown.find(session);
        if (old == profile.shown.end()) check_room(profile.shown.size() + 1);
        const bool leads = kind == object_profile || !sender.profiles[object_profile].shown.contains(session);
        const bool moved = old == profile.shown.end() || (old->second.centre - object.centre).length() > 0;
        changed = changed || (leads && moved);
        has_news = has_news || moved || old->second.angle != object.angle;
        profile.shown.insert_or_assign(session, object);
    }
    if (is_another) profile.idle_frames = has_news ? 0 : std::min(profile.idle_frames + 1, telling_idle_frames);
    profile.repeats = profile.repeats || profile.idle_frames == telling_idle_frames;
    return changed;
}

bool TuioScene::expire(TimePoint now) {
    const auto silent = [&](const Profile& profile) {
        return now - profile.heard > tuio_patience && (profile.repeats || profile.shown.empty());
    };
    for (auto& entry : senders_) std::ranges::replace_if(entry.second.profiles, silent, Profile());
    std::erase_if(senders_, [&](const auto& entry) { return std::ranges::all_of(entry.second.profiles, silent); });
    return !senders_.empty();
}

std::vector<TuioObject> TuioScene::objects() const {
    std::vector<TuioObject> all;
    for (const auto& entry : senders_) {
        Sessions merged;
        for (const Profile& profile : entry.second.profiles) merged.insert(profile.shown.begin(), profile.shown.end());
        for (const auto& [session, blob] : entry.second.profiles[blob_profile].shown) {
            merged[session].size = blob.size;
            merged[session].angle = blob.angle;
        }
        std::ranges::transform(merged, std::back_inserter(all), &Sessions::value_type::second);
    }
    return all;
}

}  // namespace followspot
