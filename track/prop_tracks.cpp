#include "track/prop_tracks.h"

#include <algorithm>

#include "track/assignment.h"
#include "track/prop_filter.h"

namespace followspot {
namespace {

/// Beyond this, the one that has been away for longest gives up its identity.
constexpr std::size_t most_remembered = 4 * std::size_t{max_tracks};

/// After so long unseen, how a prop moved before says nothing of how it moves now.
constexpr Duration longest_gap = 300ms;

bool is_usable(const Observation& observation, std::size_t index) {
    const Detection& detection = observation.detections[index];
    const std::optional<Quad>& corners = observation.props[index].corners;
    const auto is_finite = [](Vec2 point) { return std::isfinite(point.length()); };
    return detection.score > 0 && is_finite(detection.box.size()) &&
           (!corners || (std::ranges::all_of(*corners, is_finite) && is_convex(*corners)));
}

/// From where its track expected a prop to where it was seen, at the corner that is furthest off.
double surprise_px(const Track& track, const Observation& observation, std::size_t index) {
    const Placement expected = place(track, observation.frame.exposure);
    double furthest = (expected.box.centre() - observation.detections[index].box.centre()).length();
    const std::optional<Quad>& corners = observation.props[index].corners;
    for (std::size_t i = 0; corners && i < corners->size(); ++i)
        furthest = std::max(furthest, (expected.corners[i] - (*corners)[i]).length());
    return furthest;
}

}  // namespace

struct PropTracks::Entry {
    Track track;
    std::size_t observer = 0;          ///< That saw it last.
    std::optional<PropFilter> filter;  ///< Nothing until it is seen in the present view.
    bool has_velocity = false;

    bool is_lit(TimePoint now) const { return filter && now < track.fade_out + fade_time; }

    /// Whether it cannot have got there by the way that it was going.
    bool has_jumped(const Observation& observation, std::size_t index) const {
        constexpr double sudden_px_per_s = 1800;
        const double leeway_px = track.size.length() / 2, off_px = surprise_px(track, observation, index);
        if (track.missed) return off_px > leeway_px;
        return has_velocity &&
               off_px > leeway_px + sudden_px_per_s * to_seconds(observation.frame.exposure - track.seen);
    }

    void accept(const Observation& observation, std::size_t index, const VenueCamera& camera, TimePoint now,
                Duration hold) {
        const Duration elapsed = observation.frame.exposure - track.seen;
        if (filter && elapsed <= Duration::zero()) return;
        const bool jumped = filter && has_jumped(observation, index);
        // Light that has begun to fade comes back from where it is, unless the prop turns up somewhere else.
        const double opacity = !filter ? 1 : jumped && track.missed ? 0 : place(track, now).opacity;
        track.fade_in = now - scaled(fade_time, opacity);
        track.fade_out = now + hold;
        has_velocity = filter && !jumped && (!track.missed || elapsed < longest_gap);
        if (!has_velocity) filter = PropFilter();
        filter->follow(track, observation.detections[index].box, observation.props[index], camera,
                       observation.frame.framing, has_velocity ? to_seconds(elapsed) : 0);
        track.score = observation.detections[index].score;
        track.seen = observation.frame.exposure;
        observer = observation.observer;
    }
};

PropTracks::PropTracks() = default;
PropTracks::PropTracks(PropTracks&&) noexcept = default;
PropTracks& PropTracks::operator=(PropTracks&&) noexcept = default;
PropTracks::~PropTracks() = default;

/// For each sighting its entry, or -1.
std::vector<int> PropTracks::match(const Observation& observation) const {
    std::vector<Pairing> offers;
    for (int index = 0; index < std::ssize(observation.props); ++index) {
        if (!is_usable(observation, index)) continue;
        for (int entry = 0; entry < std::ssize(entries_); ++entry) {
            const Track& track = entries_[entry].track;
            if (track.camera != observation.camera || track.class_id != observation.detections[index].class_id ||
                track.tag != observation.props[index].tag)
                continue;
            const double nearness = 1 / (1 + surprise_px(track, observation, index) / (1 + track.size.length()));
            offers.push_back({index, entry, track.missed ? nearness / 2 : nearness});
        }
    }
    return best_assignment(offers, static_cast<int>(observation.props.size()), static_cast<int>(entries_.size()));
}

bool PropTracks::make_room(TimePoint now) {
    if (entries_.size() < most_remembered) return true;
    const auto oldest = std::ranges::min_element(entries_, {}, [](const Entry& entry) { return entry.track.seen; });
    if (oldest->is_lit(now)) return false;
    entries_.erase(oldest);
    return true;
}

void PropTracks::update(const Observation& observation, const VenueCamera& camera, TimePoint now, Duration hold,
                        std::uint32_t& last_id) {
    const std::vector<int> matches = observation.props.empty() ? std::vector<int>() : match(observation);
    const auto accept = [&](Entry& entry, int index) {
        entry.accept(observation, index, camera, now, hold);
        entry.track.missed = false;
        if (observation.observer == 0) entry.track.detection = index;
    };
    for (int row = 0; row < std::ssize(entries_); ++row) {
        Entry& entry = entries_[row];
        if (observation.observer == 0) entry.track.detection = -1;
        if (const auto own = std::ranges::find(matches, row); own != matches.end()) {
            accept(entry, static_cast<int>(own - matches.begin()));
        } else if (entry.observer == observation.observer) {
            entry.track.missed = true;
        }
    }
    for (int index = 0; index < std::ssize(matches); ++index) {
        if (matches[index] >= 0 || !is_usable(observation, index) || !make_room(now)) continue;
        entries_.push_back({{.id = ++last_id,
                             .class_id = observation.detections[index].class_id,
                             .camera = observation.camera,
                             .is_prop = true,
                             .tag = observation.props[index].tag}});
        accept(entries_.back(), index);
    }
}

std::vector<Track> PropTracks::tracks(TimePoint now) const {
    std::vector<Track> lit;
    for (const Entry& entry : entries_) {
        if (entry.is_lit(now) && lit.size() < max_tracks) lit.push_back(entry.track);
    }
    return lit;
}

void PropTracks::forget_places(std::size_t camera) {
    for (Entry& entry : entries_) {
        if (entry.track.camera == camera) entry.filter.reset();
    }
}

void PropTracks::renumber_classes(std::span<const int> numbers) {
    for (Entry& entry : entries_) entry.track.class_id = numbers[entry.track.class_id];
    std::erase_if(entries_, [](const Entry& entry) { return entry.track.class_id < 0; });
}

}  // namespace followspot
