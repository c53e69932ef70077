#pragma once

// The settings of the links to desks, moving lights, zones, clocks and other machines.

#include <string>
#include <vector>

namespace followspot {

struct SettingDeclaration;

/// The frame of reference and the numbering that other systems are given.
struct StageSettings {
    double origin_x_m = 0, origin_y_m = 0;
    double turn_deg = 0;
    double picture_width_m = 1, picture_depth_m = 1;
    std::string slot_names;

    bool operator==(const StageSettings&) const = default;
};

struct DmxSettings {
    int artnet_universe = 0, sacn_universe = 1;
    int address = 1;
    std::string patch = "1: dimmer; 2: blackout";
    std::string on_loss;

    bool operator==(const DmxSettings&) const = default;
};

struct ZoneSettings {
    std::string areas, events, classes;
    double margin_m = 0.25;
    double leave_after_s = 0.5;
    double cooldown_s = 0;
    std::string send_to;

    bool operator==(const ZoneSettings&) const = default;
};

struct ScheduleSettings {
    std::string hours, holidays, events;
    std::string on_open = "blackout off", on_close = "blackout on";
    std::string time_zone;
    std::string projectors, password;
    double warm_up_s = 120;

    bool operator==(const ScheduleSettings&) const = default;
};

struct MidiSettings {
    std::string input, output;
    std::string system = "alsa";
    std::string patch;
    int device_id = 0;

    bool operator==(const MidiSettings&) const = default;
};

struct TimecodeSettings {
    std::string source = "off";
    std::string device = "default";
    int channel = 1;
    double freewheel_s = 1;
    double offset_ms = 0;

    bool operator==(const TimecodeSettings&) const = default;
};

/// Between several machines that run one show.
struct LinkSettings {
    int port = 0;
    std::string leader;
    double delay_ms = 30;

    bool operator==(const LinkSettings&) const = default;
};

/// A part of `setting_declarations`.
std::vector<SettingDeclaration> theatre_declarations();

}  // namespace followspot
