#include "io/link_messages.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/error.h"
#include "io/names.h"
#include "world/prop_path.h"
#include "world/silhouette.h"

namespace followspot {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they lie in memory");

/// The number goes up with any change to what `fields` lists.
constexpr std::string_view greeting = "Followspot 1";
constexpr double largest_number = 1e7;
/// Decades, and still far from overflowing in a sum of a few.
constexpr Duration longest_time{std::int64_t{1} << 60};
constexpr std::size_t most_classes = 4096, most_cameras = 64;

struct Malformed : std::exception {};

void require(bool condition) {
    if (!condition) throw Malformed();
}

template <typename List>
struct AtMost {
    List& list;
    std::size_t most;
};

template <typename List>
AtMost<List> at_most(List& list, std::size_t most) {
    return {list, most};
}

/// Writes or reads, so that each type's fields are listed once.
class Archive {
public:
    Archive() = default;
    Archive(std::string_view bytes, Duration offset) : unread_(bytes), offset_(offset), reads_(true) {}

    template <typename... Parts>
    void operator()(Parts&&... parts) {
        (pass(parts), ...);
    }

    std::string& written() { return written_; }
    bool is_at_end() const { return unread_.empty(); }

private:
    void copy(void* data, std::size_t size) {
        if (size == 0) return;
        if (!reads_) {
            written_.append(static_cast<const char*>(data), size);
            return;
        }
        require(size <= unread_.size());
        std::memcpy(data, unread_.data(), size);
        unread_.remove_prefix(size);
    }

    /// Writing changes nothing, so that a shared part can be passed as it is.
    template <typename Number>
    Number passed(Number number) {
        copy(&number, sizeof number);
        return number;
    }

    template <typename Part>
    void take(Part& part, Part value) const {
        if (reads_) part = std::move(value);
    }

    template <typename Part>
    void pass(Part& part) {
        if constexpr (std::is_floating_point_v<Part>) {
            const float number = passed(std::abs(part) <= largest_number ? static_cast<float>(part) : 0.0F);
            require(std::abs(number) <= largest_number);
            take(part, static_cast<Part>(number));
        } else if constexpr (std::is_same_v<Part, bool>) {
            take(part, passed<std::uint8_t>(part ? 1 : 0) != 0);
        } else if constexpr (std::is_integral_v<Part> || std::is_enum_v<Part>) {
            take(part, passed(part));
        } else {
            fields(*this, part);
        }
    }

    void pass(Duration& time) {
        const Duration value = passed(std::clamp(time, -longest_time, longest_time));
        take(time, std::clamp(value, -longest_time, longest_time));
    }

    void pass(TimePoint& time) {
        Duration since = time.time_since_epoch();
        pass(since);
        take(time, TimePoint(since - offset_));
    }

    void pass(std::string& words) {
        std::string own = words.substr(0, 255);
        own.resize(passed(static_cast<std::uint8_t>(own.size())));
        copy(own.data(), own.size());
        take(words, std::move(own));
    }

    template <typename Part, std::size_t count>
    void pass(std::array<Part, count>& parts) {
        for (Part& part : parts) pass(part);
    }

    template <typename Part>
    void pass(std::optional<Part>& part) {
        if (passed<std::uint8_t>(part ? 1 : 0) != 0) pass(part ? *part : part.emplace());
    }

    template <typename Part>
    void pass(std::shared_ptr<const Part>& part) {
        if (passed<std::uint8_t>(part ? 1 : 0) == 0) return;
        Part own = part ? *part : Part();
        pass(own);
        if (reads_) part = std::make_shared<const Part>(std::move(own));
    }

    template <typename Part>
    void pass(AtMost<std::vector<Part>>& limited) {
        const std::size_t count = passed(static_cast<std::uint32_t>(std::min(limited.list.size(), limited.most)));
        require(count <= limited.most);
        limited.list.resize(count);
        if constexpr (std::is_integral_v<Part>) {
            copy(limited.list.data(), count * sizeof(Part));
        } else {
            for (Part& part : limited.list) pass(part);
        }
    }

