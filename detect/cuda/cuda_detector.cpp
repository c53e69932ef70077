#include "detect/cuda/cuda_detector.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/error.h"
#include "detect/cuda/choices.h"
#include "detect/cuda/frame_uploader.h"
#include "detect/cuda/schedule.h"
#include "detect/cuda/tuner.h"
#include "world/silhouette.h"

namespace followspot {
namespace {

// Shorter slices fill a gap better, and each costs a few microseconds.
constexpr Duration slice_target = 250us;
constexpr Duration small_task = 5us;
constexpr int first_with_fp16 = 75, first_with_overlap = 90;

Queue make_queue(cudaStream_t stream, Precision precision, const CudaDevice& device, const KernelFeatures& features) {
    const bool has_fp16 = features.architecture >= first_with_fp16;
    if (precision == Precision::fp16 && !has_fp16) fail("FP16 needs a Turing card or later, and a build for it");
    const bool suits = precision == Precision::automatic && has_tensor_cores(device.name, device.capability);
    return {stream, has_fp16 && (suits || precision == Precision::fp16), features.architecture >= first_with_overlap,
            static_cast<int>(device.shared_memory_bytes), device.multiprocessors};
}

class Executor final : public CudaDetector {
public:
    Executor(std::shared_ptr<const Model> model, const CudaOptions& options)
        : model_(std::move(model)),
          device_(use_cuda_device(options.device)),
          features_(features_of_code(options.turn)),
          queue_(make_queue(stream_.get(), options.precision, device_, features_)),
          network_(model_->graph, model_->outputs(), queue_, *options.shared) {
        options.turn(slice_target, [&] {
            network_.clear(queue_.stream);
            check(cudaMemsetAsync(device_result_.get(), 0, sizeof(DetectionBlock), queue_.stream), "clearing memory");
            synchronise(queue_.stream);
        });
        tuning_ = options.shared->get<std::vector<TunedStep>>(network_.key() + " tuning", [&] {
            return std::make_shared<const std::vector<TunedStep>>(tune(network_, queue_, device_, features_, options));
        });
        add_network_tasks();
        add_decoding_tasks();
        Executor::stage(make_frame({1, 1}, 1, {0}), {});
        uploader_.begin_reading(queue_.stream);
        const GraphTimer timer(queue_.stream, options.turn);
        capture_slices(timer);
        capture_whole(timer);
    }

    SliceCosts costs() const override { return costs_; }

    void prepare_for(DetailNeed& need) override { uploader_.prepare_for(need); }

    void stage(const Frame& frame, const DetectOptions& options) override {
        uploader_.upload(frame, model_->fit(frame.size), options);
    }

    bool can_stage() const override { return next_slice_ == 0 || next_slice_ >= input_slices_; }

    void launch(std::size_t first, std::size_t count) override {
        const bool whole = count == slices_.size();
        times_.resize(whole ? 1 : count);
        if (first == 0) uploader_.begin_reading(run_stream_);
        record(marks_[0], run_stream_);
        for (std::size_t i = 0; i < times_.size(); ++i) {
            launch_graph(whole ? whole_ : slices_[first + i], run_stream_);
            record(marks_[i + 1], run_stream_);
            if (whole || first + i + 1 == input_slices_) uploader_.end_reading(run_stream_);
        }
        next_slice_ = first + count;
    }

    std::optional<std::span<const Duration>> finished() override {
        if (!has_passed(marks_[times_.size()])) return std::nullopt;
        for (std::size_t i = 0; i < times_.size(); ++i) times_[i] = elapsed(marks_[i], marks_[i + 1]);
        return times_;
    }

    const DetectionBlock& result() const override { return *static_cast<const DetectionBlock*>(host_result_.get()); }
    const DetectionBlock* device_result() const override {
        return static_cast<const DetectionBlock*>(device_result_.get());
    }
    std::vector<float> read_output(TensorId tensor) override { return network_.download(tensor, run_stream_); }

    void download_result(DetectionBlock& to) override {
        check(cudaMemcpyAsync(&to, device_result(), sizeof to, cudaMemcpyDeviceToHost, run_stream_), "reading masks");
        synchronise(run_stream_);
    }

