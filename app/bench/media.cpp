#include <glib.h>
#include <unistd.h>

#include <cmath>
#include <ctime>
#include <fstream>

#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "app/bench/hap_clip.h"
#include "core/text.h"
#include "media/codec/clip.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

constexpr double default_seconds = 10;

double resident_mib() {
    double total_pages = 0, resident_pages = 0;
    std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
    return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

/// On a busy machine the CPU's time is the steadier of the two.
struct Cost {
    double seconds = INFINITY, cpu_s = INFINITY;

    Cost least(const Cost& other) const { return {std::min(seconds, other.seconds), std::min(cpu_s, other.cpu_s)}; }
};

struct Decoded {
    int frames = 0;
    Cost cost;
    double early_mib = 0, late_mib = 0;  ///< The most that was resident in the clip's first quarter, and after it.
};

/// Like ffmpeg's own figure, the time leaves out the opening of the file.
Decoded decode(const std::string& file) {
    constexpr int frames_between_looks = 16;
    Clip clip(file);
    Decoded decoded;
    const TimePoint start = Clock::now();
    const std::clock_t cpu_start = std::clock();
    while (const std::optional<VideoFrame> frame = clip.next()) {
        if (decoded.frames++ % frames_between_looks != 0) continue;
        double& most = frame->time < clip.info().length / 4 ? decoded.early_mib : decoded.late_mib;
        most = std::max(most, resident_mib());
    }
    decoded.cost = {to_seconds(Clock::now() - start), static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC};
    return decoded;
}

/// Endless if ffmpeg is not installed, or cannot read the file.
Cost ffmpeg_cost(const std::string& file) {
    const std::string input = "file:" + file;
    std::array arguments{"ffmpeg",
                         "-nostdin",
                         "-nostats",
                         "-benchmark",
                         "-i",
                         input.c_str(),
                         "-an",
                         "-f",
                         "null",
                         "-",
                         static_cast<const char*>(nullptr)};
    char* said = nullptr;
    int status = 0;
    g_spawn_sync(nullptr, const_cast<char**>(arguments.data()), nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr, nullptr,
                 &said, &status, nullptr);
    const std::string words = said != nullptr ? said : "";
    g_free(said);
    if (status != 0) return {};
    const auto seconds_of = [&](std::string_view key) {
        const std::size_t found = words.rfind(key), from = found + key.size();
        if (found == std::string::npos) return double{INFINITY};
        return parse_number(words.substr(from, words.find('s', from) - from)).value_or(INFINITY);
    };
    return {seconds_of("rtime="), seconds_of("utime=") + seconds_of("stime=")};
}

/// The two take turns, and each is judged by its best run.
Json decoding_row(const std::string& file) {
    constexpr int rounds = 3;
    const ClipInfo info = Clip(file).info();
    Decoded last;
    Cost ours, theirs;
    for (int round = 0; round < rounds; ++round) {
        last = decode(file);
        ours = ours.least(last.cost);
        theirs = theirs.least(ffmpeg_cost(file));
    }
    const auto beside_ffmpeg = [&](double value) {
        return std::isfinite(theirs.seconds) ? Json(rounded(value)) : Json();
    };
    return {{"file", fs::path(file).filename().string()},
            {"codec", info.codec},
            {"size", text(info.shown.width, "x", info.shown.height)},
            {"frames", last.frames},
            {"fps", rounded(last.frames / ours.seconds)},
            {"ffmpeg_fps", beside_ffmpeg(last.frames / theirs.seconds)},
            {"ratio", beside_ffmpeg(theirs.seconds / ours.seconds)},
            {"cpu_ratio", beside_ffmpeg(theirs.cpu_s / ours.cpu_s)},
            {"early_mib", rounded(last.early_mib)},
            {"late_mib", rounded(last.late_mib)}};
}

class MadeUpClip {
public:
    MadeUpClip(Size size, double fps) {
        constexpr int frames = 30;
        write_hap_clip(file, size, fps, frames);
    }
    MadeUpClip(const MadeUpClip&) = delete;
    MadeUpClip& operator=(const MadeUpClip&) = delete;
    ~MadeUpClip() {
        std::error_code ignored;
        fs::remove(file, ignored);
    }

    const std::string file = fs::temp_directory_path() / text("followspot-bench-", getpid(), ".avi");
};

Json playing_row(BenchEngine& engine, LookSet look_set, const std::string& file, int layers, Duration length) {
    const Layer layer{.shape = "output", .feather = 0, .content = "video", .file = file, .opacity = 0.5};
    look_set.looks = {{.name = text(layers), .fade_s = 0, .layers = std::vector(layers, layer)}};
    LookLoader& looks = engine.output().looks();
    looks.offer(std::move(look_set));
    while (looks.is_loading()) std::this_thread::sleep_for(20ms);
    std::this_thread::sleep_for(1s);

    const RunStatistics before = engine.status().run;
    const std::uint64_t uploaded_before = looks.video_frames();
    std::this_thread::sleep_for(length);
    const auto uploaded = static_cast<double>(looks.video_frames() - uploaded_before);
    const RunStatistics after = engine.status().run;
    return {{"layers", layers},
            {"frames", after.frames.count - before.frames.count},
            {"missed", after.missed - before.missed},
            {"inferences", after.inferences.count - before.inferences.count},
            {"clip_fps", layers > 0 ? Json(rounded(uploaded / layers / to_seconds(length))) : Json()}};
}

/// The empty show comes before and after, so that a machine that drifts is seen to.
void bench_playing(const Settings& settings, const BenchOptions& options, const Notify& notify) {
    std::optional<MadeUpClip> made_up;
    if (options.clips.empty()) made_up.emplace(options.clip_size, options.clip_fps);
    const std::string file = made_up ? made_up->file : options.clips.front();
    const ClipInfo info = Clip(file).info();

    const std::unique_ptr<GlSystem> gl = make_headless_gl();
    OutputSetup output = bench_output(settings, *gl);
    output.state = {};
    Detectors detectors = prepare_detectors(bench_model_of(settings), backend_of(settings), cuda_options(settings));
    Json result{{"gpu", detectors.gpu ? detectors.gpu_note : "none"},
                {"renderer", gl->renderer()},
                {"model", detectors.model->name},
                {"output", text(output.render.size.width, "x", output.render.size.height)},
                {"clock", "software"},
                {"clip", text(made_up ? "made up" : file, ": ", info.codec, ", ", info.shown.width, "x",
                              info.shown.height, " at ", fixed(1 / to_seconds(info.frame_period), 2))}};
    BenchEngine engine(*gl, engine_options(settings, Calibrations(1)), output, observe_with(std::move(detectors)), {},
                       notify);
    const Duration length = from_seconds(options.seconds > 0 ? options.seconds : default_seconds);
    for (const int layers : {0, options.play > 0 ? options.play : 4, 0})
        result["rows"].push_back(playing_row(engine, output.look_set, file, layers, length));
    print_result(result, options.json, {"layers", "frames", "missed", "inferences", "clip_fps"});
}

}  // namespace

void bench_media(const Settings& settings, const BenchOptions& options, const Notify& notify) {
    if (options.play > 0 || options.clips.empty()) {
        bench_playing(settings, options, notify);
        return;
    }
    Json result{{"processor", processor_name()}};
    for (const std::string& file : options.clips) result["rows"].push_back(decoding_row(file));
    print_result(
        result, options.json,
        {"file", "codec", "size", "frames", "fps", "ffmpeg_fps", "ratio", "cpu_ratio", "early_mib", "late_mib"});
}

}  // namespace followspot