    std::string written_;
    std::string_view unread_;
    Duration offset_{};
    bool reads_ = false;
};

// clang-format off
void fields(Archive& a, Vec2& x) { a(x.x, x.y); }
void fields(Archive& a, Vec3& x) { a(x.x, x.y, x.z); }
void fields(Archive& a, Size& x) { a(x.width, x.height); }
void fields(Archive& a, Box& x) { a(x.x0, x.y0, x.x1, x.y1); }
void fields(Archive& a, Affine& x) { a(x.origin, x.per_x, x.per_y); }
void fields(Archive& a, Framing& x) { a(x.to_sensor, x.to_whole); }
void fields(Archive& a, Surface& x) { a(x.normal, x.offset_m); }
void fields(Archive& a, Path& x) { a(x.points); }
void fields(Archive& a, Joint& x) { a(x.path, x.confidence, x.depth_m); }
void fields(Archive& a, PoseSighting& x) { a(x.seen, x.fade_out, x.centre); }
void fields(Archive& a, Corners& x) { a(x.known, x.offsets, x.rates); }
void fields(Archive& a, PropPath::Surfaces& x) { a(x.normal_xy, x.normal_z_and_offset); }
void fields(Archive& a, PropPath& x) { a(x.corners, x.size, x.surfaces); }
void fields(Archive& a, Performer& x) { a(x.name, x.colour); }
void fields(Archive& a, Whereabouts& x) { a(x.state, x.track); }
void fields(Archive& a, ShowMoment& x) { a(x.time, x.on_timecode); }
void fields(Archive& a, std::pair<std::uint64_t, ShowMoment>& x) { a(x.first, x.second); }
void fields(Archive& a, LinkPing& x) { a(x.sent, x.wants_world); }
// clang-format on

void fields(Archive& a, Silhouette& x) {
    constexpr int side = Silhouette::max_side;
    a(x.exposure, x.bounds, x.area, x.size, at_most(x.distances, std::size_t{side} * side), x.drift, x.centre,
      x.centre_seen, x.flow_area, x.flow, x.fastest_flow);
}

void fields(Archive& a, Track& x) {
    a(x.id, x.class_id, x.score, x.missed, x.camera, x.measured, x.path, x.size, x.surface, x.position,
      at_most(x.pose, max_keypoints), x.pose_sighting, x.corners, x.is_prop, x.tag, x.prop_path, x.silhouette, x.seen,
      x.row_delay, x.fade_in, x.fade_out, x.performer, x.doubted_performer);
}

void fields(Archive& a, WorldState& x) {
    std::vector<std::string> classes = *x.class_names;
    std::vector<Performer> cast = *x.cast;
    a(x.exposure, at_most(x.framings, most_cameras), at_most(classes, most_classes), at_most(x.tracks, max_tracks),
      at_most(cast, max_performers), at_most(x.whereabouts, max_performers));
    for (std::string& name : classes) name = short_name(name);
    for (Performer& performer : cast) performer.name = short_name(performer.name);
    x.class_names = make_class_names(std::move(classes));
    x.cast = std::make_shared<const std::vector<Performer>>(std::move(cast));
}

void fields(Archive& a, LinkState& x) {
    LeaderState& state = x.state;
    ShowClock& timecode = state.clocks.timecode;
    std::vector<std::pair<std::uint64_t, ShowMoment>> clips(state.cue.clips.begin(), state.cue.clips.end());
    a(x.run, x.ping_sent, x.sent, state.cue.name, state.cue.moment, at_most(clips, 2 * max_layers), state.due,
      state.serial, timecode.at, timecode.time, timecode.running, state.dimmer, state.blackout, state.freeze,
      state.faded_out);
    state.cue.clips = {clips.begin(), clips.end()};
}

/// What the rest of the program relies on without looking.
void check(const WorldState& world) {
    const auto is_in_cast = [&](int place) { return place >= -1 && place < std::ssize(*world.cast); };
    require(world.whereabouts.size() == world.cast->size());
    for (const Whereabouts& one : world.whereabouts)
        require(one.state >= Whereabouts::State::unassigned && one.state <= Whereabouts::State::followed);
    for (const Track& track : world.tracks) {
        require(track.id > 0 && track.class_id >= 0 && std::cmp_less(track.class_id, most_classes) &&
                track.camera < world.framings.size() && is_in_cast(track.performer) &&
                is_in_cast(track.doubted_performer));
        if (!track.silhouette) continue;
        const auto [width, height] = track.silhouette->size;
        require(std::min(width, height) > 0 && std::max(width, height) <= Silhouette::max_side && width % 2 == 0 &&
                std::cmp_equal(width * height, track.silhouette->distances.size()));
    }
}

}  // namespace

std::string link_bytes(LinkMessage message) {
    Archive archive;
    archive.written() = text(greeting, static_cast<char>(message.index()));
    std::visit(archive, message);
    return std::move(archive.written());
}

std::optional<LinkMessage> parse_link(std::string_view bytes, Duration offset) {
    if (bytes.size() <= greeting.size() || bytes.size() > largest_link_message || !bytes.starts_with(greeting))
        return std::nullopt;
    const auto kind = static_cast<std::uint8_t>(bytes[greeting.size()]);
    if (kind >= std::variant_size_v<LinkMessage>) return std::nullopt;
    LinkMessage message = kind == 0 ? LinkMessage(LinkPing()) : kind == 1 ? LinkMessage(LinkState()) : WorldState();
    try {
        Archive archive(bytes.substr(greeting.size() + 1), offset);
        std::visit(archive, message);
        require(archive.is_at_end());
        if (const auto* world = std::get_if<WorldState>(&message)) check(*world);
        if (auto* said = std::get_if<LinkState>(&message)) {
            require(said->state.dimmer >= 0 && said->state.dimmer <= 1);
            said->state.clocks.leader.time = offset;
        }
        return message;
    } catch (const Malformed&) {
        return std::nullopt;
    }
}

void ClockOffset::add(const LinkState& answer, TimePoint arrival) {
    // Some seconds' worth, in which two clocks drift apart by far less than a millisecond.
    constexpr std::size_t kept = 100;
    if (std::exchange(run_, answer.run) != answer.run) samples_.clear();
    if (answer.ping_sent == Duration::zero()) return;
    if (samples_.size() == kept) samples_.pop_front();
    samples_.push_back({answer.sent - answer.ping_sent, arrival.time_since_epoch() - answer.sent});
}

std::optional<Duration> ClockOffset::offset() const {
    if (samples_.empty()) return std::nullopt;
    return (std::ranges::min(samples_, {}, &Sample::there).there - std::ranges::min(samples_, {}, &Sample::back).back) /
           2;
}

}  // namespace followspot
