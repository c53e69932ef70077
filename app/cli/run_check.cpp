// Takes a show through the steps by which a run starts, as far as they need no device and no port.

#include <algorithm>
#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/run_channels.h"
#include "core/text.h"
#include "engine/layer_needs.h"
#include "engine/observer_table.h"
#include "engine/recipes.h"
#include "engine/setting_problems.h"
#include "engine/theatre_recipes.h"
#include "render/look_loader.h"
#include "render/prepared.h"
#include "show/cast.h"
#include "show/devices.h"
#include "show/show_file.h"
#include "sim/stage_simulator.h"

namespace followspot {
namespace {

class Problems {
public:
    explicit Problems(std::filesystem::path file) : file_(std::move(file)) {}

    void add(const std::string& problem) {
        std::cout << file_.string() << ": " << problem << '\n';
        ++count_;
    }

    void check(const std::string& subject, const std::function<void()>& work) {
        try {
            work();
        } catch (const Error& error) {
            add(std::string_view(error.what()).starts_with(subject) ? error.what() : text(subject, ": ", error.what()));
        }
    }

    void conclude() const {
        if (count_ > 0) fail(file_.string(), ": ", count_, count_ == 1 ? " problem" : " problems");
        std::cout << file_.string() << ": nothing is wrong\n";
    }

private:
    std::filesystem::path file_;
    int count_ = 0;
};

/// The show's own loader, on a small output.
class MediaTrial {
public:
    MediaTrial() = default;

    void load(Layer layer) {
        // Whom it selects is checked apart.
        layer.classes = layer.performers = "";
        problem_.clear();
        loader_.load({.looks = {{.name = text(++trials_), .layers = {layer}}}}, Clock::now());
        if (!problem_.empty()) fail(problem_);
    }

private:
    std::string problem_;
    int trials_ = 0;
    std::unique_ptr<GlSystem> gl_ = make_headless_gl();
    std::unique_ptr<GlContext> context_ = gl_->make_hidden_context();
    CurrentContext current_{*context_};
    LookLoader loader_{{{16, 16}, [this](Severity severity, const std::string& words) {
                            if (severity == Severity::warning && problem_.empty()) problem_ = words;
                        }}};
};

ShowParts check_parts(const Settings& settings, Problems& problems) {
    GpuTurns turns;
    const std::vector<Recipe> recipes = recipes_for(settings, {turns, std::make_shared<ProjectionHistory>(),
                                                               [](Severity, const std::string&) {}, &stage_simulator});
    ShowParts parts(settings);
    for (const Recipe& recipe : recipes) {
        problems.check(recipe.setting, [&] {
            if (const auto conflict = device_conflict(recipes, {&recipe, 1})) fail(*conflict);
            if (recipe.check) return recipe.check();
            recipe.install(recipe.make({}), parts);
        });
    }
    return parts;
}

Venue check_calibrations(const Settings& settings, const ShowParts& parts, Problems& problems) {
    std::vector<Size> sizes(settings.cameras.size());
    for (std::size_t camera = 0; camera < sizes.size(); ++camera) {
        const std::shared_ptr<Source>& source = parts.engine.cameras[camera].source;
        if (source && !settings.cameras[camera].is_simulated())
            problems.check(device_path("camera.source", camera),
                           [&] { sizes[camera] = source->next().value_or(Frame()).size; });
        if (const std::optional<Calibration>& own = parts.camera_calibrations[camera])
            problems.check(device_path("camera.calibration", camera),
                           [&] { fitted_camera_calibration(*own, settings.cameras[camera], sizes[camera]); });
    }
    for (std::size_t output = 0; output < settings.outputs.size(); ++output) {
        if (const std::optional<Calibration>& own = parts.calibrations[output])
            problems.check(device_path("output.calibration", output), [&] {
                fitted_calibration(*own, settings, output, sizes[0], settings.outputs[output].size);
            });
    }
    return make_venue(std::vector<View>(sizes.size()), parts.calibrations, parts.camera_calibrations);
}

void check_layers(const Look& look, const Show& show, const ClassTable& classes, std::optional<MediaTrial>& media,
                  Problems& problems) {
    for (std::size_t i = 0; i < look.layers.size(); ++i) {
        const Layer& layer = look.layers[i];
        const std::string subject = text("look ", excerpt(look.name), ", layer ", i + 1);
        const Notify warn = [&](Severity, const std::string& words) { problems.add(text(subject, ": ", words)); };
        if (const std::string problem = missing_performer(layer, show.performers); !problem.empty())
            warn(Severity::warning, problem);
        problems.check(subject, [&] {
            const Effect& effect = *prepare_layer(layer, *classes.names(), warn).effect;
            if (effect.reads_file() && layer.file.empty()) fail("no file is set");
            if (effect.media == Effect::Media::none) return;
            if (!media) media.emplace();
            media->load(layer);
        });
    }
}

}  // namespace

void run_check(const std::filesystem::path& file) {
    const Show show = read_show(file);
    Settings settings = show.settings;
    settings.backend = "cpu";  // The show may be meant for another machine.
    Problems problems(file);
    const ShowParts parts = check_parts(settings, problems);
    const EngineParts::Camera& camera = parts.engine.cameras[0];

    std::vector<ObserverStatus> observers;
    std::vector<ClassNames> names;
    for (const std::shared_ptr<Observer>& observer : camera.observers) {
        if (!observer) continue;
        const ObserverStatus& status = observers.emplace_back(observer->status());
        names.push_back(status.class_names);
        if (follows_props(status.name) && !status.reason.empty()) problems.add("props.names: " + status.reason);
    }
    // One that listens to a sender has not been started, and its classes could be any.
    const bool all_known = observers.size() == camera.observers.size();
    const ClassTable classes = all_known ? ClassTable(names) : ClassTable();

    const Venue venue = check_calibrations(settings, parts, problems);
    for (const std::string& problem : setting_problems(show, classes, venue)) problems.add(problem);
    for (const std::string& problem : theatre_problems(show, inputs_in_file)) problems.add(problem);

    const std::vector<Look> built_in = built_in_looks();
    std::optional<MediaTrial> media;
    for (const Look& look : show.looks) {
        // Such a look still runs, so this is advice and not a problem.
        const std::string need =
            all_known && std::ranges::count(built_in, look) == 0 ? unmet_need(look, observers) : "";
        if (!need.empty()) std::cerr << file.string() << ": note: " << need << '\n';
        check_layers(look, show, classes, media, problems);
    }
    problems.conclude();
}

}  // namespace followspot
