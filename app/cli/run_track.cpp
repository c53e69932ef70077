// `track`: the show's own tracker, fed from a file.

#include <algorithm>
#include <iostream>
#include <map>
#include <utility>

#include "app/cli/commands.h"
#include "app/cli/number_rows.h"
#include "track/tracker.h"

namespace followspot {

void run_track(const std::filesystem::path& file, double fps, const std::string& motion) {
    std::map<long, std::vector<Detection>> frames;
    const ChooseColumns columns =
        named_columns({"frame", "bb_left", "bb_top", "bb_width", "bb_height", "conf"}, {0, 2, 3, 4, 5, 6});
    each_row(file, columns, [&](std::span<const double> row) {
        const double frame = row[0], left = row[1], top = row[2], width = row[3], height = row[4], score = row[5];
        if (width <= 0 || height <= 0 || std::max({std::abs(left), std::abs(top), width, height}) > largest_table_value)
            fail("its box is empty or out of range");
        std::vector<Detection>& detections = frames[whole_number(frame, "frame number")];
        if (detections.size() == max_detections) fail("its frame has more than ", max_detections, " detections");
        // Files with no scores hold -1.
        detections.push_back({box_around({left + width / 2, top + height / 2}, {width, height}),
                              score == -1 ? 1 : static_cast<float>(std::clamp(score, 0.0, 1.0))});
    });

    // A track that is missed for a moment keeps its place, as its light does.
    constexpr Duration coasting = 50ms;
    Tracker tracker;
    bool was_full = false;
    tracker.declare_motion({motion == "steady"  ? Motion::steady
                            : motion == "agile" ? Motion::agile
                                                : Motion::automatic});
    for (auto entry = frames.begin(); entry != frames.end(); ++entry) {
        const auto following = std::next(entry);
        const long end = following == frames.end()
                             ? entry->first + 1
                             : std::min(following->first, entry->first + std::lround(5 * fps) + 1);
        std::ranges::sort(entry->second, std::greater(),
                          [](const Detection& found) { return std::tuple(found.score, found.box.x0, found.box.y0); });
        for (long frame = entry->first; frame < end; ++frame) {
            const TimePoint time = TimePoint() + from_seconds(static_cast<double>(frame) / fps);
            Observation observation;
            observation.frame.exposure = time;
            if (frame == entry->first) observation.detections = entry->second;
            tracker.update(observation, time);
            const std::vector<Track> tracks = tracker.tracks(time);
            if (tracks.size() == max_tracks && !std::exchange(was_full, true))
                std::cerr << "followspot: warning: frame " << frame << " reaches the limit of " << max_tracks
                          << " objects, and any more are left out\n";
            for (const Track& track : tracks) {
                if (time - track.seen > coasting) continue;
                const Box box = place(track, time).box;
                std::cout << frame << ',' << track.id << ',' << fixed(box.x0, 2) << ',' << fixed(box.y0, 2) << ','
                          << fixed(box.width(), 2) << ',' << fixed(box.height(), 2) << ',' << fixed(track.score, 3)
                          << ",-1,-1,-1\n";
            }
        }
    }
}

}  // namespace followspot
