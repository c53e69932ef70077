#pragma once

#include "core/error.h"
#include "core/gpu_turns.h"
#include "core/records.h"
#include "detect/backends.h"
#include "detect/card_corners.h"
#include "gpu/interop_ring.h"
#include "show/parameter.h"
#include "track/tracker.h"

namespace followspot {

/// What the inference thread last did, for the console and the report.
struct InferenceStatus {
    std::shared_ptr<const Model> model;
    bool on_gpu = false;
    bool interop = false;
    bool gpu_failed = false;  ///< CUDA has given an error, and may not work again in this process.
    std::string reason;       ///< Why this back end.
    Frame frame;              ///< The image that `tracks` were found in.
    std::vector<Track> tracks;
    std::uint32_t tracks_seen = 0;
};

/// Classes are given by name.
struct InferenceOptions {
    DetectOptions detect;
    std::vector<std::string> followed;  ///< All if it is empty.
    std::vector<std::string> steady, agile;
    std::vector<Polygon> ignored;  ///< Areas of the sensor's image, from 0 to 1, in which no object's centre counts.
    std::function<void(const Frame&, std::span<Detection>)> screen;  ///< May take the score from any detection.
    Duration hold = 400ms;                                           ///< How long the light waits for a lost object.
    /// For an object that is lit in a track's surface, at the time of a frame.
    std::function<OwnLight(const Frame&, const Track&)> own_light;
    /// May change the tracks before they are published. It is given the model's class names.
    std::function<void(TrackSet&, std::span<const std::string>)> finish;
};

struct InferenceLinks {
    const NewestFrame& frames;
    GpuTurns& turns;
    InteropRing& ring;
    WorkRecords& records;
    Notify notify;
};

/// The inference thread's work: takes the newest frame, launches slices in the gaps, tracks, and publishes.
/// Made, stepped and destroyed with a hidden context current and the detectors' CUDA device in use.
class InferenceLoop {
public:
    InferenceLoop(Detectors detectors, InferenceOptions options, InferenceLinks links);
    InferenceLoop(const InferenceLoop&) = delete;
    InferenceLoop& operator=(const InferenceLoop&) = delete;
    ~InferenceLoop();

    /// Does the next thing that can be done. Never throws, and blocks only while the CPU runs the network.
    /// Returns when there should be more to do, or nothing if that needs a new frame.
    std::optional<TimePoint> step(TimePoint now);

    /// Waits, briefly, for what `step` returned.
    void rest(std::optional<TimePoint> until) const;

    /// Any thread. The detectors are taken on between two frames.
    void offer(Detectors detectors);

    /// Any thread. They too are taken on between two frames.
    void set_options(InferenceOptions options);

    /// Any thread. The detectors that were replaced, once they have been: freeing them is too slow for this thread.
    std::optional<Detectors> take_retired();

    /// Any thread.
    InferenceStatus status() const { return status_.copy(); }

private:
    std::optional<TimePoint> advance(TimePoint now);
    void adopt(Detectors detectors, TimePoint now);
    void apply_options();
    void choose(TimePoint now, std::optional<bool> on_gpu_now);
    TimePoint when_it_fits(Duration& cost, WorkRecord::Kind kind, TimePoint now, const std::function<void()>& work);
    bool stage_newest();
    bool collect_launch();
    KnownCard known_of(const Detection& detection) const;
    void hand_over(TimePoint now);
    void recover(const std::string& cause, TimePoint now);
    void warn_once(bool& warned, const std::string& message) const;
    Gap gap() const;
    Detector& detector() const { return *(on_gpu_ ? detectors_.gpu : detectors_.cpu); }
    Governor& governor() { return on_gpu_ ? gpu_governor_ : cpu_governor_; }

    InferenceLinks links_;
    InferenceOptions options_;
    std::vector<bool> followed_;  ///< By class.
    Detectors detectors_;
    bool on_gpu_ = false;
    bool shares_gpu_ = false;  ///< With OpenGL.
    Governor gpu_governor_{{}};
    Governor cpu_governor_{{{0s}}};
    TimePoint next_choice_;
    Tracker tracker_;
    std::unique_ptr<TrackSet> tracks_ = std::make_unique<TrackSet>();

    Frame staged_;
    Frame current_;  ///< Under way if `next_slice_` is above zero.
    std::size_t next_slice_ = 0;
    WorkRecord inference_;
    struct Launch {
        std::size_t first;
        TimePoint start, expected_end;
        std::unique_lock<std::mutex> turn;
    };
    std::optional<Launch> launch_;
    Duration hand_over_time_ = 200us, mapping_time_ = 400us;
    bool warned_oversized_ = false, warned_overflow_ = false, warned_failure_ = false;

    Guarded<std::optional<Detectors>> offered_, retired_;
    Guarded<std::optional<InferenceOptions>> next_options_;
    Guarded<InferenceStatus> status_;
};

}  // namespace followspot
