// `track` and `predict`: the show's own tracker and motion filter, fed from files.

#include <algorithm>
#include <iostream>
#include <map>

#include "app/cli/commands.h"
#include "core/table.h"
#include "track/tracker.h"

namespace followspot {
namespace {

constexpr std::uintmax_t limit_mib = 256;
constexpr double largest_value = 1e7;

/// Calls `visit` with each row's numbers in the given columns. A header, if there is one, may put them in any order.
template <std::size_t N>
void each_row(const std::filesystem::path& file, const std::array<std::string_view, N>& names,
              std::array<std::size_t, N> columns, const std::function<void(const std::array<double, N>&)>& visit) {
    const std::string content = read_file(file, limit_mib);
    about(file.string(), [&] {
        const std::vector<Line> lines = lines_of(content);
        if (lines.empty()) return;
        const Table table(lines[0]);
        const Row first = table.row(lines[0]);
        const bool has_header = !first.try_number(0) && !first.try_number(first.size() - 1);
        for (std::size_t i = 0; has_header && i < N; ++i) columns[i] = table.column({names[i]}).value_or(columns[i]);
        for (const Line& line : std::span(lines).subspan(has_header ? 1 : 0)) {
            const Row row = table.row(line);
            if (row.is_blank()) continue;
            std::array<double, N> numbers{};
            std::ranges::transform(columns, numbers.begin(), [&](std::size_t column) { return row.number(column); });
            about(text("line ", line.number), [&] { visit(numbers); });
        }
    });
}

long whole(double value, const char* what) {
    if (value != std::floor(value) || std::abs(value) > largest_value)
        fail("the ", what, " must be a whole number of at most ", std::lround(largest_value));
    return std::lround(value);
}

struct Sample {
    double t;
    Vec2 place;
};

void print_predictions(long id, const std::vector<Sample>& samples, double latency_s, double rate_hz) {
    constexpr double tail_s = 0.1, rounding_s = 1e-9;
    ImmFilter filter(samples[0].place, min_noise_px);
    Path path = filter.path();
    std::size_t newest = 0;
    const auto last_tick =
        static_cast<long>(std::floor((samples.back().t + latency_s + tail_s + rounding_s) * rate_hz));
    for (auto tick = static_cast<long>(std::ceil((samples[0].t + latency_s - rounding_s) * rate_hz)); tick <= last_tick;
         ++tick) {
        const double t = static_cast<double>(tick) / rate_hz;
        for (; newest + 1 < samples.size() && samples[newest + 1].t + latency_s <= t + rounding_s; ++newest) {
            filter.advance(samples[newest + 1].t - samples[newest].t);
            filter.correct(samples[newest + 1].place, min_noise_px);
            path = filter.path();
        }
        const Vec2 place = path.at(from_seconds(t - samples[newest].t));
        std::cout << id << ',' << fixed(t, 6) << ',' << fixed(place.x, 3) << ',' << fixed(place.y, 3) << '\n';
    }
}

}  // namespace

void run_track(const std::filesystem::path& file, double fps, const std::string& motion) {
    std::map<long, std::vector<Detection>> frames;
    each_row<6>(
        file, {"frame", "bb_left", "bb_top", "bb_width", "bb_height", "conf"}, {0, 2, 3, 4, 5, 6},
        [&](const std::array<double, 6>& row) {
            const auto [frame, left, top, width, height, score] = row;
            if (width <= 0 || height <= 0 || std::max({std::abs(left), std::abs(top), width, height}) > largest_value)
                fail("its box is empty or out of range");
            std::vector<Detection>& detections = frames[whole(frame, "frame number")];
            if (detections.size() == max_detections) fail("its frame has more than ", max_detections, " detections");
            // Files with no scores hold -1.
            detections.push_back({box_around({left + width / 2, top + height / 2}, {width, height}),
                                  score == -1 ? 1 : static_cast<float>(std::clamp(score, 0.0, 1.0))});
        });

    // A track that is missed for a moment keeps its place, as its light does.
    constexpr Duration coasting = 50ms;
    Tracker tracker;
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
            for (const Track& track : tracker.tracks(time)) {
                if (time - track.seen > coasting) continue;
                const Box box = place(track, time).box;
                std::cout << frame << ',' << track.id << ',' << fixed(box.x0, 2) << ',' << fixed(box.y0, 2) << ','
                          << fixed(box.width(), 2) << ',' << fixed(box.height(), 2) << ',' << fixed(track.score, 3)
                          << ",-1,-1,-1\n";
            }
        }
    }
}

void run_predict(const std::filesystem::path& file, double latency_ms, double rate_hz) {
    constexpr double latest_s = 1e10, most_rows = 1e8;
    std::map<long, std::vector<Sample>> tracks;
    each_row<4>(file, {"id", "t", "x", "y"}, {0, 1, 2, 3}, [&](const std::array<double, 4>& row) {
        if (std::abs(row[1]) > latest_s || std::max(std::abs(row[2]), std::abs(row[3])) > largest_value)
            fail("its time or position is out of range");
        tracks[whole(row[0], "id")].push_back({row[1], {row[2], row[3]}});
    });
    double rows = 0;
    for (auto& [id, samples] : tracks) {
        std::ranges::sort(samples, {}, &Sample::t);
        rows += (samples.back().t - samples[0].t) * rate_hz;
    }
    if (rows > most_rows)
        fail(file.string(), ": it would give more than ", std::lround(most_rows), " rows; times must be in seconds");
    std::cout << "id,t,x,y\n";
    for (const auto& [id, samples] : tracks) print_predictions(id, samples, latency_ms / 1000, rate_hz);
}

}  // namespace followspot
