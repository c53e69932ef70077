#include "app/cli/calibration_commands.h"

#include <CLI/CLI.hpp>

#include "show/parameter.h"

namespace followspot {
namespace {

using Kind = Parameter::Kind;

/// A flag that is checked as a setting is.
CLI::Option* add_checked(CLI::App& command, const Parameter& parameter,
                         const std::function<void(const Value&)>& store) {
    const auto assign = [parameter, store](const std::string& typed) {
        try {
            if (typed.empty()) fail("expected ", parameter.hint());
            store(parameter.checked(typed));
        } catch (const Error& error) {
            throw CLI::ValidationError(parameter.name, error.what());
        }
    };
    return command.add_option_function<std::string>(parameter.name, assign, parameter.help)
        ->type_name(parameter.kind == Kind::size ? "WxH" : "NUMBER");
}

void check_usage(const CalibrateOptions& options) {
    if (options.show.empty() && options.captures.empty() && options.import.empty())
        throw CLI::ValidationError("calibrate needs a show file, --captures or --import");
    if (options.captures.size() > 1 && !options.board)
        throw CLI::ValidationError("--captures",
                                   "several folders are poses of a chessboard, and need --board and --square");
    if (options.raised && options.show.empty() && options.previous.empty())
        throw CLI::ValidationError("--raised", "give the floor's calibration with --calibration");
}

CLI::Option* add_venue_options(CLI::App& command, CalibrateOptions& options) {
    CLI::Option* venue = command.add_flag("--venue", options.venue,
                                          "Calibrate all the show's cameras and projectors together, in metres");
    CLI::Option* length =
        add_checked(command,
                    {"--length", Kind::number, "The metres between its two crosses; by default it asks", 0.1, 1000},
                    [&](const Value& metres) { options.length_m = std::get<double>(metres); })
            ->needs(venue);
    for (const bool is_camera : {true, false}) {
        const Parameter number{is_camera ? "--only-camera" : "--only-output", Kind::whole,
                               "The number of one that was moved; the rest stay as they are", 1, 8};
        add_checked(command, number,
                    [&options, is_camera](const Value& value) {
                        if (options.only) fail("only one device can be redone at a time");
                        options.only = Device{is_camera, static_cast<std::size_t>(std::get<double>(value)) - 1};
                    })
            ->needs(venue)
            ->excludes(length);
    }
    return venue;
}

void add_calibrate(CLI::App& program, const Notify& notify) {
    CLI::App& command =
        *program.add_subcommand("calibrate", "Calibrate the camera to the projector, or import a lens file");
    const auto kept = std::make_shared<CalibrateOptions>();
    CalibrateOptions& options = *kept;
    CLI::Option* show =
        command.add_option("show", options.show, "Calibrate this show's camera and projector, and save the result");
    CLI::Option* captures =
        command
            .add_option("--captures", options.captures, "Folders of JPEG or PNG captures, in OpenCV's Gray-code order")
            ->excludes(show);
    CLI::Option* imported =
        command.add_option("--import", options.import, "A lens file of OpenCV, ROS, Kalibr or procam-calibration")
            ->excludes(show, captures);
    captures->needs(add_checked(command, {"--projector", Kind::size, "The projector's resolution", 16, max_image_side},
                                [&](const Value& size) { options.projector = size_from(size); })
                        ->excludes(show));
    add_checked(command,
                {"--camera-size", Kind::size, "The image size, if the imported file has none", 16, max_image_side},
                [&](const Value& size) { options.camera = size_from(size); })
        ->needs(imported);
    command.add_flag("--fisheye", options.fisheye, "The imported file is from cv::fisheye, but does not say so")
        ->needs(imported);

    CLI::Option* board =
        add_checked(command, {"--board", Kind::size, "The chessboard's inner corners", 3, 40}, [&](const Value& size) {
            options.board = Chessboard{size_from(size)};
        })->needs(captures);
    const auto set_square = [&](const Value& side) {
        const double given = std::get<double>(side);
        if (options.board) options.board->square_m = given < 1 ? given : given / 1000;
    };
    board->needs(add_checked(command,
                             {"--square", Kind::number,
                              "The side of one square in millimetres; a value below 1 is in metres", 1e-3, 2000},
                             set_square)
                     ->needs(board));

    CLI::Option* raised =
        add_checked(
            command,
            {"--raised", Kind::number, "A second pass, on a level board this many metres above the floor", 0.01, 50},
            [&](const Value& metres) { options.raised = RaisedBoard{std::get<double>(metres)}; })
            ->excludes(board, imported);
    add_checked(command, {"--camera-height", Kind::number, "The camera's height in metres, for --raised", 0.1, 100},
                [&](const Value& metres) {
                    if (options.raised) options.raised->camera_height_m = std::get<double>(metres);
                })
        ->needs(raised);
    CLI::Option* latency = command.add_flag("--latency", options.latency, "Only measure the projector's delay")
                               ->needs(show)
                               ->excludes(raised);
    CLI::Option* check = command.add_flag("--check", options.check, "Only check whether the rig has moved")
                             ->needs(show)
                             ->excludes(raised, latency);
    command.add_flag("--headless", options.headless, "Draw with no window, as for the simulated stage")->needs(show);
    CLI::Option* previous =
        command.add_option("--calibration", options.previous, "The calibration to build on; by default the show's")
            ->excludes(imported);
    CLI::Option* output =
        command.add_option("--output", options.output, "Where to save; by default the show's calibration file");
    add_venue_options(command, options)->needs(show)->excludes(raised, latency, check, previous, output);
    command.add_flag("--json", options.json, "Print JSON");
    command.callback([kept, notify] {
        check_usage(*kept);
        (kept->venue ? run_calibrate_venue : run_calibrate)(*kept, notify);
    });
}

void add_map(CLI::App& program) {
    struct Arguments {
        std::string file;
        std::optional<double> height_m;
    };
    const auto arguments = std::make_shared<Arguments>();
    CLI::App& command =
        *program.add_subcommand("map", "Print the projector's x y for each camera x y on standard input");
    command.add_option("--calibration", arguments->file, "The calibration file")->required();
    add_checked(command, {"--height", Kind::number, "The points' height above the floor, in metres", -100, 100},
                [arguments](const Value& metres) { arguments->height_m = std::get<double>(metres); });
    command.callback([arguments] { run_map(arguments->file, arguments->height_m); });
}

}  // namespace

void add_calibration_commands(CLI::App& program, const Notify& notify) {
    add_calibrate(program, notify);
    add_map(program);
}

}  // namespace followspot
