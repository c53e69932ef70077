#include <algorithm>
#include <iostream>

#include "app/cli/commands.h"
#include "core/text.h"
#include "engine/setup.h"
#include "media/content/video_clip.h"
#include "media/still.h"
#include "render/shader/shader.h"
#include "show/effect.h"
#include "show/show_file.h"
#include "sim/stage_calibration.h"
#include "track/depth_estimator.h"

namespace followspot {
namespace {

void check_video(const std::string& file) {
    VideoClip clip(file);
    for (const TimePoint end = Clock::now() + 8s; !clip.poll(); std::this_thread::sleep_for(5ms)) {
        if (Clock::now() > end) fail(file, ": it gives no picture");
    }
}

void check_layer(const Layer& layer) {
    const Effect& effect = effect_named(layer.content);
    if (effect.reads_file() && layer.file.empty()) fail("it names no file");
    if (effect.media == Effect::Media::image) read_rgba_image(layer.file);
    if (effect.media == Effect::Media::video) check_video(layer.file);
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

void check_classes(const std::string& listed, const Model* model) {
    for (const std::string& name : model != nullptr ? items_of(listed) : std::vector<std::string>()) {
        if (std::ranges::count(model->names, lower_case(name), lower_case) == 0)
            fail(model->name, " has no class ", excerpt(name), suggestion(name, model->names));
    }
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
        if (is_simulated(settings)) stage_options(settings);
        if (!names_file(*find_setting("camera.source"), settings.source) || settings.source.starts_with("/dev/"))
            return;
        camera = open_source(settings, {}, [](Severity, const std::string&) {})->next().value_or(Frame()).size;
    });
    std::shared_ptr<const Model> model;
    check("model", [&] { model = brings_tracks(settings) ? nullptr : load_detectors(settings).model; });
    check("track",
          [&] { check_classes(text(settings.classes, ",", settings.steady, ",", settings.agile), model.get()); });
    check("calibration", [&] {
        const std::optional<Calibration> calibration = load_calibration(settings);
        if (calibration) fitted_calibration(*calibration, settings, camera, settings.output_size);
        if (const std::string lack = shortfall(depth_options(settings), calibration); !lack.empty()) fail(lack);
    });
    for (const Look& look : show.looks) {
        for (std::size_t i = 0; i < look.layers.size(); ++i) {
            const std::string subject = text("look ", excerpt(look.name), ", layer ", i + 1);
            check(subject, [&] { check_layer(look.layers[i]); });
            check(subject, [&] { check_classes(look.layers[i].classes, model.get()); });
        }
    }
    if (problems > 0) fail(file.string(), ": ", problems, problems == 1 ? " problem" : " problems");
    std::cout << file.string() << ": nothing is wrong\n";
}

}  // namespace followspot
