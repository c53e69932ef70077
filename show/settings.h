#pragma once

#include "gpu/displays.h"
#include "show/parameter.h"
#include "show/theatre_settings.h"
#include "world/detection.h"

namespace followspot {

/// The names of the simulator's scenes, separated by '|'.
inline constexpr const char* scene_names =
    "demo|sway|rest|tilt|thrown|juggling|bouncing|crossing|walkers|front|duet|poster|tagged|chessboard|venue";

/// The one in which each camera and each output has a place of its own.
inline constexpr const char* venue_scene = "venue";

/// The value of `camera.source` that stands for the simulated stage.
inline constexpr const char* simulated_source = "sim";

/// The value of `model.file` for which nothing is found.
inline constexpr const char* no_observer = "none";

struct CameraSettings {
    std::string source = simulated_source;
    Size size{1280, 720};
    double rate_hz = 0;
    std::string format = "auto";
    int exposure = -1;
    int gain = -1;
    int focus = -1;
    int white_balance = -1;
    std::string rotate = "0";
    bool mirror = false;
    std::string crop;
    std::string ignore;
    std::string observers;
    std::string calibration;

    bool is_simulated() const { return source == simulated_source; }
    bool operator==(const CameraSettings&) const = default;
};

struct OutputSettings {
    std::string display;
    Size size;
    double rate_hz = 0;
    std::string calibration;
    double light_delay_ms = 8;
    double trim_ms = 0;
    double trim_x = 0;
    double trim_y = 0;
    double trim_scale = 1;
    double trim_turn_deg = 0;
    std::string trim_corners;
    bool self_aim = false;
    std::string keep_out;
    double gamma = 2.2;
    bool prime_offload = true;
    bool governor = true;
    bool adaptive = true;
    std::string sound_device;
    std::string area;
    bool blend = true;
    double brightness = 1;
    double black_level = 0;
    std::string video_out;
    bool matte = false;

    bool operator==(const OutputSettings&) const = default;
};

/// Everything that a user can set but the looks, with its default. `setting_declarations` says what each one means.
struct Settings {
    std::vector<CameraSettings> cameras{1};  ///< Never empty. The paths camera.KEY are the first's; see show/devices.h.

    std::string model = built_in_name;
    std::string weights;
    std::string names;
    int model_size = 0;
    std::string resize = "auto";
    std::string channel_order = "auto";
    std::string pixel_range = "auto";
    std::string backend = "auto";
    std::string precision = "auto";
    int cuda_device = 0;

    double threshold = 0.25;
    double iou = 0.45;
    int max_detections = 100;
    double blob_level = 0.8;
    std::string classes;
    std::string steady;
    std::string agile;
    bool predict = true;
    double margin_ms = 0;
    double hold_s = 0.4;
    bool drop_ghosts = true;
    bool close_ups = true;
    std::string props;
    std::string props_folder;
    std::string tags;
    double tag_size_m = 0;

    std::string depth = "height";
    double height_m = -1;
    std::string heights;
    std::string sizes;
    double upright_m = 5;

    std::string scene = "demo";
    double sim_camera_hz = 0;
    double sim_delay_ms = 32;
    bool sim_infrared = false;

    std::vector<OutputSettings> outputs{1};  ///< Never empty. The paths output.KEY are the first's.

    std::string surfaces;

    std::string look;
    std::string idle_look;
    double idle_after_s = 10;
    double search_light = 0;
    double fade_out_s = 2;
    double dimmer = 1;
    bool blackout = false;
    bool freeze = false;
    bool test_card = false;

    int osc_port = 0;
    std::string osc_address = "127.0.0.1";
    std::string osc_tracks;
    std::string tuio;
    std::string send;
    std::string psn;
    int artnet_port = 0;
    int sacn_port = 0;
    int oscquery_port = 0;

    StageSettings stage;
    DmxSettings dmx;
    ZoneSettings zones;
    ScheduleSettings schedule;
    MidiSettings midi;
    TimecodeSettings timecode;
    LinkSettings link;

    bool kiosk_overlay = false;
    double watchdog_s = 5;

    bool operator==(const Settings&) const = default;
};

struct SettingMember : Member<Settings> {
    using OfDevice = std::function<Member<Settings>(std::size_t index)>;

    SettingMember(Member<Settings> member, OfDevice others = {})
        : Member<Settings>(std::move(member)), of_device(std::move(others)) {}

    /// For a setting of the first camera or output: the same of another. Otherwise empty.
    OfDevice of_device;
};

/// Its name is its path: its group, a dot, and its key.
struct SettingDeclaration : SettingMember {
    std::string flag;
};

std::span<const SettingDeclaration> setting_declarations();

/// Null if no setting has this path.
const SettingDeclaration* find_setting(std::string_view path);

/// Also takes back what was set for the model's file before, such as its size and its weights.
void choose_model(Settings& settings, const std::string& model);

/// Whether a setting's path is one of these, or lies under one that ends in a dot. That of a further camera or
/// output counts as the first's.
bool is_among(std::string_view path, std::span<const std::string_view> paths);

/// The values of those settings for all devices, as text that differs whenever one of them does.
std::string values_text(const Settings& settings, std::span<const std::string_view> paths);

}  // namespace followspot
