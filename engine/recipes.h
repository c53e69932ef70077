#pragma once

// Which parts a show's settings call for, and how each is made.

#include "core/shared_parts.h"
#include "engine/jobs.h"
#include "engine/setup.h"
#include "io/input.h"

namespace followspot {

struct ShowParts {
    EngineParts engine;
    Calibrations calibrations, camera_calibrations;  ///< As they are stored.
    std::vector<std::shared_ptr<VideoOut>> videos;   ///< By output.
    std::vector<std::shared_ptr<Input>> inputs;

    /// With a place for each camera, observer and output.
    explicit ShowParts(const Settings& settings);
};

struct Recipe {
    std::string setting;  ///< The path of the one that asks for it.
    std::string key;      ///< Two recipes with one key make the same part,
    std::string files;    ///< unless this, which says when its files were saved, differs.
    std::string device;   ///< What it holds that only one part can have at a time, if anything.
    /// It depends on something outside, such as a cable or a port, so it is tried until it works.
    bool is_retryable = false;
    bool is_heavy = false;  ///< Making it may take gigabytes.
    Jobs::Make make;
    std::function<void(const Part& part, ShowParts& parts)> install;
    /// Set for a part that takes a device or a port: throws what `make` would on any machine.
    std::function<void()> check;
    bool is_optional = false;  ///< If it cannot be made at the start, the show starts without it.
};

struct RecipeContext {
    GpuTurns& turns;
    std::shared_ptr<ProjectionHistory> projections;
    Notify notify;
    const Simulator* simulator = nullptr;
    bool draws_in_software = false;
    bool previews = false;
    bool during_show = false;
    std::function<std::unique_ptr<Source>(std::unique_ptr<Source>)> wrap_source;
    std::shared_ptr<SharedParts> shared = std::make_shared<SharedParts>();
};

/// In the order in which they are made at the start.
std::vector<Recipe> recipes_for(const Settings& settings, const RecipeContext& context);

/// Names a device that one of the `needed` recipes would share with another of `all`.
std::optional<std::string> device_conflict(std::span<const Recipe> all, std::span<const Recipe> needed);

}  // namespace followspot