    std::string description() const override { return device_.name + (queue_.half ? ", FP16" : ", FP32"); }

    void use_default_stream(bool use) override { run_stream_ = use ? cudaStreamLegacy : stream_.get(); }

    std::vector<KernelProfile> profile() const override {
        std::vector<KernelProfile> kernels;
        for (std::size_t step = 1; step < tuning_->size(); ++step) {
            kernels.push_back(
                {network_.describe(step) +
                     (queue_.half && network_.is_dense(step) ? ": " + describe((*tuning_)[step].choice) : ""),
                 (*tuning_)[step].time});
        }
        return kernels;
    }

    Duration time_network() override {
        if (!layers_only_)
            layers_only_ = capture_tasks(queue_, tasks_, 1, static_cast<int>(tuning_->size()) + 1, side_by_side_);
        // The arena reuses the input's memory, so the image is put there again.
        uploader_.begin_reading(queue_.stream);
        tasks_[0].launch(queue_, tasks_[0].pixels);
        synchronise(queue_.stream);
        return GraphTimer(queue_.stream, CudaOptions().turn).time(layers_only_, {}, 1);
    }

private:
    KernelFeatures features_of_code(const GpuTurn& turn) const {
        KernelFeatures features;
        turn(small_task, [&] { features = kernel_features(stream_.get()); });
        return features;
    }

    DecodeState* state() const { return static_cast<DecodeState*>(state_.get()); }

    void add_network_tasks() {
        const Preprocessing& how = model_->preprocessing;
        const InputArgs input{uploader_.frame_args(), state(), network_.tensor(0), {}, how.bgr, how.scale, how.padding};
        const auto fill_input = [input](const Queue& queue, PixelRange pixels) {
            InputArgs part = input;
            part.pixels = pixels;
            launch_input(queue, part);
        };
        tasks_.push_back({fill_input, network_.args(0).pixels, scan_time(model_->input().pixels() * chunk)});
        for (std::size_t index = 1; index < tuning_->size(); ++index) {
            const Step& step = network_.plan().steps[index];
            const auto layer = [this, index](const Queue& queue, PixelRange pixels) {
                network_.launch_step(queue, index, pixels, (*tuning_)[index].choice);
            };
            tasks_.push_back({layer, network_.args(index).pixels, (*tuning_)[index].time, step.lane, step.after});
        }
    }

    /// A first guess for a pass over this many values; slices are measured once they are cut.
    Duration scan_time(std::int64_t values) const { return small_task + 1ns * (values / 4 / device_.multiprocessors); }

    void add_decoding_tasks() {
        const auto view = [&](const Field& field) {
            const DeviceTensor tensor = network_.tensor(field.tensor);
            const void* first = static_cast<const char*>(tensor.data) + field.channel * (queue_.half ? 2 : 4);
            return FieldView<float>{static_cast<const float*>(first), tensor.pitch, 1};
        };
        const auto upload = [&]<typename T>(DeviceMemory& memory, const std::vector<T>& values) {
            memory = allocate_device(values.size() * sizeof(T));
            check(cudaMemcpyAsync(memory.get(), values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice,
                                  queue_.stream),
                  "uploading the head");
            return static_cast<const T*>(memory.get());
        };
        const std::vector<LevelView<float>> levels =
            model_->level_views<float>(view, upload(origins_, model_->origins));
        const DecodeArgs args{model_->format,
                              upload(levels_, levels),
                              static_cast<int>(levels.size()),
                              levels.back().first_cell + levels.back().grid.width * levels.back().grid.height,
                              model_->prototype_view<float>(view),
                              state(),
                              static_cast<DetectionBlock*>(device_result_.get())};

        std::vector<int> unread(tasks_.size());
        std::iota(unread.begin(), unread.end(), 0);
        for (const Task& task : tasks_)
            std::erase_if(unread, [&](int index) { return std::ranges::count(task.after, index) > 0; });
        const int lane = tasks_.back().lane;
        const auto then = [&](Duration time, auto launcher) {
            tasks_.push_back({[launcher](const Queue& queue, PixelRange) { launcher(queue); },
                              {},
                              time,
                              lane,
                              std::exchange(unread, {})});
        };
        then(scan_time(std::int64_t{args.cells} * args.format.classes),
             [args](const Queue& queue) { launch_scoring(queue, args); });
        for (int pass = 0; pass < ranking_passes; ++pass)
            then(small_task, [args, pass](const Queue& queue) { launch_ranking(queue, args, pass); });
        then(4 * small_task, [args](const Queue& queue) { launch_suppression(queue, args); });
        if (args.format.mask_coefficients > 0)
            then(4 * small_task, [args](const Queue& queue) { launch_masks(queue, args); });
        const std::size_t masks = args.format.mask_coefficients > 0 ? max_copied_masks * sizeof(Mask::cells) : 0;
        const std::size_t bytes = args.format.keypoints > 0 || masks > 0 ? offsetof(DetectionBlock, masks) + masks
                                                                         : offsetof(DetectionBlock, keypoints);
        then(masks > 0 ? 4 * small_task : small_task, [this, bytes](const Queue& queue) {
            check(
                cudaMemcpyAsync(host_result_.get(), device_result_.get(), bytes, cudaMemcpyDeviceToHost, queue.stream),
                "fetching boxes");
        });
    }

