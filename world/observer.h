#pragma once

#include "core/error.h"
#include "core/gpu_turns.h"
#include "core/records.h"
#include "world/observation.h"
#include "world/venue.h"

namespace followspot {

/// Where an observer leaves its masks and keypoints for the shaders. Only on that observer's thread.
class SlotWriter {
public:
    SlotWriter() = default;
    SlotWriter(const SlotWriter&) = delete;
    SlotWriter& operator=(const SlotWriter&) = delete;
    virtual ~SlotWriter() = default;

    /// Registers the slots with the thread's CUDA device, which has this number. False if OpenGL runs elsewhere.
    virtual bool connect_cuda(int device) = 0;
    virtual void disconnect_cuda() = 0;

    /// False while every slot is leased. Nothing below may then be called.
    virtual bool has_room() = 0;

    /// Mapping a slot makes the GPU switch to OpenGL and back, which takes longer than a small network. Done ahead,
    /// between two frames, it adds nothing to a detection's age.
    virtual bool needs_mapping() const = 0;
    virtual void map_next() = 0;

    /// `device` is the same block in the connected GPU's memory, or null. Returns when the slot is whole.
    virtual SlotLease fill(const DetectionBlock& host, const DetectionBlock* device) = 0;
};

/// What an observer works with from one step to the next.
struct ObserverLinks {
    const NewestFrame& frames;
    GpuTurns& turns;
    WorkRecords& records;
    std::function<void(Observation)> deliver;
    Notify notify;
    SlotWriter* slot_writer = nullptr;  ///< Only the first observer has them.

    DetectOptions options;
    std::shared_ptr<const Venue> venue = std::make_shared<const Venue>(make_venue());
    std::size_t camera = 0;
};

struct ObserverStatus {
    std::string name;    ///< As the report gives it: a file's name, or the type's.
    std::string method;  ///< In words for the operator, such as "floor difference".
    ClassNames class_names = make_class_names();
    int keypoint_count = 0;  ///< For each object.
    bool gives_masks = false;
    bool on_gpu = false;
    bool interop = false;
    bool gpu_failed = false;    ///< CUDA has given an error, and may not work again in this process.
    std::string reason;         ///< Why it runs where it does, if it has a choice.
    std::string input_problem;  ///< Of one that listens to something other than the camera,
    double input_fps = 0;       ///< and how often that speaks.
    int resizable_side = 0;     ///< Of its network's input, if `model.size` can change that.
};

/// One line for the log.
std::string describe(const ObserverStatus& status);

/// Turns a camera's frames into observations. One thread at a time, which may be another after `stop`.
class Observer {
public:
    Observer() = default;
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    virtual ~Observer() = default;

    virtual ObserverStatus status() const = 0;

    /// Any thread; it never changes. One that asks for less than every pixel takes its frames with `as_decoded`.
    virtual DetailNeed detail() const { return {}; }

    /// Does the next thing that can be done. Returns when there should be more to do, or nothing if that needs a new
    /// frame. After it has thrown, it is stepped again.
    virtual std::optional<TimePoint> step(const ObserverLinks& links, TimePoint now) = 0;

    /// Gives up any frame that is under way, and whatever it holds of the links.
    virtual void stop() {}
};

/// An observer that does a whole frame at once, on the CPU.
class FrameObserver : public Observer {
public:
    FrameObserver(std::string name, std::string method, std::vector<std::string> class_names)
        : status_{std::move(name), std::move(method), make_class_names(std::move(class_names))} {}

    ObserverStatus status() const final { return status_; }
    std::optional<TimePoint> step(const ObserverLinks& links, TimePoint now) final;
    void stop() final { last_number_ = 0; }

private:
    /// Best first. Those past the limits of `links.options` are dropped afterwards.
    virtual std::vector<Detection> find(const Frame& frame, const ObserverLinks& links) = 0;

    ObserverStatus status_;
    std::uint64_t last_number_ = 0;
};

}  // namespace followspot
