#include "app/bench/soak.h"

#include <malloc.h>
#include <unistd.h>

#include <fstream>

#include "app/bench/fixtures.h"
#include "core/text.h"
#include "detect/cpu/cpu_detector.h"
#include "engine/live_show.h"
#include "gpu/cuda_device.h"
#include "show/show_document.h"
#include "show/show_file.h"
#include "sim/stage_simulator.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

constexpr double usual_seconds = 600, settling_s = 60, mib = 1 << 20;

/// The shorter is what an edit needs to be noticed.
constexpr Duration shortest_step = 500ms, longest_step = 2s;

/// A show in a temporary folder, which is edited as a user would: through its files.
class SoakShow {
public:
    explicit SoakShow(const Settings& settings) : first_{settings} {
        std::string pattern = fs::temp_directory_path() / "followspot-soak-XXXXXX";
        if (mkdtemp(pattern.data()) == nullptr) fail(pattern, ": ", std::generic_category().message(errno));
        folder_ = pattern;
        first_.looks.push_back({.name = "soak", .layers = {{.content = "shader", .file = path("soak.glsl")}}});
        show_ = first_;
        write_file(path("broken.onnx"), "no model");
        write_shader();
        save();
    }
    SoakShow(const SoakShow&) = delete;
    SoakShow& operator=(const SoakShow&) = delete;
    ~SoakShow() {
        std::error_code ignored;
        remove_all(folder_, ignored);
    }

    std::string path(const char* name) const { return folder_ / name; }

    /// One round, which ends with the first show's source and model. Mesa compiles each look when it is first shown and
    /// keeps that, so in a run that has no time to settle every round shows the same ones.
    std::vector<std::function<void()>> steps(bool is_short) {
        constexpr std::size_t looks_in_round = 3;
        const auto set = [this](const char* setting, const std::string& value) {
            return [this, setting, value] {
                control_at(show_, setting).assign(value);
                save();
            };
        };
        const auto next_look = [this, is_short] {
            show_.go_to_cue(static_cast<long>(++looks_shown_ % (is_short ? looks_in_round : show_.looks.size())));
            save();
        };
        return {next_look,
                set("sim.scene", "crossing"),
                set("model.file", "blobs"),
                set("master.look", "soak"),
                [this] { write_file(path("soak.glsl"), "void mainImage(out vec4 colour, in vec2"); },
                set("camera.source", "gst:videotestsrc pattern=ball is-live=true"),
                [this] { write_shader(); },
                set("model.file", path("broken.onnx")),
                [this] { write_file(path("show.toml"), "format = 1\n[camera\n"); },
                set("camera.source", "gst:videotestsrc num-buffers=5 ! identity error-after=3"),
                next_look,
                set("model.file", "floor"),
                set("camera.source", path("missing.mp4")),
                [this] { fs::remove(path("show.toml")); },
                set("camera.source", first_.settings.cameras[0].source),
                set("model.file", first_.settings.model),
                set("sim.scene", first_.settings.scene),
                next_look,
                [this] { write_shader(); },
                set("master.look", first_.looks[0].name)};
    }

private:
    void save() const { write_file(path("show.toml"), show_text(show_, folder_)); }

    /// Each is new, so that no cache of the driver's stands in for compiling it.
    void write_shader() {
        write_file(path("soak.glsl"), text("void mainImage(out vec4 colour, in vec2 place) { colour = vec4(0.5 + 0.5 * "
                                           "sin(iTime + place.xyx / ",
                                           ++shaders_written_, ".0), 1.0); }\n"));
    }

    fs::path folder_;
    Show first_, show_;
    std::size_t looks_shown_ = 0, shaders_written_ = 0;
};

long entries_in(const char* folder) {
    return std::distance(fs::directory_iterator(folder), {});
}

/// The least of several readings, since frames on their way come to several MiB and are not growth.
double heap_mib() {
    std::size_t least = SIZE_MAX;
    for (int reading = 0; reading < 60; ++reading, std::this_thread::sleep_for(5ms)) {
        const struct mallinfo2 heap = mallinfo2();
        least = std::min(least, heap.uordblks + heap.hblkhd);
    }
    return static_cast<double>(least) / mib;
}

