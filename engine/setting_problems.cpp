#include "engine/setting_problems.h"

#include "core/error.h"
#include "show/depth_options.h"
#include "show/surfaces.h"
#include "track/depth_estimator.h"

namespace followspot {

std::vector<std::string> setting_problems(const Show& show, const ClassTable& classes, const Venue& venue) {
    const Settings& settings = show.settings;
    std::vector<std::string> problems = surface_problems(show.looks, parse_surfaces(settings.surfaces));
    problems.insert(problems.end(), venue.problems.begin(), venue.problems.end());
    if (!settings.surfaces.empty() && venue.cameras.front().known != Calibration::Known::space)
        problems.emplace_back("venue.surfaces needs a calibration in metres; run 'followspot calibrate SHOW --venue'");
    const auto check_classes = [&](const char* path, const std::vector<std::string>& names) {
        const std::string problem = classes.names()->empty() ? "" : classes.problem_with(names);
        if (!problem.empty()) problems.push_back(text(path, ": ", problem));
    };
    for (const char* path : {"track.classes", "track.steady", "track.agile"})
        check_classes(path, items_of(value_text(find_setting(path)->get(settings))));
    const DepthOptions depth = depth_options(settings);
    for (const auto& entry : depth.heights_m) check_classes("depth.heights", {entry.first});
    for (const auto& entry : depth.sizes_m) check_classes("depth.sizes", {entry.first});
    if (std::string problem = depth_problem(depth, venue.cameras.front()); !problem.empty())
        problems.push_back(std::move(problem));
    return problems;
}

}  // namespace followspot
