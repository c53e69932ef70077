#include "detect/model_observer.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/wait.h"
#include "detect/close_ups.h"
#include "detect/cpu/cpu_detector.h"
#include "gpu/cuda_device.h"
#include "world/silhouette.h"

namespace followspot {
namespace {

constexpr Duration choice_interval = 1s;
// Staging copies a frame, so it waits unless there is this long until the GPU next needs us.
constexpr Duration staging_time = 600us;
// A network this short leaves most of the GPU idle, so several cameras' can run side by side.
constexpr Duration side_by_side_time = 600us;
// Close-ups hold a frame's detections back, so they must end within this time of the network's start on it.
constexpr Duration close_up_time = 8ms;

/// Masks are refined, and a card's corners found, in the full image.
DetailNeed detail_for(const Model& model) {
    if (model.graph.nodes.empty() || model.format.mask_coefficients > 0 ||
        model.format.keypoints == std::tuple_size_v<Quad>)
        return {};
    return {{model.input().width, model.input().height}, model.preprocessing.resize == Resize::stretch};
}

/// From the pixels of a frame's reduced picture to its own.
void enlarge(Observation& observation, const Affine& to_frame) {
    const auto move = [&](float& x, float& y) {
        const Vec2 point = to_frame({x, y});
        x = static_cast<float>(point.x);
        y = static_cast<float>(point.y);
    };
    const auto width = static_cast<float>(observation.frame.size.width);
    const auto height = static_cast<float>(observation.frame.size.height);
    for (Keypoint& keypoint : observation.keypoints) move(keypoint.x, keypoint.y);
    for (Detection& detection : observation.detections) {
        Box& box = detection.box;
        move(box.x0, box.y0);
        move(box.x1, box.y1);
        box = {std::clamp(box.x0, 0.0F, width), std::clamp(box.y0, 0.0F, height), std::clamp(box.x1, 0.0F, width),
               std::clamp(box.y1, 0.0F, height)};
    }
}

class ModelObserver final : public Observer {
public:
    ModelObserver(Detectors detectors, bool close_ups)
        : detectors_(std::move(detectors)),
          detail_(detail_for(*detectors_.model)),
          status_{detectors_.model->name, detectors_.model->family, make_class_names(detectors_.model->names),
                  detectors_.model->format.keypoints, detectors_.model->format.mask_coefficients > 0} {
        status_.resizable_side = detectors_.model->resizable_side();
        if (close_ups && status_.gives_masks) {
            const std::vector<std::string>& names = *status_.class_names;
            const auto person = std::ranges::find(names, "person");
            const auto input = detectors_.model->input();
            close_ups_.emplace(Size{input.width, input.height}, person != names.end() ? person - names.begin() : -1);
        }
        if (detectors_.gpu) {
            gpu_governor_ = Governor(detectors_.gpu->costs());
            detectors_.gpu->prepare_for(detail_);
        }
        adopt(choose_backend(detectors_, detectors_.gpu ? detectors_.gpu->costs().whole : 0s, std::nullopt));
    }

    ObserverStatus status() const override { return status_; }
    DetailNeed detail() const override { return detail_; }

    std::optional<TimePoint> step(const ObserverLinks& links, TimePoint now) override {
        try {
            if (std::exchange(links_, &links) == nullptr) start(now);
            const std::optional<TimePoint> next = advance(now);
            if (next && *next - now > staging_time && !in_close_up_) stage_newest();
            return next;
        } catch (const std::exception& error) {
            launch_.reset();
            next_slice_ = 0;
            current_ = staged_;
            drop_close_ups();
            if (!status_.on_gpu) throw;
            fall_back_to_cpu(error.what());
            return now;
        }
    }

    void stop() override {
        // A frame that is partly read would keep the next from being staged.
        const bool under_way = std::exchange(next_slice_, 0) > 0;
        const std::optional<Launch> launch = std::exchange(launch_, std::nullopt);
        staged_ = current_ = {};
        drop_close_ups();
        links_ = nullptr;
        while (launch && !detector().finished()) pause_for_event(launch->expected_end);
        interrupted_ = under_way;
    }

private:
    struct Launch {
        std::size_t first;
        TimePoint start, expected_end;
        GpuTurns::Turn turn;
    };

    Detector& detector() const { return *(status_.on_gpu ? detectors_.gpu : detectors_.cpu); }
    Governor& governor() { return status_.on_gpu ? gpu_governor_ : cpu_governor_; }
    bool reads_yuv(const Frame& frame) const { return status_.on_gpu && detail_.takes_yuv && yuv_of(frame) != nullptr; }
    /// Only masks are drawn from a slot, and filling one switches the GPU to OpenGL and back.
    SlotWriter* slot_writer() const { return status_.gives_masks ? links_->slot_writer : nullptr; }
    Gap gap() const { return shares_gpu_ ? links_->turns.gap() : Gap(); }

