#include "sim/scene.h"

#include <algorithm>
#include <numbers>

#include "core/error.h"
#include "core/table.h"
#include "show/settings.h"
#include "sim/chessboard_scene.h"
#include "sim/prints.h"
#include "sim/venue_scene.h"

namespace followspot {
namespace {

using std::numbers::pi;
using Props = std::vector<StageObject>;

constexpr double gravity = 9.81;
constexpr double ball_radius_m = 0.035;
constexpr std::array<Vec3, 4> ball_colours{{{0.9, 0.85, 0.8}, {0.9, 0.6, 0.35}, {0.55, 0.75, 0.9}, {0.8, 0.85, 0.45}}};

StageObject ball(Vec3 centre, std::size_t index) {
    return {StageObject::Kind::ball, centre, ball_colours[index % ball_colours.size()], ball_radius_m};
}

/// An A4 sheet, turned about the vertical and tilted about its long axis.
StageObject card(Vec3 centre, double turn, double tilt) {
    const Vec3 across{std::cos(turn), std::sin(turn), 0}, flat{-across.y, across.x, 0};
    return {StageObject::Kind::card, centre,
            {0.8, 0.8, 0.78},        0,
            across * 0.1485,         (flat * std::cos(tilt) + Vec3{0, 0, std::sin(tilt)}) * 0.105};
}

/// Half a cycle a second, at up to a metre a second.
StageObject swayed_card(double t) {
    return card({std::sin(pi * t) / pi, 0, 0.25}, 0.3, 0);
}

/// Goes from -1 to 1 and back at a steady rate, once for every two units of `phase`.
double to_and_fro(double phase) {
    return 2 * std::abs(std::remainder(phase, 2)) - 1;
}

/// The height of something that is thrown up again every `flight_s`.
double hop(double t, double flight_s) {
    const double since = t - flight_s * std::floor(t / flight_s);
    return gravity * since * (flight_s - since) / 2;
}

/// Tossed from hand to hand, which slow it smoothly at each end.
StageObject thrown_ball(double t, std::size_t index) {
    const double phase = t * 1.9 + 2 * pi * static_cast<double>(index) / 3;
    return ball({0.42 * std::sin(phase), 0.2 + 0.11 * std::sin(2 * phase), 0.18 + 0.5 * hop(phase / pi * 0.55, 0.55)},
                index);
}

StageObject bouncing_ball(double t) {
    return ball({0.45 * to_and_fro(t * 0.7 + 0.5), 0.3 * to_and_fro(t * 0.45 + 0.2), ball_radius_m + hop(t, 0.55)}, 1);
}

Props demo(double t) {
    return {card({0.3 * std::sin(0.9 * t), -0.2 + 0.04 * std::sin(1.7 * t), 0.25}, 0.5 * std::sin(0.7 * t),
                 0.35 * std::sin(1.1 * t)),
            thrown_ball(t, 0), thrown_ball(t, 1), thrown_ball(t, 2)};
}

/// Carried about and tilted, while it makes a full turn every twelve seconds.
Props tilt(double t) {
    return {card({0.25 * std::sin(0.5 * t), 0.12 * std::sin(0.8 * t), 0.25}, pi * t / 6, 0.6 * std::sin(0.9 * t))};
}

/// A card of another size, with something printed on it.
StageObject printed(StageObject blank, Vec2 size_m, const Frame& print) {
    blank.across = blank.across.unit() * (size_m.x / 2);
    blank.along = blank.along.unit() * (size_m.y / 2);
    blank.print = print;
    return blank;
}

/// Held still for a second, so that it can be taught. Then it is carried to and fro at up to a metre a second, raised
/// and lowered, turned, and tilted by up to 45 degrees.
StageObject carried_board(double seconds, const Frame& print) {
    const double moving_s = std::max(0.0, seconds - 1), t = moving_s - std::tanh(moving_s);
    const Vec3 centre{0.35 * std::sin(t / 0.35), -0.05 + 0.05 * std::sin(1.3 * t), 0.25 + 0.1 * std::sin(0.8 * t)};
    return printed(card(centre, 0.3 * std::sin(0.7 * t), pi / 4 * std::sin(1.1 * t)), board_size_m, print);
}

Scene poster() {
    return {[print = poster_print()](double t) { return Props{carried_board(t, print)}; }};
}

/// A board with four tags, and before it a small card with one, which spins.
Scene tagged() {
    const Prop board = tagged_board();
    const Prop lone{.size_m = {0.12, 0.12}, .tag_family = board.tag_family, .tags = {{7, 0.08, {0.06, 0.06}}}};
    return {[board_print = print_of_tags(board), lone_print = print_of_tags(lone), size_m = lone.size_m](double t) {
        StageObject carried = carried_board(t, board_print);
        carried.centre.y += 0.15;
        return Props{carried, printed(card({-0.3 * std::sin(0.8 * t), -0.3, 0.25}, t, 0.4), size_m, lone_print)};
    }};
}

Props juggling(double t) {
    Props balls{thrown_ball(t, 0), thrown_ball(t, 1), thrown_ball(t, 2)};
    for (StageObject& one : balls) one.centre.y = 2 * (one.centre.y - 0.2);
    return balls;
}

Props crossing(double t) {
    const double x = 0.45 * std::sin(1.5 * t);
    return {ball({x, 0.3 * x, 0.2}, 0), ball({-x, 0.3 * x + 0.02, 0.3}, 0)};
}

/// They come on after two seconds of empty floor. The first stops in the middle and stays.
Props walkers(double t) {
    const auto figure = [&](double x, double y, Vec3 heading, double speed, Vec3 colour) {
        const Vec3 side{heading.y, -heading.x, 0};
        return StageObject{
            StageObject::Kind::figure, {x, y, 0.9}, colour, 0, side * 0.2, heading * (0.22 * speed * std::sin(6 * t))};
    };
    const double walked = std::min(t - 2, 3.0), angle = 0.7 * (t - 4),
                 radius = 1.05 + 2.5 * std::exp(-std::max(0.0, t - 2));
    if (t < 2) return {};
    return {figure(walked - 3, 0, {1, 0, 0}, t < 5 ? 1 : 0, {0.55, 0.45, 0.4}),
            figure(1.25 * radius * std::cos(angle), radius * std::sin(angle), {-std::sin(angle), std::cos(angle), 0}, 1,
                   {0.03, 0.035, 0.06})};
}

/// After two seconds of empty stage, two cross it between four and eight metres from the rig. The first also jumps.
Props dancers(double t) {
    constexpr double jump_every_s = 3, flight_s = 0.55;
    if (t < 2) return {};
    const double sway = 2 * std::sin(0.6 * (t - 2)), since = std::fmod(t, jump_every_s);
    const auto figure = [](Vec3 feet, Vec3 colour) {
        return StageObject{StageObject::Kind::figure, feet + Vec3{0, 0, 0.9}, colour, 0, {0.2, 0, 0}};
    };
    return {figure({-0.8 + 0.2 * std::sin(t), 6 + sway, since < flight_s ? hop(since, flight_s) : 0}, {0.6, 0.5, 0.45}),
            figure({0.8, 6 - sway, 0}, {0.45, 0.55, 0.7})};
}

/// After two seconds of empty stage, two enter from opposite wings, cross four times, meet and turn back, and leave.
/// Then again, with the other in front, and after every second time from each other's wings.
Props duet(double t) {
    constexpr double wing_m = 4, side_m = 1.1;
    // Seconds, and the first one's place across the stage; the second mirrors it.
    constexpr std::array<Vec2, 11> marks{{{0, wing_m},
                                          {2.2, side_m},
                                          {4, -side_m},
                                          {6.2, side_m},
                                          {7.8, -side_m},
                                          {9.8, side_m},
                                          {11, 0.05},
                                          {11.4, 0.05},
                                          {12.4, side_m},
                                          {14.4, wing_m},
                                          {16, wing_m}}};
    if (t < 2) return {};
    const auto round = static_cast<long>((t - 2) / marks.back().x);
    const double since = std::fmod(t - 2, marks.back().x);
    const auto* const next = std::ranges::upper_bound(marks, since, {}, &Vec2::x);
    const Vec2 leg = *next - next[-1];
    const double phase = pi * (since - next[-1].x) / leg.x;
    const double x = (next[-1].y + leg.y * (1 - std::cos(phase)) / 2) * (round / 2 % 2 == 0 ? 1 : -1);
    const double stride_m = std::min(0.3, 0.25 * std::abs(leg.y) / leg.x * std::sin(phase));
    const auto figure = [&](double side, double pace, Vec3 top, Vec3 legs) {
        const double lane_m = 6 + 0.35 * side * (round % 2 == 0 ? 1 : -1) + 0.1 * std::sin(0.7 * t + side);
        return StageObject{.kind = StageObject::Kind::figure,
                           .centre = {side * x, lane_m, 0.9 + 0.05 * stride_m * std::cos(2 * pace * t)},
                           .colour = top,
                           .across = Vec3{std::cos(2 * stride_m), std::sin(2 * stride_m), 0} * 0.2,
                           .along = {stride_m * std::sin(pace * t), 0, 0},
                           .leg_colour = legs};
    };
    return {figure(1, 6, {0.7, 0.45, 0.35}, {0.05, 0.04, 0.04}), figure(-1, 5.3, {0.35, 0.45, 0.7}, {0.5, 0.5, 0.55})};
}

struct Sample {
    double t;
    Vec2 place;
};

std::vector<Sample> read_trajectory(std::string_view content) {
    const std::vector<Line> lines = lines_of(content);
    std::vector<Sample> samples;
    const Table table(lines.empty() ? Line() : lines[0]);
    for (const Line& line : lines) {
        const Row row = table.row(line);
        if (row.is_blank() || (&line == lines.data() && !row.try_number(0))) continue;
        if (!samples.empty() && row.number(0) <= samples.back().t)
            fail("line ", line.number, ": its time is not after the one before");
        samples.push_back({row.number(0), {row.number(1), row.number(2)}});
    }
    if (samples.size() < 2) fail("a trajectory needs at least two rows of t,x,y");
    return samples;
}

Scene replay(const std::string& file) {
    constexpr std::uintmax_t limit_mib = 64;
    constexpr double usual_m_per_px = 0.0025;
    const std::string content = read_file(file, limit_mib);
    const std::vector<Sample> samples = about(file, [&] { return read_trajectory(content); });
    const auto [left, right] = std::ranges::minmax(samples, {}, [](const Sample& sample) { return sample.place.x; });
    const auto [top, bottom] = std::ranges::minmax(samples, {}, [](const Sample& sample) { return sample.place.y; });
    const Vec2 middle{(left.place.x + right.place.x) / 2, (top.place.y + bottom.place.y) / 2};
    const double scale =
        std::min({usual_m_per_px, 1.0 / (right.place.x - left.place.x), 0.7 / (bottom.place.y - top.place.y)});
    return {[=](double seconds) -> Props {
        const double length = samples.back().t - samples[0].t,
                     t = samples[0].t + length * (to_and_fro(seconds / length) + 1) / 2;
        const auto after = std::ranges::upper_bound(samples.begin() + 1, samples.end() - 1, t, {}, &Sample::t);
        const Vec2 place =
            (after[-1].place + (after->place - after[-1].place) * ((t - after[-1].t) / (after->t - after[-1].t)) -
             middle) *
            scale;
        return {ball({place.x, -place.y, 0.25}, 0)};
    }};
}

}  // namespace

Scene make_scene(const std::string& name_or_file) {
    if (name_or_file == "demo") return {demo};
    if (name_or_file == "sway") return {[](double t) { return Props{swayed_card(t)}; }};
    if (name_or_file == "rest") return {[](double t) { return Props{swayed_card(std::min(t, 1.5))}; }};
    if (name_or_file == "thrown") return {[](double t) { return Props{thrown_ball(t, 0)}; }};
    if (name_or_file == "bouncing") return {[](double t) { return Props{bouncing_ball(t)}; }};
    if (name_or_file == "tilt") return {tilt};
    if (name_or_file == "poster") return poster();
    if (name_or_file == "tagged") return tagged();
    if (name_or_file == "juggling") return {juggling};
    if (name_or_file == "crossing") return {crossing};
    if (name_or_file == "walkers") return {walkers, 1.2, Mounting::hall};
    if (name_or_file == "front") return {dancers, 0.9, Mounting::front};
    if (name_or_file == "duet") return {duet, 0.9, Mounting::front};
    if (name_or_file == venue_scene) return venue_scene_with_walker();
    if (const std::optional<Scene> board = chessboard_scene(name_or_file)) return *board;
    if (!std::filesystem::path(name_or_file).has_extension())
        fail(excerpt(name_or_file), " is neither a CSV file nor one of the scenes ", scene_names);
    return replay(name_or_file);
}

}  // namespace followspot