    void capture_slices(const GraphTimer& timer) {
        int input_pixels_left = tasks_[0].pixels.end;
        marks_.push_back(make_event(EventUse::timing));
        for (const std::vector<Task>& slice : cut_into_slices(tasks_, slice_target)) {
            if (input_pixels_left > 0) ++input_slices_;
            input_pixels_left -= slice[0].pixels.end - slice[0].pixels.begin;
            slices_.push_back(capture_tasks(queue_, slice, 0, static_cast<int>(slice.size()), false));
            marks_.push_back(make_event(EventUse::timing));
            costs_.slices.push_back(total_time(slice));
        }
        // Whole passes, since a slice may overwrite its own input. The first also uploads the graphs.
        for (int pass = 0; pass < 2; ++pass) {
            for (std::size_t i = 0; i < slices_.size(); ++i)
                costs_.slices[i] = timer.time(slices_[i], 2 * costs_.slices[i], 1);
        }
    }

    void capture_whole(const GraphTimer& timer) {
        const auto count = static_cast<int>(tasks_.size());
        whole_ = capture_tasks(queue_, tasks_, 0, count, false);
        costs_.whole = std::reduce(costs_.slices.begin(), costs_.slices.end());
        if (costs_.whole > short_network) return;
        constexpr int runs = 5;
        costs_.whole = timer.time(whole_, costs_.whole, runs);
        GraphExec branched = capture_tasks(queue_, tasks_, 0, count, true);
        const Duration time = timer.time(branched, costs_.whole, runs);
        side_by_side_ = time < costs_.whole;
        if (!side_by_side_) return;
        whole_ = std::move(branched);
        costs_.whole = time;
    }

    std::shared_ptr<const Model> model_;
    CudaDevice device_;
    Stream stream_ = make_stream(StreamPriority::lowest);
    cudaStream_t run_stream_ = stream_.get();
    KernelFeatures features_;
    Queue queue_;
    DeviceNetwork network_;
    FrameUploader uploader_;
    DeviceMemory state_ = allocate_device(sizeof(DecodeState));
    DeviceMemory levels_, origins_;
    DeviceMemory device_result_ = allocate_device(sizeof(DetectionBlock));
    PinnedMemory host_result_ = allocate_pinned(sizeof(DetectionBlock));

    std::shared_ptr<const std::vector<TunedStep>> tuning_;
    std::vector<Task> tasks_;  ///< The plan's steps, then the decoding.
    std::vector<GraphExec> slices_;
    std::size_t input_slices_ = 0;  ///< How many read the staged frame.
    GraphExec whole_;
    GraphExec layers_only_;
    bool side_by_side_ = false;
    SliceCosts costs_;

    std::size_t next_slice_ = 0;
    std::vector<Event> marks_;
    std::vector<Duration> times_;
};

}  // namespace

std::unique_ptr<CudaDetector> make_cuda_detector(std::shared_ptr<const Model> model, const CudaOptions& options) {
    return std::make_unique<Executor>(std::move(model), options);
}

}  // namespace followspot