    void start(TimePoint now) {
        const bool has_device = detectors_.gpu && detectors_.gpu->device_result() != nullptr;
        if (has_device) use_cuda_device(detectors_.cuda_device);
        const bool connects = has_device && links_->slot_writer != nullptr;
        connected_ = connects && links_->slot_writer->connect_cuda(detectors_.cuda_device);
        shares_gpu_ = detectors_.gpu && (!connects || connected_);
        if (std::exchange(interrupted_, false) && status_.on_gpu) run_whole(detector());
        choose(now, std::nullopt);
    }

    void adopt(const BackendChoice& choice) {
        status_.on_gpu = choice.gpu;
        status_.reason = choice.reason;
        status_.interop = choice.gpu && connected_;
    }

    void choose(TimePoint now, std::optional<bool> on_gpu_now) {
        next_choice_ = now + choice_interval;
        const std::size_t cameras = links_->venue ? links_->venue->cameras.size() : 1;
        adopt(choose_backend(detectors_, gpu_governor_.expected_latency(gap(), now), on_gpu_now, cameras));
        if (on_gpu_now != status_.on_gpu) staged_ = {.number = current_.number};
    }

    std::optional<TimePoint> advance(TimePoint now) {
        if (launch_) return collect_launch() ? now : launch_->expected_end;
        if (next_slice_ == 0 && !in_close_up_) {
            if (now >= next_choice_) choose(now, status_.on_gpu);
            if (SlotWriter* slots = slot_writer()) {
                if (!slots->has_room()) return now + 2 * spin_time;
                if (status_.on_gpu && slots->needs_mapping())
                    return when_it_fits(mapping_time_, WorkRecord::Kind::mapping, now, [&] { slots->map_next(); });
            }
            // Staging takes time, so what fits the gap is decided in the next step.
            if (stage_newest()) return now;
            if (staged_.number == current_.number) return std::nullopt;
        }
        if (next_slice_ < governor().slice_count()) return launch_slices(now);
        if (in_close_up_) {
            next_slice_ = 0;
            close_ups_->take(detector().result());
            return next_close_up(now);
        }

        SlotLease slot;
        if (SlotWriter* slots = slot_writer()) {
            const TimePoint next = when_it_fits(hand_over_time_, WorkRecord::Kind::hand_over, now, [&] {
                slot = slots->fill(detector().result(), detector().device_result());
            });
            if (!slot) return next;
        }
        next_slice_ = 0;
        Observation observation = observation_with(std::move(slot));
        if (!close_ups_) {
            deliver(std::move(observation));
            return now;
        }
        close_ups_->begin(std::move(observation));
        return next_close_up(now);
    }

    /// Stages a close-up if there is time for one more pass like the last, and otherwise ends the frame.
    TimePoint next_close_up(TimePoint now) {
        const TimePoint end = now + (now - std::exchange(pass_start_, now));
        in_close_up_ = close_ups_->has_next() && end <= inference_.start + close_up_time &&
                       links_->frames.as_decoded().number == current_.number;
        if (in_close_up_) {
            detector().stage(close_ups_->next(), links_->options);
        } else {
            deliver(close_ups_->finish());
        }
        return now;
    }

    void drop_close_ups() {
        if (std::exchange(in_close_up_, false)) close_ups_->finish();
    }

    TimePoint launch_slices(TimePoint now) {
        const bool on_gpu = status_.on_gpu;
        const bool is_short = governor().cost(0, governor().slice_count()) < side_by_side_time;
        GpuTurns::Turn turn = on_gpu ? links_->turns.try_take(is_short) : GpuTurns::Turn();
        if (on_gpu && !turn) return now + 2 * spin_time;
        const Gap free = on_gpu ? gap() : Gap();
        const TimePoint latest_start = on_gpu && is_short ? std::max(now, links_->turns.booked_until()) : now;
        const std::size_t count = governor().slices_to_launch(next_slice_, free, latest_start);
        if (count == 0 && latest_start > now) return latest_start;
        if (count == 0) return Governor::next_chance(free, now);
        if (next_slice_ == 0 && !in_close_up_) {
            current_ = staged_;
            current_staging_ = staging_;
            pass_start_ = now;
            inference_ = {WorkRecord::Kind::inference, now};
        }
        launch_ = Launch{next_slice_, now, now + governor().cost(next_slice_, count), std::move(turn)};
        if (on_gpu && is_short) links_->turns.book_until(latest_start + governor().cost(next_slice_, count));
        detector().launch(next_slice_, count);
        next_slice_ += count;
        return launch_->expected_end;
    }

    TimePoint when_it_fits(Duration& cost, WorkRecord::Kind kind, TimePoint now, const std::function<void()>& work) {
        if (status_.on_gpu && !gpu_governor_.may_start(cost, gap(), now)) return Governor::next_chance(gap(), now);
        const TimePoint start = Clock::now();
        work();
        const Duration time = Clock::now() - start;
        if (status_.on_gpu) cost += (std::min(time, 2 * cost) - cost) / (time > cost ? 4 : 16);
        links_->records.push({kind, start, time});
        return now;
    }

