#include "media/recording.h"

#include <csignal>
#include <deque>
#include <thread>
#include <utility>

#include "media/jpeg.h"
#include "media/recording_file.h"

namespace followspot {
namespace {

constexpr int jpeg_quality = 92;
constexpr std::size_t queue_length = 16;

struct Arrival {
    Frame frame;
    TimePoint time;
    std::uint64_t left_out = 0;  ///< Of the frames before it.
};

class FrameQueue {
public:
    void push(const Frame& frame) {
        const std::lock_guard lock(mutex_);
        if (closed_) return;
        if (waiting_.size() < queue_length) {
            waiting_.push_back({frame, Clock::now(), left_out_});
        } else {
            ++left_out_;
        }
        changed_.notify_one();
    }

    /// Waits. Nothing once the queue is closed and empty.
    std::optional<Arrival> pop() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return closed_ || !waiting_.empty(); });
        if (waiting_.empty()) return std::nullopt;
        Arrival arrival = std::move(waiting_.front());
        waiting_.pop_front();
        return arrival;
    }

    void close() {
        const std::lock_guard lock(mutex_);
        closed_ = true;
        changed_.notify_one();
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Arrival> waiting_;
    std::uint64_t left_out_ = 0;
    bool closed_ = false;
};

/// It does not pass on what the observers need, since a recording needs every pixel.
class RecordedSource final : public Source {
public:
    RecordedSource(std::unique_ptr<Source> source, std::shared_ptr<FrameQueue> queue)
        : source_(std::move(source)), queue_(std::move(queue)) {}

    std::optional<Frame> next() override {
        std::optional<Frame> frame = source_->next();
        // The first frame has waited for the show to start, which says nothing about the camera's delay.
        if (frame && std::exchange(started_, true)) queue_->push(*frame);
        return frame;
    }

    SourceStatus status() const override { return source_->status(); }
    void set_controls(const CameraControls& controls) override { source_->set_controls(controls); }
    bool lock_exposure(bool locked) override { return source_->lock_exposure(locked); }

private:
    std::unique_ptr<Source> source_;
    std::shared_ptr<FrameQueue> queue_;
    bool started_ = false;
};

/// Past `ulimit -f` a write then fails as on a full disk, where it would otherwise kill the show.
void block_file_size_signal() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

struct Recording::State {
    State(const std::filesystem::path& file, std::uintmax_t cap_bytes, Notify tell)
        : name(file), notify(std::move(tell)), writer(file, cap_bytes) {}

    void write(const Arrival& arrival) {
        // Another source may have a longer delay, and times in the file must still rise.
        const TimePoint exposure = count == 0 ? arrival.frame.exposure : std::max(arrival.frame.exposure, last + 1us);
        if (count == 0) first = exposure;
        last = exposure;
        writer.write({exposure - first, arrival.time - exposure, encode_jpeg(arrival.frame, jpeg_quality)},
                     arrival.frame.size);
        ++count;
        if (std::exchange(left_out, arrival.left_out) == 0 && left_out > 0)
            notify(Severity::warning,
                   name + ": the disk or the processor cannot keep up, so the recording skips frames");
    }

    void run() {
        pthread_setname_np(pthread_self(), "recording");
        block_file_size_signal();
        try {
            while (const std::optional<Arrival> arrival = queue->pop()) write(*arrival);
            if (count > 0) notify(Severity::info, text(name, ": ", count, " frames recorded, ", left_out, " left out"));
        } catch (const Error& error) {
            queue->close();
            while (queue->pop()) continue;
            notify(Severity::warning, text(name, " ends here, after ", count, " frames: ", error.what()));
        }
    }

    std::string name;
    Notify notify;
    RecordingWriter writer;
    std::shared_ptr<FrameQueue> queue = std::make_shared<FrameQueue>();
    std::uint64_t count = 0, left_out = 0;
    TimePoint first, last;
    std::jthread thread{[this] { run(); }};
};

Recording::Recording(const std::filesystem::path& file, std::uintmax_t cap_bytes, Notify notify)
    : state_(std::make_unique<State>(file, cap_bytes, std::move(notify))) {}

Recording::~Recording() {
    state_->queue->close();
}

std::unique_ptr<Source> Recording::wrap(std::unique_ptr<Source> source) const {
    return std::make_unique<RecordedSource>(std::move(source), state_->queue);
}

}  // namespace followspot
