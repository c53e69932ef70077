#include "detect/cuda/schedule.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace followspot {
namespace {

/// Streams exist here only while a graph is captured, to give it its branches.
void enqueue_side_by_side(const Queue& queue, std::span<const Task> tasks, int begin, int end) {
    const auto mark = [](cudaStream_t stream) {
        Event event = make_event(EventUse::ordering);
        record(event, stream);
        return event;
    };
    const Event start = mark(queue.stream);
    std::map<int, Stream> lanes;
    std::map<int, Event> done;
    for (int index = begin; index < end; ++index) {
        const Task& task = tasks[index];
        Stream& lane = lanes[task.lane];
        if (!lane) {
            lane = make_stream(StreamPriority::lowest);
            make_wait(lane.get(), start);
        }
        for (const int earlier : task.after) {
            if (earlier >= begin && tasks[earlier].lane != task.lane) make_wait(lane.get(), done.at(earlier));
        }
        Queue branch = queue;
        branch.stream = lane.get();
        task.launch(branch, task.pixels);
        done[index] = mark(lane.get());
    }
    for (const auto& [number, lane] : lanes) make_wait(queue.stream, mark(lane.get()));
}

}  // namespace

GraphExec capture_tasks(const Queue& queue, std::span<const Task> tasks, int begin, int end, bool side_by_side) {
    return capture(queue.stream, [&] {
        if (side_by_side) {
            enqueue_side_by_side(queue, tasks, begin, end);
            return;
        }
        for (const Task& task : tasks.subspan(begin, end - begin)) task.launch(queue, task.pixels);
    });
}

std::vector<std::vector<Task>> cut_into_slices(std::span<const Task> tasks, Duration target) {
    constexpr int whole_tiles = 768;  // A multiple of every gathering tile's pixels.
    const Duration longest = scaled(target, 1.25);
    std::vector<std::vector<Task>> slices(1);
    const auto append = [&](Task task) {
        if (!slices.back().empty() && total_time(slices.back()) + task.time > longest) slices.emplace_back();
        slices.back().push_back(std::move(task));
    };
    for (const Task& task : tasks) {
        const int pixels = task.pixels.end;
        if (task.time <= longest || pixels == 0) {
            append(task);
            continue;
        }
        const int part =
            round_up(divide_up(pixels, static_cast<int>(std::ceil(ratio(task.time, longest)))), whole_tiles);
        for (int begin = 0; begin < pixels; begin += part) {
            const int end = std::min(pixels, begin + part);
            append({task.launch, {begin, end}, scaled(task.time, 1.0 * (end - begin) / pixels)});
        }
    }
    return slices;
}

Duration total_time(std::span<const Task> tasks) {
    Duration total{};
    for (const Task& task : tasks) total += task.time;
    return total;
}

}  // namespace followspot