    bool stage_newest() {
        Frame newest = links_->frames.as_decoded();
        if (newest.number == staged_.number || !detector().can_stage()) return false;
        const TimePoint start = Clock::now();
        staged_ =
            detail_.is_every_pixel() && !reads_yuv(newest) ? in_full_detail(std::move(newest)) : std::move(newest);
        detector().stage(reads_yuv(staged_) ? staged_ : picture_of(staged_), links_->options);
        staging_ = {WorkRecord::Kind::upload, start, Clock::now() - start};
        links_->records.push(staging_);
        return true;
    }

    bool collect_launch() {
        const std::optional<std::span<const Duration>> times = detector().finished();
        if (!times) return false;
        const Duration total = std::reduce(times->begin(), times->end());
        inference_.length += total;
        if (status_.on_gpu) {
            gpu_governor_.observe(launch_->first, next_slice_ - launch_->first, *times);
            WorkRecord slice{WorkRecord::Kind::slice, launch_->start, {}, static_cast<std::uint32_t>(launch_->first)};
            for (const Duration time : *times) {
                slice.length = time;
                links_->records.push(slice);
                slice.start += time;
                ++slice.index;
            }
        } else {
            links_->records.push({WorkRecord::Kind::cpu_network, launch_->start, total});
            detectors_.cpu_time += (total - detectors_.cpu_time) / 8;
        }
        launch_.reset();
        inferred_ = Clock::now();
        return true;
    }

    Observation observation_with(SlotLease slot) const {
        const DetectionBlock& found = detector().result();
        Observation observation =
            observation_of(found, detail_.is_every_pixel() ? in_full_detail(current_) : current_, status_.class_names);
        if (current_.reduced && !reads_yuv(current_)) enlarge(observation, current_.reduced->to_frame);
        observation.may_be_own_light = true;
        observation.slot = std::move(slot);
        for (std::size_t i = 0; observation.has_masks && i < std::min<std::size_t>(found.count, max_copied_masks); ++i)
            observation.masks.push_back(copy_mask(found, i, found.items[i].box, current_.exposure));
        return observation;
    }

    void deliver(Observation observation) {
        const bool overflow = observation.overflow;
        observation.taken = current_staging_.start;
        observation.staged = current_staging_.start + current_staging_.length;
        observation.inferred = inferred_;
        links_->deliver(std::move(observation));
        links_->records.push(inference_);
        if (overflow && !std::exchange(warned_overflow_, true))
            links_->notify(Severity::warning,
                           text("one image had more than ", max_candidates,
                                " possible objects, and only the best are kept; raise the threshold"));
        constexpr std::size_t now_and_then = 20;
        if (gpu_governor_.oversized_count() > now_and_then && !std::exchange(warned_oversized_, true))
            links_->notify(Severity::warning,
                           "drawing leaves the model too little of the GPU, so frames may be late; use a simpler look "
                           "or a lower rate");
    }

    void fall_back_to_cpu(const std::string& cause) {
        links_->notify(Severity::warning, cause + "; the CPU carries on");
        status_.gpu_failed = true;
        if (links_->slot_writer != nullptr) links_->slot_writer->disconnect_cuda();
        detectors_.gpu.reset();
        detectors_.gpu_note = cause;
        if (!detectors_.cpu) detectors_.cpu = make_cpu_detector(detectors_.model);
        choose(Clock::now(), true);
    }

    Detectors detectors_;
    DetailNeed detail_;
    ObserverStatus status_;
    const ObserverLinks* links_ = nullptr;  ///< From the first step until `stop`.
    bool connected_ = false;                ///< CUDA writes the slots itself.
    bool shares_gpu_ = false;               ///< With OpenGL.
    bool interrupted_ = false;
    Governor gpu_governor_{{}};
    Governor cpu_governor_{{{0s}}};
    TimePoint next_choice_;

    Frame staged_;
    Frame current_;  ///< Under way if `next_slice_` is above zero.
    std::size_t next_slice_ = 0;
    WorkRecord inference_;
    WorkRecord staging_, current_staging_;  ///< Of `staged_` and of `current_`.
    TimePoint inferred_;
    std::optional<Launch> launch_;
    std::optional<CloseUps> close_ups_;
    bool in_close_up_ = false;  ///< What is staged or under way is a crop of `current_`.
    TimePoint pass_start_;
    Duration hand_over_time_ = 200us, mapping_time_ = 400us;
    bool warned_oversized_ = false, warned_overflow_ = false;
};

}  // namespace

std::unique_ptr<Observer> observe_with(Detectors detectors, bool close_ups) {
    return std::make_unique<ModelObserver>(std::move(detectors), close_ups);
}

}  // namespace followspot
