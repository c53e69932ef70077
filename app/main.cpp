#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "app/bench/benchmarks.h"
#include "app/bench/soak.h"
#include "app/cli/calibration_commands.h"
#include "app/cli/commands.h"
#include "app/cli/run_channels.h"
#include "app/cli/run_follow.h"
#include "app/cli/run_preview.h"
#include "app/cli/run_rig_check.h"
#include "app/kiosk/doctor.h"
#include "app/kiosk/kiosk.h"
#include "app/run/log.h"
#include "core/text.h"
#include "detect/props/tag_family.h"
#include "engine/pack.h"

namespace followspot {
namespace {

constexpr int failed = 1, wrong_usage = 2;
constexpr double longest_run_s = 1e9;

/// Everything that the command line can say. The commands' callbacks read it once all of it is parsed.
struct Arguments {
    Settings settings;
    Overrides overrides;  ///< Those of the settings that flags have given.
    RunOptions run;
    BenchOptions bench;
    PreviewOptions preview;
    FollowOptions follow;
    RigCheckOptions rig;
    std::vector<std::string> images;
    std::string subject, cameras, folder;
    std::string motion = "auto";
    double fps = 0, latency_ms = 0;
    bool json = false, kiosk = false;
    Notify notify = make_log();
};

/// CLI::Range lets "nan" through.
std::function<std::string(const std::string&)> within(double lowest, double highest) {
    return [=](const std::string& value) {
        const std::optional<double> number = parse_number(value);
        return number && *number >= lowest && *number <= highest
                   ? ""
                   : text(excerpt(value), " is not a number from ", lowest, " to ", highest);
    };
}

/// Adds a flag for each setting whose path starts with one of `prefixes`.
void add_settings(CLI::App& command, Arguments& arguments, std::initializer_list<std::string_view> prefixes) {
    for (const SettingDeclaration& declaration : setting_declarations()) {
        if (std::ranges::none_of(prefixes,
                                 [&](std::string_view prefix) { return declaration.name.starts_with(prefix); }))
            continue;
        const std::string flag(declaration.flag), fallback = value_text(declaration.fallback);
        const auto assign = [&arguments, &declaration, flag](const std::string& value) {
            try {
                declaration.assign(arguments.settings, value);
                arguments.overrides.emplace_back(declaration.name, declaration.get(arguments.settings));
            } catch (const Error& error) {
                throw CLI::ValidationError(flag, error.what());
            }
        };
        const std::string hint = declaration.hint(), help(declaration.help);
        const bool is_range = hint.find(' ') != std::string::npos;
        command
            .add_option_function<std::string>(
                flag, assign,
                text(help, is_range ? " (" + hint + ")" : "", fallback.empty() ? "" : " [" + fallback + "]"))
            ->type_name(is_range ? "VALUE" : hint);
    }
}

void add_show(CLI::App& program, Arguments& arguments) {
    add_settings(program, arguments, {""});
    RunOptions& run = arguments.run;
    program.add_option("show", arguments.subject, "A show file; flags override it. Without one, the demo runs");
    program.add_flag("--headless", run.headless, "Draw with no window and no display");
    program.add_flag("--kiosk", arguments.kiosk, "Run unattended, full screen and with no console")
        ->excludes("--headless");
    program.add_option("--seconds", run.seconds, "Stop after this many seconds of output")
        ->check(within(1e-3, longest_run_s));
    program.add_option("--report", run.report, "Write the run's statistics as JSON");
    program.add_option("--frames-csv", run.frames_csv, "Write every frame's timing to a CSV file");
    program.add_option("--trace", run.trace, "Write a timeline for ui.perfetto.dev");
    program.add_option("--snapshot", run.snapshot, "Save the last projector frame as PNG");
    program.add_option("--record", run.record, "Record the camera with its time stamps, to replay as a source");
    program
        .add_option("--record-cap-mb", run.record_cap_mb,
                    text("The largest size of a recording, in MB [", run.record_cap_mb, "]"))
        ->check(within(0.001, 1e9));
    program.callback([&] {
        if (!program.get_subcommands().empty()) return;
        (arguments.kiosk ? run_kiosk : run_show)(arguments.subject, arguments.overrides, run, arguments.notify);
    });
}

void add_preview(CLI::App& program, PreviewOptions& options) {
    CLI::App& preview = *program.add_subcommand("preview", "Draw one frame of an ISF or Shadertoy shader");
    preview.add_option("shader", options.shader)->required();
    preview.add_option("--output", options.output, "The PNG file to write")->required();
    preview.add_option("--image", options.image, "The picture for the shader's image inputs");
    preview.add_option("--size", options.size, "WxH; by default the image's, or 1280x720")
        ->check([](const std::string& size) {
            try {
                find_setting("output.size")->checked(size);
                return std::string();
            } catch (const Error& error) {
                return std::string(error.what());
            }
        });
    preview.add_option("--time", options.time_s, "The shader's time in seconds")->check(within(0, longest_run_s));
    preview.add_option("--frames", options.frames, "Frames to draw up to that time, for persistent buffers")
        ->check(within(1, 10000));
    preview.add_option("--timeout", options.timeout_s, "Seconds after which a shader counts as hung")
        ->check(within(0.1, 3600));
    preview.add_option("--set", options.values, "NAME=VALUE for one of its inputs")->allow_extra_args(false);
    preview.callback([&] { run_preview(options); });
}

void add_follow(CLI::App& program, Arguments& arguments) {
    FollowOptions& options = arguments.follow;
    CLI::App& follow = *program.add_subcommand("follow", "Follow the objects in a video or an image, as a show would");
    follow.add_option("video", options.footage)->required();
    follow.add_option("--model", options.models, "What finds the objects; may be given several times")
        ->allow_extra_args(false);
    add_settings(follow, arguments,
                 {"model.weights", "model.names", "model.size", "model.backend", "model.precision", "model.cuda_device",
                  "model.close_ups", "detect.", "track.", "props.", "master.look"});
    follow.get_option("--tags")->check(CLI::IsMember(tag_families(), CLI::ignore_case).description(""));
    const auto add_numbers = [&](const char* flag, std::vector<double>& numbers, const char* form, const char* help) {
        const auto read = [=, &numbers](const std::string& list) {
            for (const std::string_view item : split(list, ',')) {
                if (const std::optional<double> number = parse_number(item)) numbers.push_back(*number);
            }
            if (numbers.size() != split(form, ',').size() || numbers.size() != split(list, ',').size())
                throw CLI::ValidationError(flag, text(excerpt(list), " is not ", form));
        };
        return follow.add_option_function<std::string>(flag, read, help)->type_name(form);
    };
    add_numbers("--teach-quad", options.teach_quad, "X0,Y0,X1,Y1,X2,Y2,X3,Y3",
                "Follow a flat prop, by its corners in frame 0, clockwise from its top left");
    add_numbers("--teach-box", options.teach_box, "X0,Y0,X1,Y1", "Follow a prop of any shape, by its box in frame 0")
        ->excludes("--teach-quad");
    follow.add_option("--save-prop", options.save_prop, "A folder in which to keep what was taught, as prop.prop");
    follow.add_option("--show", options.show, "A show file, for its looks, models and settings");
    follow
        .add_option("--relight", options.relight, "The same, and the observers see the footage under that show's light")
        ->excludes("--show");
    follow.add_option("--name", options.names, "NAME=ID: say that an object is this performer of the show")
        ->allow_extra_args(false);
    follow.add_option("--every", options.every, "Use only every Nth frame")->check(within(1, 1e6));
    follow
        .add_option("--ahead-ms", options.ahead_ms, "Answer each frame from frames that are at least this much older")
        ->check(within(0, 2000));
    follow.add_option("--masks", options.masks, "A folder for a PNG of each frame, in which N marks the Nth object");
    follow.add_option("--save", options.save, "A video of the footage with the light on it: .mp4, .mov, .mkv or .avi");
    follow.add_flag("--json", options.json, "Print a line of JSON for each frame");
    follow.callback([&] { run_follow(options, arguments.overrides, arguments.notify); });
}

void add_doctor(CLI::App& program, Arguments& arguments) {
    RigCheckOptions& options = arguments.rig;
    CLI::App& doctor = *program.add_subcommand("doctor", "Check the GPU, displays, cameras and codecs, with remedies");
    CLI::Option* json = doctor.add_flag("--json", arguments.json, "Print JSON");
    CLI::Option* rig =
        doctor.add_flag("--rig", options.wanted, "Measure the projector and the camera, for up to a minute");
    doctor.add_option("show", options.show, "The show whose rig to measure; flags override it");
    doctor.add_option("--report", options.report, "The file for a bug report [followspot-rig.json]");
    doctor.add_flag("--pictures", options.pictures, "Put two of the camera's images into that file");
    doctor.add_option("--seconds", options.seconds, "How long to count missed frames [20]")->check(within(1, 55));
    doctor.add_flag("--headless", options.headless, "Draw with no window, as for the simulated stage");
    add_settings(doctor, arguments, {"camera.", "model.", "output.", "sim."});
    for (CLI::Option* option : doctor.get_options()) {
        if (option != json && option != rig && option != doctor.get_help_ptr()) option->needs(rig);
    }
    doctor.callback([&] {
        if (options.wanted) return run_rig_check(options, arguments.overrides, arguments.json, arguments.notify);
        run_doctor(arguments.json);
    });
}

void add_tools(CLI::App& program, Arguments& arguments) {
    CLI::App& check = *program.add_subcommand("check", "Check a show file and the files that it names");
    check.add_option("show", arguments.subject)->required();
    check.callback([&] { run_check(arguments.subject); });

    CLI::App& pack = *program.add_subcommand("pack", "Copy a show and all that it uses into a new folder");
    pack.add_option("show", arguments.subject)->required();
    pack.add_option("folder", arguments.folder)->required();
    pack.callback(
        [&] { std::cout << pack_show(arguments.subject, arguments.folder, arguments.notify).string() << '\n'; });

    CLI::App& channels = *program.add_subcommand("channels", "List a show's DMX channels, as CSV");
    channels.add_option("show", arguments.subject)->required();
    channels.callback([&] { run_channels(arguments.subject); });

    program.add_subcommand("reference", "List every setting of a show, in Markdown")->callback(run_reference);

    CLI::App& detect = *program.add_subcommand("detect", "Find objects in JPEG and PNG images");
    add_settings(detect, arguments, {"model.", "detect."});
    detect.add_flag("--json", arguments.json, "Print a line of JSON for each image");
    detect.add_option("images", arguments.images)->required();
    detect.callback([&] { run_detect(arguments.settings, arguments.images, arguments.json, arguments.notify); });

    CLI::App& stats = *program.add_subcommand(
        "stats", "Summarise a frame log from Followspot, PresentMon, CapFrameX, OCAT or MangoHud");
    stats.add_option("log", arguments.subject)->required();
    stats
        .add_option("--rate", arguments.settings.outputs[0].rate_hz,
                    "The refresh rate, to estimate missed frames in another program's log; by default its median")
        ->check(within(1.0, 1000.0));
    stats.add_flag("--json", arguments.json, "Print JSON");
    stats.callback(
        [&] { run_stats(arguments.subject, arguments.settings.outputs[0].rate_hz, arguments.json, arguments.notify); });

    CLI::App& track = *program.add_subcommand("track", "Track MOTChallenge detections, as a show would");
    track.add_option("detections", arguments.subject)->required();
    track.add_option("--fps", arguments.fps, "The frame rate of the detections")->required()->check(within(0.1, 1000));
    track.add_option("--motion", arguments.motion, "How the objects move")
        ->check(CLI::IsMember({"auto", "steady", "agile"}));
    track.callback([&] { run_track(arguments.subject, arguments.fps, arguments.motion); });

    CLI::App& fuse = *program.add_subcommand(
        "fuse", "Join several cameras' boxes (frame,camera,x0,y0,x1,y1) into people on the floor, in metres");
    fuse.add_option("boxes", arguments.subject)->required();
    fuse.add_option("--cameras", arguments.cameras,
                    "A JSON list of the cameras, each with size, K, distortion, R and t")
        ->required();
    fuse.add_option("--fps", arguments.fps, "The frame rate of the boxes")->required()->check(within(0.1, 1000));
    fuse.callback([&] { run_fuse(arguments.subject, arguments.cameras, arguments.fps); });

    CLI::App& predict = *program.add_subcommand(
        "predict", "Predict points (id,t,x,y) or poses (id,t,x0,y0,...,x16,y16), as a show would");
    predict.add_option("samples", arguments.subject)->required();
    predict.add_option("--latency-ms", arguments.latency_ms, "The delay until each sample becomes available")
        ->required()
        ->check(within(0, 10000));
    predict.add_option("--rate", arguments.fps, "Predictions a second")->required()->check(within(0.1, 10000));
    predict.callback([&] { run_predict(arguments.subject, arguments.latency_ms, arguments.fps); });

    add_doctor(program, arguments);

    CLI::App& models = *program.add_subcommand("models", "List and download models")->require_subcommand(1);
    models.add_subcommand("list", "Show the known models and their licences")->callback(run_models_list);
    CLI::App& get = *models.add_subcommand("get", "Download a model into your data folder");
    get.add_option("name_or_url", arguments.subject)->required();
    const auto sha256 = std::make_shared<std::string>();
    get.add_option("--sha256", *sha256, "The checksum that the file must have; the known models have their own");
    get.callback([&arguments, sha256] { run_models_get(arguments.subject, *sha256); });
}

void add_benchmarks(CLI::App& program, Arguments& arguments) {
    CLI::App& bench = *program.add_subcommand("bench", "Measure this machine")->require_subcommand(1);
    BenchOptions& options = arguments.bench;
    const auto add = [&](const char* name, const char* help, auto run) -> CLI::App& {
        CLI::App& command = *bench.add_subcommand(name, help);
        add_settings(command, arguments, {"model.", "output.size", "output.rate"});
        command.add_flag("--json", options.json, "Print JSON");
        command.callback([&, run] { run(arguments.settings, options, arguments.notify); });
        return command;
    };
    const auto add_seconds = [&](CLI::App& command) {
        command.add_option("--seconds", options.seconds, "Seconds to measure for each row of results")
            ->check(within(0.1, longest_run_s));
    };

    CLI::App& contention =
        add("contention", "Compare ways to share the GPU between drawing and inference", bench_contention);
    contention.get_option("--model")->required();
    contention.add_option("--draw-ms", options.draw_ms, "The draw times to try, in milliseconds")
        ->delimiter(',')
        ->check(within(0.05, 100.0));
    contention.add_option("--policies", options.policies, "The policies to try; all by default")
        ->delimiter(',')
        ->check(CLI::IsMember(contention_policies()));
    add_seconds(contention);

    add_seconds(add("duty", "Unpaced frame rate as CUDA takes more and more of the GPU", bench_duty));

    CLI::App& latency = add("latency", "Time each stage from a frame's arrival to the swap", bench_latency);
    add_settings(latency, arguments, {"camera.", "output.governor"});
    latency.get_option("--source")->required();
    latency.add_option("--seconds", options.seconds, "The length of the run [10]")->check(within(0.1, 60.0));

    CLI::App& looks = add("looks", "Draw time of each built-in look, and frames missed beside inference", bench_looks);
    add_settings(looks, arguments, {"camera.source", "master.look"});
    add_seconds(looks);

    CLI::App& media = add("media", "Decoding speed beside ffmpeg's, or frames missed while clips play", bench_media);
    media.add_option("clips", options.clips, "The files to decode; with none, a made-up HAP clip is played");
    media.add_option("--play", options.play, "Play this many layers of the first file, or of the made-up clip [4]")
        ->check(CLI::Range(1, static_cast<int>(max_layers)));
    media.add_option("--clip-width", options.clip_size.width, "The made-up clip's width [1920]")
        ->check(CLI::Range(4, max_image_side));
    media.add_option("--clip-height", options.clip_size.height, "Its height [1080]")
        ->check(CLI::Range(4, max_image_side));
    media.add_option("--clip-rate", options.clip_fps, "Its frames a second [60]")->check(within(1.0, 240.0));
    add_seconds(media);

    CLI::App& model = add("model", "Time a model's network and its whole pipeline", bench_model);
    model.get_option("--model")->required();
    model.add_flag("--layers", options.layers, "Also list each kernel with its time");

    add("props", "Time the trackers of props and tags beside OpenCV's, on a made-up 1080p clip", bench_props)
        .add_option("--seconds", options.seconds, "The length of the clip [4]")
        ->check(within(0.1, longest_run_s));

    CLI::App& slip = add("slip", "Millimetres between the light and the object on the simulated stage", bench_slip);
    add_settings(
        slip, arguments,
        {"sim.camera_hz", "sim.delay_ms", "sim.infrared", "output.delay_ms", "output.trim_ms", "output.self_aim"});
    slip.add_option("--bump-px", options.bump_px, "Turns the projector by this much after its calibration [0]")
        ->check(within(-100, 100));
    slip.add_option("--scene", options.scenes, "Scenes with one prop, or CSV files of t,x,y");
    add_seconds(slip);

    CLI::App& swap = add("swap", "Change models during a show, and count missed frames", bench_swap);
    swap.get_option("--model")->required();
    swap.add_option("--to", options.other_models, "The models to change to, in turn")->required();

    add("soak", "Change and break a running show repeatedly, and report its use of memory and threads", bench_soak)
        .add_option("--seconds", options.seconds, "The length of the run [600]")
        ->check(within(0.1, longest_run_s));

    add_seconds(
        add("theatre", "How soon a desk's command shows, and frames missed under a busy network", bench_theatre));

    CLI::App& venue = add("venue", "Frames missed, time and memory with several outputs and cameras", bench_venue);
    add_settings(venue, arguments, {"camera.source"});
    venue.get_option("--source")->required();
    venue.add_option("--counts", options.counts, "How many of each to try [1,2,4,8]")
        ->delimiter(',')
        ->check(CLI::Range(1, 8));
    add_seconds(venue);

    CLI::App& cues = *bench.add_subcommand("cues", "Time the console with short and long cue lists");
    cues.add_flag("--json", options.json, "Print JSON");
    cues.callback([&] { bench_cues(options, arguments.notify); });

    // The second process of `bench contention`.
    add("load", "Run a model without pause until standard input ends", bench_load).group("");
}

int run(int count, char** words) {
    std::signal(SIGXFSZ, SIG_IGN);  // A file past its size limit is then a write error like any other.
    Arguments arguments;
    CLI::App program("Projection mapping onto moving things. With no command it runs a show.", "followspot");
    program.set_version_flag("--version", FOLLOWSPOT_VERSION);
    program.require_subcommand(0, 1);
    program.failure_message(
        [](const CLI::App*, const CLI::Error& error) { return text("followspot: ", error.what(), " (see --help)\n"); });
    add_show(program, arguments);
    add_tools(program, arguments);
    add_follow(program, arguments);
    add_calibration_commands(program, arguments.notify);
    add_preview(program, arguments.preview);
    add_benchmarks(program, arguments);
    try {
        program.parse(count, words);
    } catch (const CLI::ParseError& error) {
        return program.exit(error) == 0 ? 0 : wrong_usage;
    }
    if (!std::cout.flush()) fail("the results cannot be written to standard output");
    return 0;
}

}  // namespace
}  // namespace followspot

int main(int argc, char** argv) {
    try {
        return followspot::run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "followspot: " << error.what() << '\n';
        return followspot::failed;
    }
}