/// Empty if there is no CUDA.
std::string gpu_name(const Settings& settings) {
    try {
        return use_cuda_device(settings.cuda_device).name;
    } catch (const Error&) {
        return {};
    }
}

Json measure(Engine& engine, Duration elapsed, bool has_gpu) {
    const RunStatistics round = engine.telemetry().take_period();
    return {{"seconds", rounded(to_seconds(elapsed), 1)},
            {"rss_mib", rounded(resident_mib(), 1)},
            {"heap_mib", rounded(heap_mib(), 1)},
            {"threads", entries_in("/proc/self/task")},
            {"fds", entries_in("/proc/self/fd")},
            {"gpu_mib", has_gpu ? rounded(static_cast<double>(used_device_bytes()) / mib, 1) : 0},
            {"frames", round.frames.count},
            {"missed", round.missed},
            {"min_fps", rounded(fps(round.frames.max_ms), 1)},
            {"inferences", round.inferences.count}};
}

/// From the first round that ends after the settling time, or from the first of a short run, to the last.
void add_growth(Json& result, const Json& rows) {
    const auto settled =
        std::find_if(rows.begin(), rows.end() - 1, [](const Json& row) { return row["seconds"] >= settling_s; });
    const Json& from = settled != rows.end() - 1 ? *settled : rows.front();
    for (const char* key : {"rss_mib", "heap_mib", "threads", "fds", "gpu_mib"})
        result[text(key, "_growth")] = rounded(rows.back()[key].get<double>() - from[key].get<double>(), 1);
}

}  // namespace

void bench_soak(const Settings& settings, const BenchOptions& options, const Notify& /*notify*/) {
    const Duration length = from_seconds(options.seconds > 0 ? options.seconds : usual_seconds);
    const std::string gpu = gpu_name(settings);
    leave_a_core_for_drawing();
    SoakShow soak_show(settings);
    const std::vector<std::function<void()>> steps = soak_show.steps(to_seconds(length) <= settling_s);
    const auto count = static_cast<long>(steps.size());
    const long rounds = std::max(length / (count * longest_step), std::clamp(length / (count * shortest_step), 1L, 3L));
    const Duration step_time = std::max(length / (rounds * count), shortest_step);

    // Warnings are what this run provokes, so they are counted and not shown.
    std::atomic<int> warnings = 0;
    const Notify tally = [&](Severity severity, const std::string&) {
        warnings += severity == Severity::warning ? 1 : 0;
    };
    ShowDocument document(soak_show.path("show.toml"), {}, tally);
    LiveShow live(document.saved(), {{&stage_simulator}, [](const Settings&) { return make_headless_gl(); }}, tally);

    int edits = 0;
    const TimePoint start = Clock::now();
    const auto run_until = [&](TimePoint end, bool settle) {
        while (live.poll() && (Clock::now() < end || (settle && !live.control()->is_settled()))) {
            const Show current = live.show();
            if (const std::optional<Show> edited = document.poll(current, Clock::now(), true)) {
                live.execute(EditShow{current, *edited});
                ++edits;
            }
            std::this_thread::sleep_for(10ms);
        }
    };
    Json rows;
    for (long done = 0; done < rounds * count;) {
        steps[done % count]();
        const bool round_ends = ++done % count == 0;
        run_until(std::max(start + done * step_time, Clock::now() + shortest_step - 20ms), round_ends);
        if (round_ends) rows.push_back(measure(live.engine(), Clock::now() - start, !gpu.empty()));
    }

    const EngineStatus status = live.engine().status();
    Json result{{"gpu", gpu.empty() ? "none" : gpu},
                {"renderer", live.gl().renderer()},
                {"backend", status.first_observer().on_gpu ? "cuda" : "cpu"},
                {"clock", "software"},
                {"changes", rounds * count},
                {"edits_taken", edits},
                {"warnings", warnings.load()},
                {"min_fps", rounded(fps(status.run.frames.max_ms), 1)},
                {"frames", frames_json(status.run.frames, status.run.missed)}};
    add_growth(result, rows);
    result["rows"] = rows;
    print_result(
        result, options.json,
        {"seconds", "rss_mib", "heap_mib", "threads", "fds", "gpu_mib", "frames", "missed", "min_fps", "inferences"});
}

}  // namespace followspot
