#include "engine/reconciler.h"

#include <algorithm>
#include <utility>

#include "show/devices.h"

namespace followspot {
namespace {

using Paths = std::vector<std::string_view>;

constexpr Duration retry_interval = 1s;
/// A fader patched to a setting asks for a new part many times a second, and a cancelled job takes a moment to end.
constexpr std::size_t most_threads = 12, most_heavy_jobs = 2;

/// The model comes before the source, since a source that brings its own objects has no use for it.
std::vector<SettingGroup> make_groups() {
    const Paths source{"camera.source", "camera.size", "camera.rate", "camera.format", "sim."};
    Paths source_and_output = source;
    source_and_output.insert(source_and_output.end(), output_paths.begin(), output_paths.end());
    std::vector<SettingGroup> groups{
        {{"model."}},
        {{"camera.observers"}},
        {{"props."}},
        {source},
        {{"output.calibration", "camera.calibration"}, source_and_output},
        {{"output.video_out"}},
        {{"track.classes", "track.steady", "track.agile"}, {"model.", "camera.observers", "props.", "camera.source"}},
        {{"network.osc_port", "network.osc_address"}},
        {{"network.osc_tracks"}},
        {{"network.tuio"}},
        {{"network.send"}},
        {{"network.psn"}},
        {{"network.artnet_port", "network.sacn_port", "dmx."}},
        {{"stage."}},
        {{"zones."}},
        {{"schedule."}},
        {{"midi."}},
        {{"timecode."}},
        {{"network.oscquery_port"}},
        {{"link."}}};
    Paths rest;
    for (const SettingDeclaration& setting : setting_declarations()) {
        const auto lists = [&](const SettingGroup& group) { return is_among(setting.name, group.paths); };
        if (std::ranges::none_of(groups, lists) && !is_among(setting.name, output_paths)) rest.push_back(setting.name);
    }
    groups.push_back({std::move(rest)});
    return groups;
}

/// While the two have different numbers of its device, the same place in their lists may not be the same device.
bool is_comparable(const PlacedSetting& setting, const Settings& a, const Settings& b) {
    if (setting.name.starts_with("camera.")) return a.cameras.size() == b.cameras.size();
    return !setting.name.starts_with("output.") || a.outputs.size() == b.outputs.size();
}

bool has_key(std::span<const Recipe> recipes, const std::string& key) {
    return std::ranges::count(recipes, key, &Recipe::key) > 0;
}

}  // namespace

Settings with_values_of(Settings settings, const Settings& other, std::span<const std::string_view> paths) {
    // Once a device has been added or removed, there is no telling which of the others is which.
    if (is_among("camera.source", paths) && settings.cameras.size() != other.cameras.size())
        settings.cameras = other.cameras;
    if (is_among("output.display", paths) && settings.outputs.size() != other.outputs.size())
        settings.outputs = other.outputs;
    for (const PlacedSetting* setting : settings_in(settings)) {
        if (is_among(setting->name, paths) && is_comparable(*setting, settings, other))
            setting->store(settings, setting->get(other));
    }
    return settings;
}

std::string differing_paths(const Settings& a, const Settings& b, std::span<const std::string_view> paths) {
    std::string differing;
    const auto add = [&](const std::string& path) { differing += (differing.empty() ? "" : ", ") + path; };
    if (is_among("camera.source", paths) && a.cameras.size() != b.cameras.size()) add("cameras");
    if (is_among("output.display", paths) && a.outputs.size() != b.outputs.size()) add("outputs");
    for (const PlacedSetting* setting : settings_in(a)) {
        if (is_among(setting->name, paths) && is_comparable(*setting, a, b) && setting->get(a) != setting->get(b))
            add(setting->path);
    }
    return differing;
}

void Reconciler::take_outputs_of(const Settings& settings) {
    Settings taken = with_values_of(running_, settings, output_paths);
    if (std::exchange(running_, std::move(taken)).outputs.size() == running_.outputs.size()) return;
    recipes_ = recipes_for(running_, context_);
    retire_all_but(recipes_);
}

void Reconciler::retire_all_but(std::span<const Recipe> recipes) {
    std::erase_if(parts_, [&](const auto& entry) {
        const bool is_old = !has_key(recipes, entry.first);
        if (is_old) jobs_.retire(entry.second.device, entry.second.part);
        return is_old;
    });
}

Reconciler::Reconciler(Settings settings, RecipeContext context, bool wait_for_devices, CalibrationCheck check)
    : context_(std::move(context)),
      check_(std::move(check)),
      groups_(make_groups()),
      running_(std::move(settings)),
      wanted_(running_),
      recipes_(recipes_for(running_, context_)) {
    for (const Recipe& recipe : recipes_) {
        if (wait_for_devices && recipe.is_retryable && !recipe.is_optional) continue;
        try {
            Part part = recipe.make({});
            parts_[recipe.key] = {std::move(part), recipe.files, recipe.device};
        } catch (const Error&) {
            // `restore_missing` tries again, and reports it.
            if (!recipe.is_optional) throw;
        }
    }
    context_.during_show = true;
}

Reconciler::~Reconciler() {
    cancel();
}

void Reconciler::cancel() {
    for (const auto& [key, attempt] : std::exchange(attempts_, {})) {
        if (attempt.job) jobs_.cancel(attempt.job);
    }
}

ShowParts Reconciler::parts() const {
    ShowParts parts(running_);
    for (const Recipe& recipe : recipes_) {
        if (const auto found = parts_.find(recipe.key); found != parts_.end())
            recipe.install(found->second.part, parts);
    }
    return parts;
}

bool Reconciler::update(const Settings& wanted, bool outputs_refused, TimePoint now) {
    now_ = now;
    changed_ = false;
    outputs_refused_ = outputs_refused;
    source_before_ = running_.cameras.front();
    const Settings before = std::exchange(wanted_, wanted);
    for (SettingGroup& group : groups_) {
        if (before != wanted && !differing_paths(before, wanted, group.paths).empty())
            group.waits = !differing_paths(before, wanted, group.leaders).empty();
    }
    pending_.clear();
    last_warnings_ = std::exchange(warnings_, {});
    for (auto& [key, attempt] : attempts_) attempt.wanted = false;
    recipes_ = recipes_for(running_, context_);
    for (SettingGroup& group : groups_) update_group(group);
    restore_missing();
    std::erase_if(attempts_, [&](const auto& entry) {
        if (!entry.second.wanted && entry.second.job) jobs_.cancel(entry.second.job);
        return !entry.second.wanted;
    });
    return changed_;
}

void Reconciler::update_group(SettingGroup& group) {
    const std::span<const std::string_view> paths = group.paths;
    const Settings trial = with_values_of(running_, wanted_, paths);
    const std::vector<Recipe> recipes = trial == running_ ? recipes_ : recipes_for(trial, context_);
    std::vector<Recipe> needed;
    bool needs_held_device = false;
    for (const Recipe& recipe : recipes) {
        const auto running = parts_.find(recipe.key);
        const bool file_changed =
            running != parts_.end() && running->second.files != recipe.files && is_among(recipe.setting, paths);
        if (has_key(recipes_, recipe.key) && !file_changed) continue;
        if (!has_key(needed, recipe.key)) needed.push_back(recipe);
        needs_held_device |= !recipe.device.empty() && std::ranges::count(recipes_, recipe.device, &Recipe::device) > 0;
    }
    if (needed.empty() && trial == running_) return;

    std::optional<std::string> cause = device_conflict(recipes, needed);
    // Trying again would take the running part from the show each time.
    if (!cause) cause = prepare(needed, paths, !needs_held_device);
    if (!cause) cause = wait_for_leaders(group);
    if (!cause && is_among("output.calibration", paths) && !needed.empty()) cause = check_calibrations(trial, needed);
    if (cause) {
        const std::string changed = differing_paths(trial, running_, paths);
        return report(changed.empty() ? needed.front().setting : changed, *cause, "the show goes on as it was");
    }
    for (const Recipe& recipe : needed) install(recipe);
    retire_all_but(recipes);
    running_ = trial;
    recipes_ = recipes;
    changed_ = true;
}

/// As `prepare`.
std::optional<std::string> Reconciler::wait_for_leaders(SettingGroup& group) const {
    const std::string late = differing_paths(wanted_, running_, group.leaders);
    group.waits = group.waits && !late.empty();
    if (!group.waits) return std::nullopt;
    const bool output_is_due = !outputs_refused_ && !differing_paths(wanted_, running_, output_paths).empty();
    if (output_is_due || std::ranges::any_of(pending_, &PendingChange::is_loading)) return "";
    return text("it was changed together with ", late, ", which could not be applied");
}

/// As `prepare`. Sizes are not compared if the source has only just changed, since they are still the old one's.
std::optional<std::string> Reconciler::check_calibrations(const Settings& trial, std::span<const Recipe> made) {
    if (running_.cameras.front() != source_before_) return std::nullopt;
    ShowParts tried = parts();
    for (const Recipe& recipe : made) recipe.install(attempts_.at(recipe.key + recipe.files).job->part, tried);
    try {
        check_(trial, tried.calibrations);
        return std::nullopt;
    } catch (const Error& error) {
        return error.what();
    }
}

/// Those that were not there at the start, or were closed for a change that then failed.
void Reconciler::restore_missing() {
    for (const Recipe& recipe : recipes_) {
        const auto takes_device = [&](const auto& entry) {
            const Attempt& other = entry.second;
            return other.wanted && other.job && !recipe.device.empty() && other.job->device == recipe.device;
        };
        if (parts_.contains(recipe.key) || std::ranges::any_of(attempts_, takes_device)) continue;
        if (const std::optional<std::string> cause = prepare({recipe}, {}, true)) {
            report(recipe.setting, *cause, recipe.is_optional ? "the show goes on without it" : "waiting for it");
        } else {
            install(recipe);
        }
    }
}

/// Makes them one after the other, and first those that are likeliest to fail. Returns nothing once all are ready, and
/// otherwise why not, which is empty while none has failed. Only for a change is a running part closed to free its
/// device.
std::optional<std::string> Reconciler::prepare(std::vector<Recipe> needed, std::span<const std::string_view> changed,
                                               bool may_retry) {
    std::ranges::partition(needed, &Recipe::is_retryable);
    for (const Recipe& recipe : needed) {
        const auto found = attempts_.find(recipe.key + recipe.files);
        if (found == attempts_.end()) continue;
        Attempt& attempt = found->second;
        if (attempt.job && attempt.job->is_done() && !attempt.job->part) {
            // A new source may need the model that the old one had no use for.
            const bool is_other =
                !changed.empty() && recipe.setting == "model.file" && !is_among(recipe.setting, changed);
            attempt = {nullptr, (is_other ? "it needs model.file: " : "") + attempt.job->failure,
                       now_ + retry_interval};
        }
        const bool tries_again = may_retry && recipe.is_retryable && now_ >= attempt.retry_at;
        if (attempt.job || attempt.failure.empty() || tries_again) continue;
        // Only the failure is kept, and the parts that were made before it are freed.
        attempt.wanted = true;
        return attempt.failure;
    }
    std::optional<std::string> cause;
    for (const Recipe& recipe : needed) {
        Attempt& attempt = attempts_[recipe.key + recipe.files];
        attempt.wanted = true;
        std::erase_if(heavy_jobs_, [](const auto& job) { return job->is_done(); });
        if (!cause && !attempt.job && jobs_.busy() < most_threads &&
            (!recipe.is_heavy || heavy_jobs_.size() < most_heavy_jobs)) {
            if (!changed.empty()) close_holder_of(recipe);
            attempt.job = jobs_.start(recipe.device, recipe.make);
            if (recipe.is_heavy) heavy_jobs_.push_back(attempt.job);
        }
        const bool ready = attempt.job && attempt.job->is_done() && attempt.job->part;
        if (!ready && cause.value_or("").empty()) cause = attempt.failure;
    }
    return cause;
}

void Reconciler::close_holder_of(const Recipe& recipe) {
    std::erase_if(parts_, [&](const auto& entry) {
        const bool holds = !recipe.device.empty() && entry.second.device == recipe.device;
        if (holds) jobs_.retire(recipe.device, entry.second.part);
        changed_ |= holds;
        return holds;
    });
}

void Reconciler::install(const Recipe& recipe) {
    const std::shared_ptr<Jobs::Job> job = attempts_.extract(recipe.key + recipe.files).mapped().job;
    const Running old = std::exchange(parts_[recipe.key], {std::move(job->part), recipe.files, recipe.device});
    if (old.part) jobs_.retire(old.device, old.part);
    changed_ = true;
}

void Reconciler::report(const std::string& setting, const std::string& cause, const char* consequence) {
    pending_.push_back({setting, cause});
    if (cause.empty()) return;
    const std::string warning = text(cause.starts_with(setting) ? "" : setting + ": ", cause, "; ", consequence);
    if (warnings_.insert(warning).second && !last_warnings_.contains(warning))
        context_.notify(Severity::warning, warning);
}

}  // namespace followspot
