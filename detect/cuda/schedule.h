#pragma once

#include <functional>
#include <span>
#include <vector>

#include "detect/cuda/kernels.h"
#include "gpu/cuda_objects.h"

namespace followspot {

/// One launch of a frame, with what has to come before it.
struct Task {
    std::function<void(const Queue&, PixelRange)> launch;
    PixelRange pixels;  ///< Empty if it cannot be done in parts.
    Duration time{};
    int lane = 0;
    std::vector<int> after;
};

/// A graph of the tasks from `begin` to `end`. Those before `begin` count as done. With `side_by_side` only
/// `after` and the lanes order them; without, they run one after another.
GraphExec capture_tasks(const Queue& queue, std::span<const Task> tasks, int begin, int end, bool side_by_side);

/// Groups tasks, in order, into runs of about `target`, and cuts a longer task into parts.
std::vector<std::vector<Task>> cut_into_slices(std::span<const Task> tasks, Duration target);

Duration total_time(std::span<const Task> tasks);

}  // namespace followspot
