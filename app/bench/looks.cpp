#include <unistd.h>

#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "core/text.h"
#include "gpu/interop_ring.h"
#include "media/jpeg.h"
#include "render/glsl.h"
#include "sim/synthetic_dancers.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;
using Build = SyntheticDancers::Build;

constexpr double default_seconds = 3;
constexpr int company = 8, crowd = 32;
constexpr Size camera{1280, 720};

/// A lens with some distortion, so that shapes are cut as finely as in a calibrated show.
Calibration bench_calibration(Size output) {
    const auto lens = [](Size size, double k1) {
        const Vec2 sides{1.0 * size.width, 1.0 * size.height};
        return PinholeModel{
            .size = size, .focal = {sides.x, sides.y * 16 / 9}, .centre = sides * 0.5, .k1 = k1, .position = {0, 0, 5}};
    };
    return {lens(camera, -0.1), lens(output, 0)};
}

/// Dancers who are long enough on stage to have left their trails and filled the air. A company has silhouettes, as in
/// a dance piece. Frames are one step of the simulations apart, so each pays for one; at 120 Hz only half do.
class Dance {
public:
    /// Making the tracks takes so long that the GPU would lower its clock between frames, so it is done here.
    Dance(int dancers, Size output) : dancers_(dancers, camera, dancers == company ? Build::natural : Build::slim) {
        WorldState world;
        world.venue = std::make_shared<const Venue>(make_venue(bench_calibration(output)));
        TimePoint photon = entrance;
        for (int frame = 0; frame < warm_frames + timed_frames; ++frame) {
            photon += frame < warm_frames ? 100ms : Duration(1s) / steps_per_s;
            dancers_.track(to_seconds(photon - entrance), photon, world);
            if (dancers == company) dancers_.outline(to_seconds(photon - entrance), world);
            worlds_.push_back(std::make_shared<const WorldState>(world));
        }
    }

    Summary draw_times(Painter& painter, const RenderState& state = {}) const {
        // Long enough for the table to forget the dancers before.
        painter.draw({}, entrance + 20s);
        const auto block = std::make_unique<DetectionBlock>();
        InteropRing ring;
        std::vector<double> times;
        for (const SharedWorld& world : worlds_) {
            dancers_.detect(to_seconds(world->exposure - entrance), *block);
            const RenderInput lit{world, ring.fill(*block, nullptr)};
            const TimePoint start = Clock::now();
            painter.draw(lit, world->exposure, state);
            finish_gl(Clock::now());
            painter.finished();
            times.push_back(to_ms(Clock::now() - start));
        }
        return summarise_samples({times.begin() + warm_frames, times.end()});
    }

private:
    static constexpr int warm_frames = 20, timed_frames = 31;
    static constexpr TimePoint entrance = TimePoint() + 10s;

    SyntheticDancers dancers_;
    std::vector<SharedWorld> worlds_;
};

/// Runs the network, and then reports the made-up dancers, whose masks and poses it could not have found.
class WithDancers final : public Detector {
public:
    explicit WithDancers(std::unique_ptr<Detector> real) : real_(std::move(real)) {}

    SliceCosts costs() const override { return real_->costs(); }
    void stage(const Frame& frame, const DetectOptions& options) override { real_->stage(frame, options); }
    bool can_stage() const override { return real_->can_stage(); }
    void launch(std::size_t first, std::size_t count) override { real_->launch(first, count); }
    std::optional<std::span<const Duration>> finished() override { return real_->finished(); }
    const DetectionBlock& result() const override {
        synthetic_.detect(to_seconds(Clock::now() - start_), *block_);
        return *block_;
    }

private:
    std::unique_ptr<Detector> real_;
    SyntheticDancers synthetic_{crowd, camera, Build::slim};
    std::unique_ptr<DetectionBlock> block_ = std::make_unique<DetectionBlock>();
    TimePoint start_ = Clock::now();
};

