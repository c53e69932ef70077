#include "show/settings.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "gpu/displays.h"
#include "show/depth_options.h"
#include "show/devices.h"
#include "show/props.h"
#include "show/surfaces.h"
#include "show/trim.h"
#include "world/observation.h"

namespace followspot {
namespace {

Member<Settings> lengths_field(std::string Settings::* member, Parameter declared) {
    Member<Settings> lengths = field(member, std::move(declared));
    lengths.store = [member](Settings& settings, const Value& value) {
        Settings tried;
        tried.*member = std::get<std::string>(value);
        depth_options(tried);
        settings.*member = tried.*member;
    };
    return lengths;
}

/// Names a file or a device, unless it is one of these words in any letter case.
template <typename Owner>
Member<Owner> name_field(std::string Owner::* member, std::string_view words, Parameter declared) {
    Member<Owner> name = field(member, std::move(declared));
    name.store = [member, known = items_of(words, '|')](Owner& owner, const Value& value) {
        const auto& given = std::get<std::string>(value);
        owner.*member = std::ranges::count(known, lower_case(given)) > 0 ? lower_case(given) : given;
    };
    return name;
}

Member<CameraSettings> observers_field(Parameter declared) {
    Member<CameraSettings> list = field(&CameraSettings::observers, std::move(declared));
    list.store = [](CameraSettings& camera, const Value& value) {
        const auto& given = std::get<std::string>(value);
        if (items_of(given).size() >= max_observers) fail("the limit is ", max_observers - 1, " extra observers");
        camera.observers = trimmed(given);
    };
    return list;
}

void check_props(std::string_view names) {
    check_prop_names(items_of(names));
}

template <typename Item>
SettingMember first_of(std::vector<Item> Settings::* list, const Member<Item>& member) {
    const auto nth = [list, member](std::size_t index) -> Member<Settings> {
        return {member, [=, get = member.get](const Settings& settings) { return get((settings.*list).at(index)); },
                [=, store = member.store](Settings& settings, const Value& value) {
                    store((settings.*list).at(index), value);
                }};
    };
    return {nth(0), nth};
}

/// The kiosk's settings stay last, in the help and the reference.
std::vector<SettingDeclaration> with_theatre(std::vector<SettingDeclaration> own) {
    const std::vector<SettingDeclaration> theatre = theatre_declarations();
    own.insert(std::ranges::find(own, "kiosk.overlay", &Parameter::name), theatre.begin(), theatre.end());
    return own;
}

}  // namespace

std::span<const SettingDeclaration> setting_declarations() {
    using enum Parameter::Kind;
    // clang-format off
    static const std::vector<SettingDeclaration> declarations = with_theatre({
        {first_of(&Settings::cameras, name_field(&CameraSettings::source, simulated_source, {"camera.source", file, "Where the images come from: sim (the simulated stage), /dev/videoN, a camera's name, a video file, a recording, a URL, gst:PIPELINE, tuio:PORT or psn:PORT"})), "--source"},
        {first_of(&Settings::cameras, field(&CameraSettings::size, {"camera.size", size, "The smallest image size to accept; the camera runs in its fastest mode of at least this size", 1, max_image_side})), "--camera-size"},
        {first_of(&Settings::cameras, field(&CameraSettings::rate_hz, {"camera.rate", number, "The camera's frames a second; 0 is the fastest that it has at this size", 0, 1000})), "--camera-rate"},
        {first_of(&Settings::cameras, field(&CameraSettings::format, {"camera.format", choice, "The form in which the camera sends its images; auto takes the fastest", 0, 0, {"auto", "mjpeg", "colour", "grey", "grey16", "bayer"}})), "--camera-format"},
        {first_of(&Settings::cameras, field(&CameraSettings::exposure, {"camera.exposure", whole, "Exposure time in the camera's own units, usually 0.1 ms; -1 is automatic", -1, 1e6})), "--exposure"},
        {first_of(&Settings::cameras, field(&CameraSettings::gain, {"camera.gain", whole, "Gain in the camera's own units; -1 is automatic", -1, 1e6})), "--gain"},
        {first_of(&Settings::cameras, field(&CameraSettings::focus, {"camera.focus", whole, "Focus in the camera's own units; -1 is automatic", -1, 1e6})), "--focus"},
        {first_of(&Settings::cameras, field(&CameraSettings::white_balance, {"camera.white_balance", whole, "White balance in kelvin; -1 is automatic", -1, 1e6})), "--white-balance"},
        {first_of(&Settings::cameras, field(&CameraSettings::rotate, {"camera.rotate", choice, "Rotates the image clockwise before detection, in degrees", 0, 0, {"0", "90", "180", "270"}})), "--rotate"},
        {first_of(&Settings::cameras, field(&CameraSettings::mirror, {.name = "camera.mirror", .help = "Mirrors the image after rotating it"})), "--mirror"},
        {first_of(&Settings::cameras, field(&CameraSettings::crop, {"camera.crop", areas, "Detect only in this area: LEFT,TOP,RIGHT,BOTTOM, from 0 to 1 of the image before rotation; by default the projected area"})), "--crop"},
        {first_of(&Settings::cameras, field(&CameraSettings::ignore, {"camera.ignore", areas, "Areas in which nothing is detected, in the image before rotation"})), "--ignore"},
        {first_of(&Settings::cameras, observers_field({"camera.observers", file, "More ways to find objects, used together with the model: model files, blobs, floor, tuio:PORT or psn:PORT, separated by commas"})), "--observers"},
        {first_of(&Settings::cameras, field(&CameraSettings::calibration, {"camera.calibration", file, "For the second camera and on: the file in which 'calibrate --venue' has saved its place"})), "--camera-calibration"},

        {name_field(&Settings::model, built_in_name, {"model.file", file, "What finds the objects: builtin, blobs, floor, a name from 'models list', an .onnx file, or a Darknet .cfg or .weights"}), "--model"},
        {field(&Settings::weights, {"model.weights", file, "A Darknet model's weights file, if it is not found automatically"}), "--weights"},
        {field(&Settings::names, {"model.names", file, "A file of class names, one on each line; a class with no name goes by its number"}), "--names"},
        {field(&Settings::model_size, {"model.size", whole, "The model's input size in pixels, for a Darknet cfg or a dynamic ONNX file; 0 keeps the model's own", 0, max_image_side}), "--size"},
        {field(&Settings::resize, {"model.resize", choice, "How the image is fitted to the model's input", 0, 0, {"auto", "stretch", "letterbox", "top-left"}}), "--resize"},
        {field(&Settings::channel_order, {"model.channel_order", choice, "The colour order that the model expects", 0, 0, {"auto", "rgb", "bgr"}}), "--channel-order"},
        {field(&Settings::pixel_range, {"model.pixel_range", choice, "The pixel value that the model expects for white", 0, 0, {"auto", "1", "255"}}), "--pixel-range"},
        {field(&Settings::backend, {"model.backend", choice, "Whether the model runs on the NVIDIA GPU (cuda) or the CPU; auto times both and uses the faster", 0, 0, {"auto", "cuda", "cpu"}}), "--backend"},
        {field(&Settings::precision, {"model.precision", choice, "The number format on the GPU; auto uses FP16 on cards with tensor cores", 0, 0, {"auto", "fp16", "fp32"}}), "--precision"},
        {field(&Settings::close_ups, {.name = "model.close_ups", .help = "A model that gives masks takes a second, closer look at each person, as far as the GPU has time"}), "--close-ups"},
        {field(&Settings::cuda_device, {"model.cuda_device", whole, "Which NVIDIA GPU runs the model, counted from 0", 0, 63}), "--cuda-device"},

        {field(&Settings::threshold, {"detect.threshold", number, "The lowest score that counts as a detection; raise it if false objects are lit", 0, 1}), "--threshold"},
        {field(&Settings::iou, {"detect.iou", number, "If two boxes of one class overlap by more than this, the one with the lower score is dropped", 0, 1}), "--iou"},
        {field(&Settings::max_detections, {"detect.max", whole, "The maximum number of detections in one image", 1, max_detections}), "--max"},
        {field(&Settings::blob_level, {"detect.blob_level", number, "How bright a pixel must be for the blobs detector to find it", 0, 1}), "--blob-level"},
        {field(&Settings::classes, {.name = "track.classes", .help = "The classes to light, separated by commas; all if empty"}), "--classes"},
        {field(&Settings::steady, {.name = "track.steady", .help = "Classes that move smoothly, such as person; by default the tracker works this out"}), "--steady"},
        {field(&Settings::agile, {.name = "track.agile", .help = "Classes that change direction quickly, such as ball"}), "--agile"},
        {field(&Settings::predict, {.name = "track.predict", .help = "Aim the light where the object will be when the light arrives"}), "--predict"},
        {field(&Settings::margin_ms, {"track.margin_ms", number, "Widens the light by the distance that the object moves in this time", 0, 500}), "--margin-ms"},
        {field(&Settings::hold_s, {"track.hold_s", number, "How long the light stays on after its object is lost", 0, 60}), "--hold-s"},
        {field(&Settings::drop_ghosts, {.name = "track.drop_ghosts", .help = "Stops projected light from being mistaken for an object or for a card's edge; needs a calibration"}), "--drop-ghosts"},

        {checked_field(&Settings::props, check_props, {.name = "props.names", .help = "The taught props to follow, separated by commas; each name is a class"}), "--props"},
        {field(&Settings::props_folder, {"props.folder", file, "The folder that has a file NAME.prop for each of them"}), "--props-folder"},
        {field(&Settings::tags, {.name = "props.tags", .help = "Also follow every tag of this family that is on no prop, as the class tag: apriltag_36h11, 6x6_250, or another of OpenCV's names"}), "--tags"},
        {field(&Settings::tag_size_m, {"props.tag_size_m", number, "The side of those tags' black squares, used to work out their distance and tilt; 0 if it is not known", 0, 100}), "--tag-size-m"},

        {field(&Settings::depth, {"depth.mode", choice, "Where objects are: at a fixed height, standing on the floor (feet), or in one vertical plane (upright)", 0, 0, {"height", "feet", "upright"}}), "--depth"},
        {field(&Settings::height_m, {"depth.height_m", number, "The height of objects above the floor; -1 uses the height in the calibration file", -1, 100}), "--height"},
        {lengths_field(&Settings::heights, {.name = "depth.heights", .help = "A height in metres for each class, such as card=1.1,ball=0.3"}), "--heights"},
        {lengths_field(&Settings::sizes, {.name = "depth.sizes", .help = "The longest side of each class in metres, used to work out its distance, such as card=0.3"}), "--sizes"},
        {field(&Settings::upright_m, {"depth.upright_m", number, "For the upright mode: the distance along the floor from the camera to the objects", 0.1, 200}), "--upright"},

        {name_field(&Settings::scene, scene_names, {"sim.scene", file, "What the simulated stage shows: demo, sway, rest, tilt, thrown, juggling, bouncing, crossing, walkers, front, duet, poster, tagged, chessboard, venue, or a CSV file of t,x,y"}), "--scene"},
        {field(&Settings::sim_camera_hz, {"sim.camera_hz", number, "The simulated camera's frame rate; 0 means 60, or 30 if OpenGL draws on the CPU", 0, 240}), "--sim-camera-hz"},
        {field(&Settings::sim_delay_ms, {"sim.delay_ms", number, "The simulated camera's delay, from exposure until the frame arrives", 0, 400}), "--sim-delay-ms"},
        {field(&Settings::sim_infrared, {.name = "sim.infrared", .help = "Makes the simulated camera infrared: mono, and unable to see the projection"}), "--sim-infrared"},

        {first_of(&Settings::outputs, name_field(&OutputSettings::display, followspot::text(window_display, '|', no_display), {"output.display", file, "The projector: a connector such as HDMI-1, a name that 'followspot doctor' prints, window, or none; by default the second display, or else a window"})), "--display"},
        {first_of(&Settings::outputs, field(&OutputSettings::size, {"output.size", size, "The picture's size in pixels; by default the projector's resolution, or 1920x1080", 1, max_image_side})), "--output-size"},
        {first_of(&Settings::outputs, field(&OutputSettings::rate_hz, {"output.rate", number, "Frames a second; 0 uses the display's refresh rate, or 120 on the software clock", 0, 1000})), "--rate"},
        {first_of(&Settings::outputs, field(&OutputSettings::calibration, {"output.calibration", file, "The calibration file; without one, the camera's image is stretched over the output"})), "--calibration"},
        {first_of(&Settings::outputs, field(&OutputSettings::light_delay_ms, {"output.delay_ms", number, "The projector's delay, from receiving a frame to showing it; not used once calibration has measured the delay", 0, 500})), "--light-delay-ms"},
        {first_of(&Settings::outputs, field(&OutputSettings::trim_ms, {"output.trim_ms", number, "Added to the projector's delay; raise it if the light trails behind moving objects", -200, 200})), "--trim-ms"},
        {first_of(&Settings::outputs, field(&OutputSettings::trim_x, {"output.trim_x", number, "Moves the light on objects to the right, in percent of the picture's width", -25, 25})), "--trim-x"},
        {first_of(&Settings::outputs, field(&OutputSettings::trim_y, {"output.trim_y", number, "Moves the light on objects down, in percent of the picture's height", -25, 25})), "--trim-y"},
        {first_of(&Settings::outputs, field(&OutputSettings::trim_scale, {"output.trim_scale", number, "Spreads the light on objects from the picture's centre; 1 changes nothing", 0.75, 1.25})), "--trim-scale"},
        {first_of(&Settings::outputs, field(&OutputSettings::trim_turn_deg, {"output.trim_turn_deg", number, "Turns the light on objects clockwise round the picture's centre, in degrees", -15, 15})), "--trim-turn-deg"},
        {first_of(&Settings::outputs, checked_field(&OutputSettings::trim_corners, corner_shifts, {.name = "output.trim_corners", .help = "Moves each corner of the picture, clockwise from the top left: X,Y four times, in percent from -15 to 15"})), "--trim-corners"},
        {first_of(&Settings::outputs, field(&OutputSettings::self_aim, {.name = "output.self_aim", .help = "Watches where the light lands during the show, and slowly corrects small errors in delay and aim; needs a calibration, and a camera that sees the light"})), "--self-aim"},
        {first_of(&Settings::outputs, field(&OutputSettings::keep_out, {"output.keep_out", areas, "Areas of the output that never get light"})), "--keep-out"},
        {first_of(&Settings::outputs, field(&OutputSettings::gamma, {"output.gamma", number, "The projector's gamma", 1, 3})), "--gamma"},
        {first_of(&Settings::outputs, field(&OutputSettings::prime_offload, {.name = "output.prime_offload", .help = "On a laptop with two GPUs, draw on the NVIDIA one"})), "--prime-offload"},
        {first_of(&Settings::outputs, field(&OutputSettings::governor, {.name = "output.governor", .help = "Runs the model only in the gaps between projector frames, so that it does not delay them"})), "--governor"},
        {first_of(&Settings::outputs, field(&OutputSettings::adaptive, {.name = "output.adaptive", .help = "When the GPU is short of time, lowers the resolution of heavy layers, and then of the model, to keep detections fresh"})), "--adaptive"},
        {first_of(&Settings::outputs, field(&OutputSettings::sound_device, {"output.sound_device", file, "Where the sound of clips plays: a name that 'followspot doctor' prints; by default the system's own choice"})), "--sound-device"},
        {first_of(&Settings::outputs, checked_field(&OutputSettings::area, parse_area, {.name = "output.area", .help = "The part of the whole picture that an uncalibrated output shows: LEFT,TOP,RIGHT,BOTTOM, from 0 to 1"})), "--area"},
        {first_of(&Settings::outputs, field(&OutputSettings::blend, {.name = "output.blend", .help = "Shares the light with other outputs where they overlap"})), "--blend"},
        {first_of(&Settings::outputs, field(&OutputSettings::brightness, {"output.brightness", number, "How bright this projector's white is beside the others', in any unit; blending dims all to the weakest", 0.01, 100000})), "--brightness"},
        {first_of(&Settings::outputs, field(&OutputSettings::black_level, {"output.black_level", number, "The share of its white that this projector gives for black; blending raises black to match the overlaps", 0, 0.1})), "--black-level"},
        {first_of(&Settings::outputs, field(&OutputSettings::video_out, {"output.video_out", file, "Also sends this output as video: /dev/videoN, shm:SOCKET, tcp://ADDRESS:PORT, ndi:NAME or gst:PIPELINE"})), "--video-out"},
        {first_of(&Settings::outputs, field(&OutputSettings::matte, {.name = "output.matte", .help = "Shows the objects' silhouettes in white in place of the look; as video they are also the alpha"})), "--matte"},

        {checked_field(&Settings::surfaces, parse_surfaces, {.name = "venue.surfaces", .help = "Named rectangles that layers can be pinned to, in metres, such as Cloth: floor -2,0,8,4; Screen: wall 0,5,4,5,1,3.25"}), "--surfaces"},

        {field(&Settings::look, {.name = "master.look", .help = "The look that is showing; by default the first"}), "--look"},
        {field(&Settings::idle_look, {.name = "master.idle_look", .help = "The look to show when the stage is empty"}), "--idle-look"},
        {field(&Settings::idle_after_s, {"master.idle_after_s", number, "How long the stage must be empty before the idle look starts", 0, 3600}), "--idle-after-s"},
        {field(&Settings::search_light, {"master.search_light", number, "A wash over the whole stage, so that the camera can find objects in the dark", 0, 1}), "--search-light"},
        {field(&Settings::fade_out_s, {"master.fade_out_s", number, "How long the fade to black takes when Escape is pressed", 0, 60}), "--fade-out-s"},
        {field(&Settings::dimmer, {"master.dimmer", number, "Dims the whole output", 0, 1}), "--dimmer"},
        {field(&Settings::blackout, {.name = "master.blackout", .help = "No light at all"}), "--blackout"},
        {field(&Settings::freeze, {.name = "master.freeze", .help = "Holds the picture still"}), "--freeze"},
        {field(&Settings::test_card, {.name = "master.test_card", .help = "Shows a test card for focusing and aiming, in place of the look"}), "--test-card"},

        {field(&Settings::kiosk_overlay, {.name = "kiosk.overlay", .help = "Shows frame-rate statistics on the projector"}), "--overlay"},
        {field(&Settings::watchdog_s, {"kiosk.watchdog_s", number, "The kiosk restarts the show if drawing or detection hangs for this long", 1, 600}), "--watchdog-s"},
    });
    // clang-format on
    return declarations;
}

const SettingDeclaration* find_setting(std::string_view path) {
    const std::span<const SettingDeclaration> all = setting_declarations();
    const auto found = std::ranges::find(all, path, &Parameter::name);
    return found == all.end() ? nullptr : &*found;
}

void choose_model(Settings& settings, const std::string& model) {
    for (const char* path :
         {"model.weights", "model.names", "model.size", "model.resize", "model.channel_order", "model.pixel_range"})
        find_setting(path)->store(settings, find_setting(path)->fallback);
    find_setting("model.file")->store(settings, model);
}

bool is_among(std::string_view path, std::span<const std::string_view> paths) {
    const PlacedSetting* further = find_device_setting(path);
    const std::string_view name = further != nullptr ? further->name : path;
    return std::ranges::any_of(
        paths, [&](std::string_view one) { return one.ends_with('.') ? name.starts_with(one) : name == one; });
}

std::string values_text(const Settings& settings, std::span<const std::string_view> paths) {
    std::string values;
    for (const PlacedSetting* setting : settings_in(settings)) {
        if (is_among(setting->name, paths)) values += value_text(setting->get(settings)) + '\n';
    }
    return values;
}

}  // namespace followspot
