#pragma once

#include <map>
#include <set>

#include "engine/pending_change.h"
#include "engine/recipes.h"

namespace followspot {

/// The settings for which the outputs are made anew, on the main thread.
inline constexpr std::array<std::string_view, 5> output_paths{"output.display", "output.size", "output.rate",
                                                              "output.area", "output.prime_offload"};

/// `settings` with the values that `other` has for these paths.
Settings with_values_of(Settings settings, const Settings& other, std::span<const std::string_view> paths);

/// Those of these paths whose values differ, separated by commas.
std::string differing_paths(const Settings& a, const Settings& b, std::span<const std::string_view> paths);

/// Settings that are applied together or not at all.
struct SettingGroup {
    std::vector<std::string_view> paths;
    /// If one of these changes in the same edit, the group waits for it: a calibration is made for its camera, and a
    /// list of classes for its model.
    std::vector<std::string_view> leaders;
    bool waits = false;
};

/// Brings the settings that are running toward those that are wanted, but for `output_paths`. Settings that belong
/// together form a group. A group is taken over once every part that it needs is ready, and until then, or if one
/// cannot be made, its old values and parts stay at work. Never waits. One thread at a time.
class Reconciler {
public:
    /// Says why a calibration that has been read should not replace the one in use, by throwing.
    using CalibrationCheck = std::function<void(const Settings& settings, const Calibrations& stored)>;

    /// Makes every part before it returns, or throws. If `wait_for_devices`, those that may come later are left to
    /// `update`.
    Reconciler(Settings settings, RecipeContext context, bool wait_for_devices, CalibrationCheck check);
    Reconciler(const Reconciler&) = delete;
    Reconciler& operator=(const Reconciler&) = delete;
    /// Cancels what is being made. Waits for that, and for parts that were replaced to be let go.
    ~Reconciler();

    /// True if the running settings or the parts have changed.
    bool update(const Settings& wanted, bool outputs_refused, TimePoint now);

    /// Whatever is being made.
    void cancel();

    /// Says that the outputs now run with these settings.
    void take_outputs_of(const Settings& settings);

    const Settings& running() const { return running_; }
    ShowParts parts() const;
    const std::vector<PendingChange>& pending() const { return pending_; }

    /// Whether any part is being made or freed.
    bool is_busy() { return jobs_.busy() > 0; }

private:
    struct Running {
        Part part;
        std::string files, device;
    };
    struct Attempt {
        std::shared_ptr<Jobs::Job> job;
        std::string failure;  ///< Of the last job that has ended.
        TimePoint retry_at;
        bool wanted = true;
    };

    void update_group(SettingGroup& group);
    std::optional<std::string> wait_for_leaders(SettingGroup& group) const;
    std::optional<std::string> check_calibrations(const Settings& trial, std::span<const Recipe> made);
    void restore_missing();
    void retire_all_but(std::span<const Recipe> recipes);
    std::optional<std::string> prepare(std::vector<Recipe> needed, std::span<const std::string_view> changed,
                                       bool may_retry);
    void close_holder_of(const Recipe& recipe);
    void install(const Recipe& recipe);
    void report(const std::string& setting, const std::string& cause, const char* consequence);

    RecipeContext context_;
    CalibrationCheck check_;
    std::vector<SettingGroup> groups_;
    Settings running_, wanted_;
    CameraSettings source_before_;  ///< This update.
    std::vector<Recipe> recipes_;   ///< Of `running_`.
    std::map<std::string, Running> parts_;
    std::map<std::string, Attempt> attempts_;
    std::vector<std::shared_ptr<Jobs::Job>> heavy_jobs_;
    std::vector<PendingChange> pending_;
    std::set<std::string> warnings_, last_warnings_;
    TimePoint now_;
    bool changed_ = false, outputs_refused_ = false;
    Jobs jobs_;
};

}  // namespace followspot