/// The files that the show loads while it is measured.
class BenchFiles {
public:
    BenchFiles() {
        constexpr Size large{max_image_side, max_image_side * 9 / 16};
        std::vector<std::uint8_t> pixels(3L * large.width * large.height);
        for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<std::uint8_t>(i * (1 + i % 3) / 96);
        create_directory(folder_);
        write_file(image(), encode_jpeg(make_frame(large, 3, std::move(pixels)), 80));
        save_shader();
    }
    BenchFiles(const BenchFiles&) = delete;
    BenchFiles& operator=(const BenchFiles&) = delete;
    ~BenchFiles() {
        std::error_code ignored;
        remove_all(folder_, ignored);
    }

    std::string image() const { return folder_ / "large.jpg"; }
    std::string shader() const { return folder_ / "waves.glsl"; }

    /// Never the same twice, so that no cache of the driver's helps.
    void save_shader() const {
        write_file(shader(),
                   text("void mainImage(out vec4 colour, vec2 pixel) {\n"
                        "    vec2 p = pixel / iResolution.y + 0.",
                        Clock::now().time_since_epoch().count(),
                        ";\n"
                        "    for (int i = 1; i < 5; ++i) p += sin(p.yx * float(3 * i) + iTime) / float(3 * i);\n"
                        "    colour = vec4(0.5 + 0.5 * sin(4.0 * p.x + vec3(0, 2, 4)), 1);\n}\n"));
    }

private:
    fs::path folder_ = fs::temp_directory_path() / text("followspot-bench-", getpid());
};

/// A show of the made-up dancers beside inference, in which things are done while frames are counted.
class BenchShow {
public:
    BenchShow(GlSystem& gl, const EngineOptions& options, const OutputSetup& output, Detectors detectors,
              Duration length, const Notify& notify)
        : look_set(output.look_set),
          length_(length),
          engine_(gl, options, output, observe_with(std::move(detectors)), {}, notify) {
        wait(1s);
    }

    void offer() { engine_.output().looks().offer(look_set); }

    /// Shows a look with no fade, and waits until it has loaded and settled.
    void cut_to(Look look) {
        look.fade_s = 0;
        look_set.looks = {std::move(look)};
        offer();
        wait(500ms);
    }

    /// Calls `act` at even intervals, and counts until all that it asked for has loaded.
    Json count(int acts = 1, const std::function<void(int)>& act = {}) {
        const RunStatistics before = engine_.status().run;
        for (int i = 0; i < acts; ++i) {
            if (act) act(i);
            std::this_thread::sleep_for(length_ / acts);
        }
        wait(0s);
        const RunStatistics after = engine_.status().run;
        return {{"frames", after.frames.count - before.frames.count},
                {"missed", after.missed - before.missed},
                {"inferences", after.inferences.count - before.inferences.count},
                {"objects", engine_.status().world->tracks.size()}};
    }

    LookSet look_set;

private:
    void wait(Duration then) {
        while (engine_.output().looks().is_loading()) std::this_thread::sleep_for(20ms);
        std::this_thread::sleep_for(then);
    }

    Duration length_;
    BenchEngine engine_;
};

void count_changes(BenchShow& show, const BenchFiles& files, const Settings& settings, Json& rows) {
    const auto add = [&](const char* name, const Json& counts) {
        rows.push_back({{"look", name},
                        {"draw_ms", {{"1", nullptr}, {"8", nullptr}, {"32", nullptr}, {"256", nullptr}}},
                        {"slowest_8_ms", nullptr},
                        {"half_detail_8_ms", nullptr}});
        rows.back().update(counts);
    };
    const std::vector<Look> looks = built_in_looks();
    show.cut_to(looks[0]);
    show.look_set.looks = looks;
    for (Look& look : show.look_set.looks) look.fade_s = 0.25;
    // In the usual time each fade ends before the next begins, and they reach through the whole list.
    constexpr int fades = 9;
    add("(cross-fading)", show.count(fades, [&](int i) {
        show.look_set.look = looks[(i + 1) * (looks.size() - 1) / fades].name;
        show.offer();
    }));
    show.cut_to(looks[0]);
    add("(dragging a slider)", show.count(300, [&](int i) {
        show.look_set.looks[0].layers[0].scale = 1 + i / 600.0;
        show.offer();
    }));
    add("(loading an image)", show.count(1, [&](int) {
        show.look_set.looks[0].layers.push_back({.shape = "box", .content = "image", .file = files.image()});
        show.offer();
    }));
    show.cut_to({.name = "shader", .layers = {{.content = "shader", .file = files.shader()}}});
    add("(reloading a shader)", show.count(4, [&](int) { files.save_shader(); }));
    if (is_simulated(settings)) return;
    show.cut_to(
        {.name = "video", .layers = {{.shape = "box", .content = "video", .file = settings.cameras[0].source}}});
    add("(playing the source as a video)", show.count());
}

