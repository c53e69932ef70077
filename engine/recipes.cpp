#include "engine/recipes.h"

#include <algorithm>

#include "core/text.h"
#include "engine/observer_table.h"
#include "engine/theatre_recipes.h"
#include "io/osc_input.h"
#include "show/devices.h"
#include "show/show_file.h"

namespace followspot {
namespace {

/// `make` returns a pointer to `Made`, and `install` takes one.
template <typename Made, typename Make, typename Install>
Recipe completed(Recipe recipe, const Make& make, const Install& install, std::function<void()> check = {}) {
    recipe.check = std::move(check);
    recipe.key = recipe.setting + '\n' + recipe.key;
    recipe.make = [make](const std::stop_token& cancelled) -> Part { return std::shared_ptr<Made>(make(cancelled)); };
    recipe.install = [install](const Part& part, ShowParts& parts) {
        install(std::static_pointer_cast<Made>(part), parts);
    };
    return recipe;
}

/// What the simulated stage's own calibrations depend on.
std::string stage_key(const Settings& settings) {
    if (!is_simulated(settings)) return "";
    const bool is_shared = settings.scene == venue_scene || settings.cameras.size() > 1;
    return is_shared ? text(settings.scene, settings.cameras.size(), ' ', settings.outputs.size()) : settings.scene;
}

Recipe camera_calibration_recipe(const Settings& settings, std::size_t camera, const RecipeContext& context) {
    using Stored = std::optional<Calibration>;
    const std::filesystem::path file = settings.cameras[camera].calibration;
    return completed<Stored>(
        {device_path("camera.calibration", camera),
         text(file, settings.cameras[camera].is_simulated(), stage_key(settings)), saved_at({&file, 1})},
        [=, simulator = context.simulator](const std::stop_token&) {
            return std::make_unique<Stored>(load_camera_calibration(settings, camera, simulator));
        },
        [camera](const std::shared_ptr<Stored>& stored, ShowParts& parts) {
            parts.camera_calibrations[camera] = *stored;
        });
}

Recipe video_recipe(const std::string& address, std::size_t output, const RecipeContext& context) {
    Recipe recipe = completed<VideoOut>(
        {device_path("output.video_out", output), address, "", address, true},
        [address, notify = context.notify](const std::stop_token&) {
            return std::make_unique<VideoOut>(address, notify);
        },
        [output](const std::shared_ptr<VideoOut>& video, ShowParts& parts) { parts.videos[output] = video; },
        [address] { check_video_address(address); });
    recipe.is_optional = true;
    return recipe;
}

Recipe calibration_recipe(const Settings& settings, std::size_t output, const RecipeContext& context) {
    using Stored = std::optional<Calibration>;
    const std::filesystem::path file = settings.outputs[output].calibration;
    return completed<Stored>(
        {device_path("output.calibration", output), text(file, stage_key(settings)), saved_at({&file, 1})},
        [=, simulator = context.simulator](const std::stop_token&) {
            return std::make_unique<Stored>(load_calibration(settings, output, simulator));
        },
        [output](const std::shared_ptr<Stored>& stored, ShowParts& parts) { parts.calibrations[output] = *stored; });
}

Recipe observer_recipe(ObserverRequest request, std::size_t camera, std::size_t place, const RecipeContext& context) {
    const ObserverType& type = observer_type(request.name);
    const bool is_source = request.name == request.settings.cameras[camera].source;
    request.projections = context.projections;
    request.shared = context.shared;
    request.during_show = context.during_show;
    return completed<Observer>(
        {follows_props(request.name) ? "props.names"
         : place > 0                 ? "camera.observers"
         : is_source                 ? "camera.source"
                                     : "model.file",
         text(observer_number(camera, place), ' ', request.name, '\n', values_text(request.settings, type.settings)),
         type.files != nullptr ? saved_at(type.files(request)) : "", type.device != nullptr ? type.device(request) : "",
         !type.needs_images, type.files != nullptr},
        [request, &type, &turns = context.turns](const std::stop_token& cancelled) {
            ObserverRequest own = request;
            own.cancelled = cancelled;
            own.turn = [&](Duration cost, const std::function<void()>& work) {
                if (cancelled.stop_requested()) fail("cancelled");
                turns.run_in_gap(cost, work);
            };
            return type.make(own);
        },
        [camera, place](const std::shared_ptr<Observer>& observer, ShowParts& parts) {
            parts.engine.cameras[camera].observers[place] = observer;
        },
        type.check != nullptr ? std::bind_front(type.check, request) : std::function<void()>());
}

Recipe source_recipe(const Settings& settings, std::size_t index, const RecipeContext& context) {
    constexpr std::array<std::string_view, 1> stage_settings{"sim."};
    const CameraSettings& camera = settings.cameras[index];
    const bool is_device = !camera.is_simulated() && !is_observer(camera.source);
    const bool is_file =
        names_file(*find_setting("camera.source"), camera.source) && !camera.source.starts_with("/dev/");
    const std::string how = camera.is_simulated() ? values_text(settings, stage_settings) + stage_key(settings)
                                                  : text(camera.size.width, 'x', camera.size.height, ' ',
                                                         camera.rate_hz, ' ', camera.format);
    Recipe recipe = completed<Source>(
        // Several cameras can play one file.
        {device_path("camera.source", index), text("images ", camera.source, '\n', how), "",
         is_device && !(is_file && index > 0) ? camera.source : "", !camera.is_simulated()},
        [=](const std::stop_token& cancelled) {
            const Simulator* simulator = context.simulator;
            if (camera.is_simulated() && simulator == nullptr) fail("this program has no simulated stage");
            std::unique_ptr<Source> source =
                camera.is_simulated() ? simulator->open(simulator->adapt(settings, context.draws_in_software), index,
                                                        context.projections, context.previews && index == 0)
                                      : open_source(camera, context.notify, cancelled);
            return context.wrap_source && index == 0 ? context.wrap_source(std::move(source)) : std::move(source);
        },
        [index](const std::shared_ptr<Source>& source, ShowParts& parts) {
            parts.engine.cameras[index].source = source;
        },
        camera.is_simulated() || is_file ? std::function<void()>() : [] {});
    recipe.is_optional = settings.cameras.size() > 1 && recipe.is_retryable;
    return recipe;
}

Recipe sink_recipe(const std::string& setting, const std::string& address, const Settings& settings,
                   const RecipeContext& context) {
    constexpr std::array<std::string_view, 2> slot_settings{"stage.", "props.names"};
    const bool has_slots = !lower_case(address).starts_with("osc:") && !lower_case(address).starts_with("tuio:");
    return completed<Sink>(
        // As a device, so that the old sink's farewell cannot follow the new one's first word.
        {setting, address + (has_slots ? '\n' + values_text(settings, slot_settings) : ""), "",
         has_slots ? address : "", true},
        [=, notify = context.notify](const std::stop_token&) {
            return about(setting, [&] { return make_sink(address, settings, notify); });
        },
        [](const std::shared_ptr<Sink>& sink, ShowParts& parts) {
            if (std::ranges::count(parts.engine.sinks, sink) == 0) parts.engine.sinks.push_back(sink);
        },
        [address] { parse_sink_address(address); });
}

Recipe osc_recipe(const Settings& settings, const RecipeContext& context) {
    return completed<Input>(
        {"network.osc_port", text(settings.osc_address, ' ', settings.osc_port), "",
         text("UDP port ", settings.osc_port), true},
        [address = settings.osc_address, port = settings.osc_port, notify = context.notify](const std::stop_token&) {
            return listen_for_osc(address, port, notify);
        },
        [](const std::shared_ptr<Input>& input, ShowParts& parts) { parts.inputs.push_back(input); },
        [address = settings.osc_address, port = settings.osc_port] { local_endpoint(address, port); });
}

}  // namespace

ShowParts::ShowParts(const Settings& settings)
    : calibrations(settings.outputs.size()),
      camera_calibrations(settings.cameras.size()),
      videos(settings.outputs.size()) {
    for (std::size_t camera = 0; camera < settings.cameras.size(); ++camera)
        engine.cameras.emplace_back().observers.resize(observer_requests(settings, camera).size());
}

std::optional<std::string> device_conflict(std::span<const Recipe> all, std::span<const Recipe> needed) {
    for (const Recipe& recipe : needed) {
        if (!recipe.device.empty() && std::ranges::count(all, recipe.device, &Recipe::device) > 1)
            return recipe.device + " is already used by this show";
    }
    return std::nullopt;
}

std::vector<Recipe> recipes_for(const Settings& settings, const RecipeContext& context) {
    std::vector<Recipe> recipes;
    recipes.reserve(settings.outputs.size());
    for (std::size_t output = 0; output < settings.outputs.size(); ++output) {
        recipes.push_back(calibration_recipe(settings, output, context));
        if (const std::string& address = settings.outputs[output].video_out; !address.empty())
            recipes.push_back(video_recipe(address, output, context));
    }
    for (std::size_t camera = 0; camera < settings.cameras.size(); ++camera) {
        if (camera > 0) recipes.push_back(camera_calibration_recipe(settings, camera, context));
        std::size_t place = 0;
        for (ObserverRequest& request : observer_requests(settings, camera))
            recipes.push_back(observer_recipe(std::move(request), camera, place++, context));
        recipes.push_back(source_recipe(settings, camera, context));
    }
    if (!settings.osc_tracks.empty())
        recipes.push_back(sink_recipe("network.osc_tracks", "osc://" + settings.osc_tracks, settings, context));
    if (!settings.tuio.empty())
        recipes.push_back(sink_recipe("network.tuio", "tuio://" + settings.tuio, settings, context));
    for (const std::string& address : items_of(settings.send))
        recipes.push_back(sink_recipe("network.send", address, settings, context));
    for (const std::string& address : items_of(settings.psn))
        recipes.push_back(sink_recipe("network.psn", "psn://" + address, settings, context));
    if (settings.osc_port != 0) recipes.push_back(osc_recipe(settings, context));
    add_theatre_recipes(settings, context.notify, recipes);
    return recipes;
}

}  // namespace followspot
