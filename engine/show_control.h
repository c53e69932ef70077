#pragma once

#include "engine/adaptive_quality.h"
#include "engine/calibration_selector.h"
#include "engine/cue_sync.h"
#include "engine/reconciler.h"
#include "show/cue_player.h"
#include "show/live_state.h"

namespace followspot {

struct ControlOptions {
    const Simulator* simulator = nullptr;
    bool previews = false;  ///< Keep copies of the output, and the audience's view of the simulated stage.
    bool wait_for_devices =
        false;  ///< Wait for a source or a port that cannot be opened at the start, in place of failing.
    /// Wraps each source that is opened, as a recording does.
    std::function<std::unique_ptr<Source>(std::unique_ptr<Source>)> wrap_source;
};

struct ControlStatus {
    /// As it is wanted, with no live state. Playing cues leaves this pointer as it is.
    std::shared_ptr<const Show> document;
    LiveState live;
    CueState cues;
    Settings running;  ///< With the live state as its `master` values.
    std::vector<PendingChange> pending;
    Calibrations stored_calibrations, calibrations;
    std::string calibration_problem;  ///< Why a stored calibration is not in use.
    std::vector<Size> output_sizes;
    Duration light_delay{};  ///< Of the first output.
    /// The settings for which the main thread should make the outputs anew.
    std::optional<Settings> restart_settings;
    Quality quality;
    Connections connections;

    /// The document with the live state as its `master` values.
    Show show() const { return with_live_state(*document, live); }

    /// Every change has been applied or has failed.
    bool is_settled() const;
};

/// The control thread's work: carries out commands, and steers the engine toward the show that is wanted. One thread
/// at a time. Only the constructor, the destructor and `open_outputs` wait, and they belong to the main thread,
/// which may also ask for `shader_inputs` at any time.
class ShowControl {
public:
    /// Opens and loads everything and starts the outputs, or throws one line for what is wrong.
    ShowControl(const Show& show, const ControlOptions& options, Engine& engine, GlSystem& gl, Notify notify);
    ShowControl(const ShowControl&) = delete;
    ShowControl& operator=(const ShowControl&) = delete;
    ~ShowControl();

    /// Throws for a value that is wrong, and then changes nothing. It takes effect with the next `step`.
    void carry_out(const Command& command);

    /// Takes the inputs' commands, and applies what can be applied. True if the status may have changed.
    bool step(TimePoint now);

    /// If it throws there are no outputs, and the running ones are due again.
    void open_outputs(GlSystem& gl, const Settings& settings);
    /// They are not asked for again until their settings have changed.
    void refuse_outputs(const Settings& settings, const std::string& cause);
    void set_display_away(bool away) { display_away_ = away; }

    /// False if something is still being loaded after this long. The destructor would wait for it.
    bool cancel_loading(Duration patience);

    /// How long the next `step` may wait.
    Duration patience() const { return inputs_.empty() ? 5ms : 1ms; }

    ControlStatus status() const;
    std::vector<Parameter> shader_inputs(const std::string& file) const;

private:
    bool play(const Command& command, TimePoint now);
    void take_live_state(TimePoint now);
    void want(Show show);
    void send_midi(const SendMidi& message);
    bool synchronise(TimePoint now);
    void assign(const AssignPerformer& assignment);
    Show running_show() const;
    std::string outputs_key(const Settings& settings) const;
    CalibrationSelector::Sizes sizes() const;
    std::vector<OutputSetup> output_setups(const Show& show) const;

    void check_outputs(TimePoint now);
    bool check_absences();
    bool has_new_common_shape() const;
    bool check_classes();
    bool check_quality(TimePoint now);
    void use_parts();
    void apply_settings();
    void warn_of(std::string& last, const std::string& problem) const;
    ShowHealth health() const;

    Engine& engine_;
    Notify notify_;
    ControlOptions options_;
    GlCapabilities graphics_;

    std::shared_ptr<const Show> document_ = std::make_shared<const Show>(Show{.looks = {}});  ///< With no live state.
    LiveState live_, applied_live_;
    Show wanted_;                   ///< The two together.
    std::vector<Look> drawn_cues_;  ///< The document's, as the renderer needs them.
    CuePlayer player_;
    CueSync sync_;
    CueState applied_cues_;
    double level_ = 1;  ///< Of a fade to black.
    CalibrationSelector calibrations_;
    AdaptiveQuality adaptive_;
    int wanted_model_size_ = 0;  ///< As it was when the quality was last checked.
    std::optional<Reconciler> reconciler_;
    std::vector<std::shared_ptr<Input>> inputs_;
    std::vector<std::shared_ptr<VideoOut>> videos_;
    std::string started_cue_;
    TimePoint cue_start_ = Clock::now();

    bool dirty_ = false;
    TimePoint next_check_, next_fade_step_;
    CalibrationSelector::Sizes fitted_sizes_;
    std::vector<LookSet> look_sets_;  ///< As they were last offered.
    std::vector<ClassNames> observers_classes_;
    std::string last_size_mismatch_, last_unmet_need_, last_output_problem_, last_midi_problem_;
    std::vector<std::string> setting_problems_;
    std::bitset<max_outputs> away_;              ///< Those whose displays are unplugged or off.
    Size common_picture_, open_common_picture_;  ///< As it is due, and as the outputs were opened with it.

    std::string open_key_, refused_key_;
    PendingChange refusal_;
    std::optional<Settings> restart_settings_;
    TimePoint outputs_retry_at_;
    bool display_away_ = false;
};

}  // namespace followspot