/// All, or the one that is named.
std::vector<Look> looks_to_time(const std::string& name) {
    std::vector<Look> looks = built_in_looks();
    if (!name.empty()) std::erase_if(looks, [&](const Look& look) { return look.name != name; });
    if (looks.empty()) fail("there is no built-in look named ", excerpt(name));
    return looks;
}

}  // namespace

void bench_looks(const Settings& settings, const BenchOptions& options, const Notify& notify) {
    const std::unique_ptr<GlSystem> gl = make_headless_gl();
    const BenchFiles files;
    OutputSetup output = bench_output(settings, *gl);
    output.state = {};
    const Size size = output.render.size;
    EngineOptions how = engine_options(settings, Calibrations(1));
    how.tracking.venue = std::make_shared<const Venue>(make_venue(bench_calibration(size)));
    how.tracking.drop_ghosts = false;
    Detectors detectors = prepare_detectors(bench_model_of(settings), backend_of(settings), cuda_options(settings));
    for (std::unique_ptr<Detector>* detector : {&detectors.gpu, &detectors.cpu}) {
        if (*detector) *detector = std::make_unique<WithDancers>(std::move(*detector));
    }
    output.look_set.class_names = detectors.model->names;
    Json result{{"gpu", detectors.gpu ? detectors.gpu_note : "none"},
                {"renderer", gl->renderer()},
                {"model", detectors.model->name},
                {"output", text(size.width, "x", size.height)},
                {"clock", "software"},
                {"handover", "upload"}};

    const std::vector<Look> looks = looks_to_time(settings.look);
    Json rows;
    {
        const std::unique_ptr<GlContext> context = gl->make_hidden_context();
        const CurrentContext current(*context);
        LookLoader loader({size, quietly(notify)});
        Painter painter(size, loader);
        std::map<int, Dance> dances;
        for (const int dancers : {1, company, crowd, max_tracks}) dances.try_emplace(dancers, dancers, size);
        for (const Look& look : looks) {
            loader.load({.looks = {look}, .class_names = output.look_set.class_names}, Clock::now());
            Json row{{"look", look.name}};
            for (const auto& [dancers, dance] : dances) {
                const Summary times = dance.draw_times(painter);
                row["draw_ms"][text(dancers)] = rounded(times.p50_ms);
                if (dancers == company) row["slowest_8_ms"] = rounded(times.max_ms);
            }
            row["half_detail_8_ms"] = rounded(dances.at(company).draw_times(painter, {.detail = 0.5}).p50_ms);
            rows.push_back(row);
        }
    }
    BenchShow show(*gl, how, output, std::move(detectors),
                   from_seconds(options.seconds > 0 ? options.seconds : default_seconds), notify);
    for (std::size_t i = 0; i < looks.size(); ++i) {
        show.cut_to(looks[i]);
        rows[i].update(show.count());
    }
    if (settings.look.empty()) count_changes(show, files, settings, rows);
    result["rows"] = rows;
    print_result(result, options.json,
                 {"look", "draw_ms/1", "draw_ms/8", "slowest_8_ms", "half_detail_8_ms", "draw_ms/32", "draw_ms/256",
                  "objects", "frames", "missed", "inferences"});
}

}  // namespace followspot
