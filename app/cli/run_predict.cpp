// `predict`: the show's own motion and pose filters, fed from a file.

#include <algorithm>
#include <iostream>
#include <map>
#include <numeric>

#include "app/cli/commands.h"
#include "app/cli/number_rows.h"
#include "track/imm_filter.h"
#include "track/pose_filter.h"

namespace followspot {
namespace {

struct Sample {
    double t;
    std::vector<Vec2> places;
};

std::vector<std::string> column_names(bool of_pose) {
    if (!of_pose) return {"id", "t", "x", "y"};
    std::vector<std::string> names{"id", "t"};
    for (std::size_t i = 0; i < coco_keypoints; ++i) names.insert(names.end(), {text("x", i), text("y", i)});
    return names;
}

/// A table of points may have further columns, which are ignored. So it holds poses only if its header numbers the
/// coordinates, or if it has no header and exactly a pose's columns.
bool holds_poses(const Table& table, const Row& first, bool is_header) {
    const std::vector<std::string> names = column_names(true);
    if (!is_header) return first.size() == names.size();
    if (table.column({"x"}) || !table.column({"x1"})) return false;
    const auto refuse = [](const std::string& cause) {
        fail("line 1: ", cause, "; a pose has COCO's ", coco_keypoints, " keypoints, in the columns id,t,x0,y0,...,x",
             coco_keypoints - 1, ",y", coco_keypoints - 1);
    };
    for (const std::string& name : names) {
        if (!table.column({name})) refuse(text("there is no column ", name));
    }
    if (table.column({text("x", coco_keypoints)})) refuse("there are too many keypoints");
    return true;
}

/// Gives the paths from each sample of one track in turn.
class Predictor {
public:
    explicit Predictor(const Sample& first)
        : first_s_(first.t), last_s_(first.t), point_(first.places[0], min_noise_px) {
        if (first.places.size() > 1) correct_pose(first);
    }

    void take(const Sample& sample) {
        if (sample.places.size() > 1) {
            correct_pose(sample);
            return;
        }
        point_.advance(sample.t - last_s_);
        point_.correct(sample.places[0], min_noise_px);
        last_s_ = sample.t;
    }

    std::vector<Joint> paths() const { return is_pose_ ? pose_.predict() : std::vector<Joint>{{point_.path()}}; }

private:
    void correct_pose(const Sample& sample) {
        std::array<Keypoint, coco_keypoints> keypoints{};
        std::ranges::transform(sample.places, keypoints.begin(), [](Vec2 place) {
            return Keypoint{static_cast<float>(place.x), static_cast<float>(place.y), 1};
        });
        // Every bone is seen, so no box is needed for the scale.
        pose_.correct(keypoints, TimePoint() + from_seconds(sample.t - first_s_), {});
        is_pose_ = true;
    }

    double first_s_, last_s_;
    ImmFilter point_;
    PoseFilter pose_;
    bool is_pose_ = false;
};

void print_predictions(long id, const std::vector<Sample>& samples, double latency_s, double rate_hz) {
    constexpr double tail_s = 0.1, rounding_s = 1e-9;
    Predictor predictor(samples[0]);
    std::vector<Joint> joints = predictor.paths();
    std::size_t newest = 0;
    const auto last_tick =
        static_cast<long>(std::floor((samples.back().t + latency_s + tail_s + rounding_s) * rate_hz));
    for (auto tick = static_cast<long>(std::ceil((samples[0].t + latency_s - rounding_s) * rate_hz)); tick <= last_tick;
         ++tick) {
        const double t = static_cast<double>(tick) / rate_hz;
        const std::size_t before = newest;
        while (newest + 1 < samples.size() && samples[newest + 1].t + latency_s <= t + rounding_s)
            predictor.take(samples[++newest]);
        if (newest != before) joints = predictor.paths();
        std::cout << id << ',' << fixed(t, 6);
        for (const Joint& joint : joints) {
            const Vec2 place = joint.path.at(from_seconds(t - samples[newest].t));
            std::cout << ',' << fixed(place.x, 3) << ',' << fixed(place.y, 3);
        }
        std::cout << '\n';
    }
}

}  // namespace

void run_predict(const std::filesystem::path& file, double latency_ms, double rate_hz) {
    constexpr double latest_s = 1e10, most_rows = 1e8;
    std::vector<std::string> names = column_names(false);
    const auto choose = [&](const Table& table, const Row& first, bool is_header) {
        names = column_names(holds_poses(table, first, is_header));
        std::vector<std::size_t> columns(names.size());
        std::iota(columns.begin(), columns.end(), 0);
        return named_columns(names, columns)(table, first, is_header);
    };
    std::map<long, std::vector<Sample>> tracks;
    each_row(file, choose, [&](std::span<const double> row) {
        const auto too_far = [](double value) { return std::abs(value) > largest_table_value; };
        if (std::abs(row[1]) > latest_s || std::ranges::any_of(row.subspan(2), too_far))
            fail("its time or position is out of range");
        Sample& sample = tracks[whole_number(row[0], "id")].emplace_back(Sample{row[1]});
        for (std::size_t i = 2; i < row.size(); i += 2) sample.places.push_back({row[i], row[i + 1]});
    });
    double rows = 0;
    for (auto& [id, samples] : tracks) {
        std::ranges::sort(samples, {}, &Sample::t);
        rows += (samples.back().t - samples[0].t) * rate_hz;
    }
    if (rows > most_rows)
        fail(file.string(), ": it would give more than ", std::lround(most_rows), " rows; times must be in seconds");
    for (const std::string& name : names) std::cout << name << (name == names.back() ? '\n' : ',');
    for (const auto& [id, samples] : tracks) print_predictions(id, samples, latency_ms / 1000, rate_hz);
}

}  // namespace followspot
