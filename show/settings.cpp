#include "show/settings.h"

#include <algorithm>

#include "core/text.h"
#include "show/depth_options.h"
#include "world/detection.h"
#include "world/frame.h"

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
Member<Settings> name_field(std::string Settings::* member, std::string_view words, Parameter declared) {
    Member<Settings> name = field(member, std::move(declared));
    name.store = [member, known = items_of(words, '|')](Settings& settings, const Value& value) {
        const auto& given = std::get<std::string>(value);
        settings.*member = std::ranges::count(known, lower_case(given)) > 0 ? lower_case(given) : given;
    };
    return name;
}

}  // namespace

std::span<const SettingDeclaration> setting_declarations() {
    using enum Parameter::Kind;
    // clang-format off
    static const std::vector<SettingDeclaration> declarations{
        {name_field(&Settings::source, "sim", {"camera.source", file, "sim for the simulated stage, a video file, /dev/videoN, a camera's name, a URL, gst:PIPELINE, tuio:PORT or a recording"}), "--source"},
        {field(&Settings::camera_size, {"camera.size", size, "The fastest camera mode of at least this size is used", 1, max_image_side}), "--camera-size"},
        {field(&Settings::exposure, {"camera.exposure", whole, "In the driver's units, usually 0.1 ms; -1 is automatic", -1, 1e6}), "--exposure"},
        {field(&Settings::gain, {"camera.gain", whole, "In the driver's units; -1 is automatic", -1, 1e6}), "--gain"},
        {field(&Settings::focus, {"camera.focus", whole, "In the driver's units; -1 is automatic", -1, 1e6}), "--focus"},
        {field(&Settings::white_balance, {"camera.white_balance", whole, "In kelvin; -1 is automatic", -1, 1e6}), "--white-balance"},
        {field(&Settings::rotate, {"camera.rotate", choice, "Turns the image clockwise before detection", 0, 0, {"0", "90", "180", "270"}}), "--rotate"},
        {field(&Settings::mirror, {.name = "camera.mirror", .help = "Mirrors the image after turning it"}), "--mirror"},
        {field(&Settings::crop, {"camera.crop", areas, "LEFT,TOP,RIGHT,BOTTOM from 0 to 1 of the unturned image; by default the projected area"}), "--crop"},
        {field(&Settings::ignore, {"camera.ignore", areas, "Areas of the unturned image in which nothing is detected"}), "--ignore"},

        {name_field(&Settings::model, "builtin|blobs|floor", {"model.file", file, "An .onnx file, a Darknet .cfg or .weights, a name from 'models list', builtin, blobs or floor"}), "--model"},
        {field(&Settings::weights, {"model.weights", file, "A Darknet model's weights, when they lie elsewhere"}), "--weights"},
        {field(&Settings::names, {"model.names", file, "Class names, one a line; missing names become numbers"}), "--names"},
        {field(&Settings::model_size, {"model.size", whole, "The input's side, for a cfg or a dynamic ONNX file; 0 keeps the model's own", 0, max_image_side}), "--size"},
        {field(&Settings::resize, {"model.resize", choice, "How the image is fitted to the input", 0, 0, {"auto", "stretch", "letterbox", "top-left"}}), "--resize"},
        {field(&Settings::channel_order, {"model.channel_order", choice, "The order of the input's colours", 0, 0, {"auto", "rgb", "bgr"}}), "--channel-order"},
        {field(&Settings::pixel_range, {"model.pixel_range", choice, "The input's value for white", 0, 0, {"auto", "1", "255"}}), "--pixel-range"},
        {field(&Settings::backend, {"model.backend", choice, "Where the network runs; auto measures both", 0, 0, {"auto", "cuda", "cpu"}}), "--backend"},
        {field(&Settings::precision, {"model.precision", choice, "On CUDA; auto is FP16 from Turing on", 0, 0, {"auto", "fp16", "fp32"}}), "--precision"},
        {field(&Settings::cuda_device, {"model.cuda_device", whole, "Which GPU runs the network", 0, 63}), "--cuda-device"},

        {field(&Settings::threshold, {"detect.threshold", number, "The score that a detection needs", 0, 1}), "--threshold"},
        {field(&Settings::iou, {"detect.iou", number, "Of two boxes of a class that overlap by more, the worse goes", 0, 1}), "--iou"},
        {field(&Settings::max_detections, {"detect.max", whole, "The most detections in one image", 1, max_detections}), "--max"},
        {field(&Settings::blob_level, {"detect.blob_level", number, "How bright a pixel must be for the model blobs", 0, 1}), "--blob-level"},
        {field(&Settings::classes, {.name = "track.classes", .help = "The classes to light, separated by commas; all if empty"}), "--classes"},
        {field(&Settings::steady, {.name = "track.steady", .help = "Classes that keep their course, as walkers do; by default the tracker finds out"}), "--steady"},
        {field(&Settings::agile, {.name = "track.agile", .help = "Classes that dart about, as balls do"}), "--agile"},
        {field(&Settings::predict, {.name = "track.predict", .help = "Put the light where the object will be when it lands"}), "--predict"},
        {field(&Settings::margin_ms, {"track.margin_ms", number, "Widen the light by as far as the object moves in this time", 0, 500}), "--margin-ms"},
        {field(&Settings::hold_s, {"track.hold_s", number, "How long the light waits for a lost object", 0, 60}), "--hold-s"},
        {field(&Settings::drop_ghosts, {.name = "track.drop_ghosts", .help = "With a calibration, take our own light neither for an object nor for a card's edge"}), "--drop-ghosts"},

        {field(&Settings::depth, {"depth.mode", choice, "Where objects are: at a height, standing on the floor, or in an upright plane", 0, 0, {"height", "feet", "upright"}}), "--depth"},
        {field(&Settings::height_m, {"depth.height_m", number, "Of objects above the calibrated floor; -1 is the calibration's own", -1, 100}), "--height"},
        {lengths_field(&Settings::heights, {.name = "depth.heights", .help = "Heights by class, in metres, such as card=1.1,ball=0.3"}), "--heights"},
        {lengths_field(&Settings::sizes, {.name = "depth.sizes", .help = "Longest sides by class, in metres, from which their depth follows, such as card=0.3"}), "--sizes"},
        {field(&Settings::upright_m, {"depth.upright_m", number, "From the camera to the upright plane, along the floor", 0.1, 200}), "--upright"},

        {name_field(&Settings::scene, scene_names, {"sim.scene", file, "demo, sway, rest, tilt, thrown, juggling, bouncing, crossing, walkers, front, or a CSV file of t,x,y"}), "--scene"},
        {field(&Settings::sim_camera_hz, {"sim.camera_hz", number, "The simulated camera's rate; 0 is 60, or 30 in a show drawn in software", 0, 240}), "--sim-camera-hz"},
        {field(&Settings::sim_delay_ms, {"sim.delay_ms", number, "From its exposure until its frame arrives", 0, 400}), "--sim-delay-ms"},
        {field(&Settings::sim_infrared, {.name = "sim.infrared", .help = "It is mono, and blind to the projector"}), "--sim-infrared"},

        {name_field(&Settings::display, "window|none", {"output.display", file, "The projector: a connector such as HDMI-1, its identity as doctor prints it, window, or none; by default a second display, or a window"}), "--display"},
        {field(&Settings::output_size, {"output.size", size, "By default the projector's own, or 1920x1080", 1, max_image_side}), "--output-size"},
        {field(&Settings::rate_hz, {"output.rate", number, "Frames a second; 0 is the display's refresh, or 120 on the software clock", 0, 1000}), "--rate"},
        {field(&Settings::calibration, {"output.calibration", file, "The calibration file; with none the camera's image is stretched over the output"}), "--calibration"},
        {field(&Settings::light_delay_ms, {"output.delay_ms", number, "From the start of scan-out until the light lands, unless the calibration has measured it", 0, 500}), "--light-delay-ms"},
        {field(&Settings::trim_ms, {"output.trim_ms", number, "Added to that delay; raise it if the light trails", -200, 200}), "--trim-ms"},
        {field(&Settings::keep_out, {"output.keep_out", areas, "Areas of the output that never get light"}), "--keep-out"},
        {field(&Settings::gamma, {"output.gamma", number, "The projector's gamma", 1, 3}), "--gamma"},
        {field(&Settings::prime_offload, {.name = "output.prime_offload", .help = "Draw on a hybrid laptop's NVIDIA GPU"}), "--prime-offload"},
        {field(&Settings::governor, {.name = "output.governor", .help = "Launch inference only in the gaps between draws"}), "--governor"},

        {field(&Settings::look, {.name = "master.look", .help = "The look that is shown; by default the first"}), "--look"},
        {field(&Settings::idle_look, {.name = "master.idle_look", .help = "The look for when nobody is there"}), "--idle-look"},
        {field(&Settings::idle_after_s, {"master.idle_after_s", number, "How long the stage is empty before the idle look", 0, 3600}), "--idle-after-s"},
        {field(&Settings::search_light, {"master.search_light", number, "A wash by which objects are found on a dark stage", 0, 1}), "--search-light"},
        {field(&Settings::dimmer, {"master.dimmer", number, "Dims everything", 0, 1}), "--dimmer"},
        {field(&Settings::blackout, {.name = "master.blackout", .help = "No light at all"}), "--blackout"},
        {field(&Settings::freeze, {.name = "master.freeze", .help = "Holds the picture as it is"}), "--freeze"},
        {field(&Settings::test_card, {.name = "master.test_card", .help = "A card for focus and aim in place of the show"}), "--test-card"},

        {field(&Settings::osc_port, {"network.osc_port", whole, "The UDP port for OSC control; 0 is off", 0, 65535}), "--osc-port"},
        {field(&Settings::osc_address, {"network.osc_address", file, "The address of this machine on which OSC and TUIO are taken; 0.0.0.0 is all"}), "--osc-address"},
        {field(&Settings::osc_tracks, {"network.osc_tracks", file, "HOST:PORT to which tracks are sent as plain OSC"}), "--osc-tracks"},
        {field(&Settings::tuio, {"network.tuio", file, "HOST:PORT to which tracks are sent as TUIO"}), "--tuio"},

        {field(&Settings::kiosk_overlay, {.name = "kiosk.overlay", .help = "Statistics on the projector"}), "--overlay"},
        {field(&Settings::watchdog_s, {"kiosk.watchdog_s", number, "The kiosk restarts an engine that makes no progress for this long", 1, 600}), "--watchdog-s"},
    };
    // clang-format on
    return declarations;
}

const SettingDeclaration* find_setting(std::string_view path) {
    const std::span<const SettingDeclaration> all = setting_declarations();
    const auto found = std::ranges::find(all, path, &Parameter::name);
    return found == all.end() ? nullptr : &*found;
}

}  // namespace followspot
