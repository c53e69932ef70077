#include <algorithm>
#include <iostream>

#include "app/cli/commands.h"
#include "core/text.h"
#include "engine/layer_needs.h"
#include "engine/observer_table.h"
#include "engine/setup.h"
#include "media/content/video_clip.h"
#include "media/still.h"
#include "render/look_loader.h"
#include "render/shader/shader.h"
#include "show/cast.h"
#include "show/effect.h"
#include "show/show_file.h"
#include "sim/stage_simulator.h"

namespace followspot {
namespace {

void check_video(const std::string& file) {
    VideoClip clip(file);
    for (const TimePoint end = Clock::now() + 8s; !clip.poll(); std::this_thread::sleep_for(5ms)) {
        if (Clock::now() > end) fail(file, ": it gives no picture");
    }
}

void check_label(Layer layer) {
    const std::unique_ptr<GlSystem> gl = make_headless_gl();
    const std::unique_ptr<GlContext> context = gl->make_hidden_context();
    const CurrentContext current(*context);
    std::string problem;
    LookLoader loader({{16, 16}, [&](Severity severity, const std::string& words) {
                           if (severity == Severity::warning) problem = words;
                       }});
    // Whom it selects is checked apart.
    layer.classes = layer.performers = "";
    loader.load({.looks = {{.name = "label", .layers = {layer}}}}, Clock::now());
    if (!problem.empty()) fail(problem);
}

void check_layer(const Layer& layer) {
    const Effect& effect = effect_named(layer.content);
    if (effect.reads_file() && layer.file.empty()) fail("no file is set");
    if (effect.media == Effect::Media::image) read_rgba_image(layer.file);
    if (effect.media == Effect::Media::video) check_video(layer.file);
    if (effect.media == Effect::Media::text) check_label(layer);
    if (effect.media != Effect::Media::shader) return;
    const ShaderFile shader = read_shader(layer.file);
    const std::vector<Parameter> inputs = shader.parameters();
    for (const auto& set : layer.parameters) {
        const auto input = std::ranges::find(inputs, set.first, &Parameter::name);
        if (input == inputs.end())
            fail("the shader has no input ", excerpt(set.first), suggestion(set.first, names_of(inputs)));
        about(set.first, [&] { input->checked(set.second); });
    }
    const std::unique_ptr<GlSystem> gl = make_headless_gl();
    const std::unique_ptr<GlContext> context = gl->make_hidden_context();
    const CurrentContext current(*context);
    const Shader compiled(shader, {16, 16}, layer.parameters, [](Severity, const std::string&) {});
}

/// Nothing if an observer's classes are known only once it hears from a sender. Such a one is not started.
std::optional<ClassTable> check_observers(const Settings& settings, std::vector<ObserverStatus>& statuses) {
    std::vector<ClassNames> names;
    bool all_known = true;
    for (const ObserverRequest& request : observer_requests(settings, 0)) {
        const ObserverType& type = observer_type(request.name);
        all_known = all_known && type.needs_images;
        if (!type.needs_images) continue;
        names.push_back(statuses.emplace_back(type.make(request)->status()).class_names);
    }
    return all_known ? std::optional(ClassTable(names)) : std::nullopt;
}

void check_classes(const std::string& listed, const std::optional<ClassTable>& classes) {
    if (const std::string problem = classes ? classes->problem_with(items_of(listed)) : ""; !problem.empty())
        fail(problem);
}

}  // namespace

void run_check(const std::filesystem::path& file) {
    const Show show = read_show(file);
    Settings settings = show.settings;
    settings.backend = "cpu";  // The show may be meant for another machine.
    int problems = 0;
    const auto check = [&](const std::string& subject, const std::function<void()>& work) {
        try {
            work();
        } catch (const Error& error) {
            std::cout << file.string() << ": " << subject << ": " << error.what() << '\n';
            ++problems;
        }
    };

    Size camera;
    check("source", [&] {
        const CameraSettings& own = settings.cameras[0];
        if (own.is_simulated()) stage_options(settings);
        if (!names_file(*find_setting("camera.source"), own.source) || own.source.starts_with("/dev/")) return;
        camera = open_source(own, [](Severity, const std::string&) {})->next().value_or(Frame()).size;
    });
    std::optional<ClassTable> classes;
    std::vector<ObserverStatus> observers;
    check("model", [&] { classes = check_observers(settings, observers); });
    for (const ObserverStatus& observer : observers) {
        if (follows_props(observer.name) && !observer.reason.empty()) check("props", [&] { fail(observer.reason); });
    }
    check("track", [&] { check_classes(text(settings.classes, ",", settings.steady, ",", settings.agile), classes); });
    check("network.send", [&] { std::ranges::for_each(items_of(settings.send), parse_sink_address); });
    check("network.tuio", [&] {
        if (!settings.tuio.empty()) parse_sink_address("tuio://" + settings.tuio);
    });
    check("network.osc_tracks", [&] {
        if (!settings.osc_tracks.empty()) parse_sink_address("osc://" + settings.osc_tracks);
    });
    check("depth", [&] {
        const DepthOptions depth = depth_options(settings);
        for (const auto* by_class : {&depth.heights_m, &depth.sizes_m}) {
            for (const auto& entry : *by_class) check_classes(entry.first, classes);
        }
    });
    check("calibration", [&] {
        const std::optional<Calibration> calibration = load_calibration(settings, 0, &stage_simulator);
        if (calibration) fitted_calibration(*calibration, settings, 0, camera, settings.outputs[0].size);
        const std::string problem = depth_problem(depth_options(settings), make_venue(calibration).cameras[0]);
        if (!problem.empty()) fail(problem);
    });
    const std::vector<Look> built_in = built_in_looks();
    for (const Look& look : show.looks) {
        // Such a look still runs, so this is advice and not a problem.
        const std::string need = classes && std::ranges::count(built_in, look) == 0 ? unmet_need(look, observers) : "";
        if (!need.empty()) std::cerr << file.string() << ": note: " << need << '\n';
        for (std::size_t i = 0; i < look.layers.size(); ++i) {
            const std::string subject = text("look ", excerpt(look.name), ", layer ", i + 1);
            check(subject, [&] { check_layer(look.layers[i]); });
            check(subject, [&] { check_classes(look.layers[i].classes, classes); });
            check(subject, [&] {
                if (const std::string problem = missing_performer(look.layers[i], show.performers); !problem.empty())
                    fail(problem);
            });
        }
    }
    if (problems > 0) fail(file.string(), ": ", problems, problems == 1 ? " problem" : " problems");
    std::cout << file.string() << ": nothing is wrong\n";
}

}  // namespace followspot
