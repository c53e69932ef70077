#include "app/cli/run_follow.h"

#include <iomanip>
#include <iostream>

#include "app/run/json.h"
#include "app/run/result_file.h"
#include "core/text.h"
#include "media/footage.h"
#include "media/still.h"
#include "show/prop_view.h"
#include "show/props.h"
#include "sim/rehearsal.h"

namespace followspot {
namespace {

bool teaches(const FollowOptions& options) {
    return !options.teach_quad.empty() || !options.teach_box.empty();
}

Show show_for(const FollowOptions& options, const Overrides& overrides, const Notify& notify) {
    Show show = ShowDocument(options.relight.empty() ? options.show : options.relight, {}, notify).saved();
    const auto asks_for_props = [](const auto& flag) {
        return flag.first == "props.names" || flag.first == "props.tags";
    };
    if (options.models.empty() && (teaches(options) || std::ranges::any_of(overrides, asks_for_props))) {
        choose_model(show.settings, no_observer);
        // The show's classes are those of its networks.
        show.settings.classes.clear();
        show.settings.cameras[0].observers.clear();
    } else if (!options.models.empty()) {
        choose_model(show.settings, options.models.front());
        std::string others;
        for (const std::string& model : std::span(options.models).subspan(1)) {
            if (model.find(',') != std::string::npos)
                fail("--model ", model, ": a further model's name may have no comma");
            others += model + ',';
        }
        about("--model", [&] { control_at(show, "camera.observers").assign(others); });
    }
    return with_overrides(show, overrides);
}

/// The flags' numbers are in the video's pixels, and the show may turn and crop it.
Prop taught_prop(const FollowOptions& options, const Show& show, const Frame& first) {
    const bool is_flat = !options.teach_quad.empty();
    const std::vector<double>& n = is_flat ? options.teach_quad : options.teach_box;
    Quad corners = corners_of_box({n[0], n[1]}, {n[2], n[3]});
    if (is_flat) corners = {{{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}, {n[6], n[7]}}};
    return about(is_flat ? "--teach-quad" : "--teach-box", [&] {
        if (!is_flat && (n[2] < n[0] || n[3] < n[1])) fail("give its left, top, right and bottom, in that order");
        check_corners(corners, first.size);
        const Frame viewed = Rehearsal::viewed(show, first);
        for (Vec2& corner : corners)
            corner = viewed.framing.to_sensor.inverse()({corner.x / first.size.width, corner.y / first.size.height});
        if (signed_area(corners) < 0) corners = {corners[1], corners[0], corners[3], corners[2]};
        if (!is_flat) corners = corners_of_box(corners[0], corners[2]);
        return Prop{"prop", is_flat ? Prop::Kind::flat : Prop::Kind::shape, {}, {cut_view(viewed, corners)}};
    });
}

std::vector<AssignPerformer> assignments_of(std::span<const std::string> names) {
    const Parameter id{.kind = Parameter::Kind::whole, .lowest = 1, .highest = 1e9};
    std::vector<AssignPerformer> assignments;
    for (const std::string& pair : names) {
        const std::size_t equals = pair.rfind('=');
        if (equals == std::string::npos) fail("--name ", excerpt(pair), " is not NAME=ID");
        const Value number = about("--name", [&] { return id.checked(pair.substr(equals + 1)); });
        assignments.push_back({pair.substr(0, equals), static_cast<std::uint32_t>(std::get<double>(number))});
    }
    return assignments;
}

Json object_json(const Rehearsal::Answer& answer, const Track& track, Size size) {
    const WorldState& world = *answer.world;
    const auto in_video = [&](Vec2 pixel) {
        const Vec2 place = world.framings[track.camera].to_sensor(pixel);
        return Vec2{rounded(place.x * size.width, 2), rounded(place.y * size.height, 2)};
    };
    const Placement placed = place(track, answer.time, world.prediction);
    const Vec2 one = in_video({placed.box.x0, placed.box.y0}), other = in_video({placed.box.x1, placed.box.y1});
    Json json{
        {"id", track.id},
        {"name", world.class_name(track)},
        {"box",
         {std::min(one.x, other.x), std::min(one.y, other.y), std::max(one.x, other.x), std::max(one.y, other.y)}},
        {"score", rounded(track.score)},
        {"held", track.missed}};
    if (const Performer* performer = world.performer(track)) json["performer"] = performer->name;
    if (track.tag >= 0) json["tag"] = track.tag;
    const bool has_quad = track.corners.known || track.prop_path;
    for (const Vec2 corner : std::span(placed.corners).first(has_quad ? placed.corners.size() : 0))
        json["quad"].push_back({in_video(corner).x, in_video(corner).y});
    for (const Joint& joint : track.pose) {
        const JointPlacement point = place(track, joint, answer.time, world.prediction);
        json["keypoints"].push_back({in_video(point.place).x, in_video(point.place).y, rounded(point.confidence)});
    }
    return json;
}

void print(long number, Duration time, const Rehearsal::Answer& answer, Size size, bool json) {
    if (json) {
        Json objects = Json::array();
        for (const Track& track : answer.lit) objects.push_back(object_json(answer, track, size));
        std::cout << json_text({{"frame", number}, {"t", rounded(to_seconds(time), 6)}, {"objects", objects}}) << '\n';
        return;
    }
    std::cout << "frame " << number << " at " << fixed(to_seconds(time), 3) << " s:";
    for (const Track& track : answer.lit) std::cout << "  " << answer.world->class_name(track) << ' ' << track.id;
    std::cout << (answer.lit.empty() ? "  nothing\n" : "\n");
}

/// An object is lit only once it has lasted, so a still picture is held up for a moment first.
Rehearsal::Answer hold_still(Rehearsal& rehearsal, Frame frame, Duration ahead) {
    constexpr Duration interval = 40ms, length = 640ms;
    for (frame.exposure -= length + ahead; frame.exposure + interval < TimePoint(); frame.exposure += interval)
        rehearsal.step(frame);
    frame.exposure = {};
    return rehearsal.step(frame);
}

}  // namespace

void run_follow(const FollowOptions& options, const Overrides& overrides, const Notify& notify) {
    const Show show = show_for(options, overrides, notify);
    if (!options.save_prop.empty() && !teaches(options)) fail("--save-prop needs --teach-quad or --teach-box");
    std::error_code error;
    std::vector<std::filesystem::path> inputs = files_read_by(show);
    inputs.push_back(options.footage);
    check_may_replace("--save", options.save, ResultKind::video, inputs);
    if (!options.masks.empty() && !create_directories(options.masks, error) && !is_directory(options.masks))
        fail(options.masks.string(), ": ", error.message());
    FootageReader footage(options.footage);
    std::optional<Frame> frame = footage.next();
    const Size size = frame.value().size;
    const Duration ahead = from_ms(options.ahead_ms);
    const std::optional<Prop> taught =
        teaches(options) ? std::optional(taught_prop(options, show, *frame)) : std::nullopt;
    Rehearsal rehearsal(show, size,
                        {ahead, !options.relight.empty(), !options.save.empty(), !options.masks.empty(),
                         assignments_of(options.names), taught},
                        notify);
    if (taught && !options.save_prop.empty()) save_prop(options.save_prop, *taught);
    std::optional<FootageWriter> saved;
    if (!options.save.empty())
        saved.emplace(options.save, size, (footage.nominal_fps() > 0 ? footage.nominal_fps() : 30) / options.every);

    for (long number = 0; frame; frame = footage.next(), ++number) {
        if (number % options.every != 0) continue;
        if (frame->size != size) fail(options.footage.string(), ": its size changes at frame ", number);
        const Duration time = frame->exposure.time_since_epoch();
        const Rehearsal::Answer answer =
            footage.is_still() ? hold_still(rehearsal, *frame, ahead) : rehearsal.step(*frame);
        print(number, time, answer, size, options.json);
        if (!options.masks.empty()) {
            const std::filesystem::path file = options.masks / text(std::setfill('0'), std::setw(5), number, ".png");
            check_may_replace("--masks", file, ResultKind::picture, inputs);
            write_png(file, answer.labels);
        }
        if (saved) saved->write(answer.under_light, time);
    }
    if (saved) saved->finish();
    for (const std::uint32_t id : rehearsal.awaited_tracks())
        notify(Severity::warning,
               text("--name: no object had the ID ", id, "; run once without --name to see the IDs"));
}

}  // namespace followspot
