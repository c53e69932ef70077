#include "gpu/driver_turn.h"

#include <glad/gl.h>

#include <atomic>
#include <utility>

#include "core/wait.h"

namespace followspot {
namespace {

/// Several times what a frame takes to send. Once two turns overlap, both run over, and so do all after them.
constexpr Duration longest_turn = 2ms;

/// One for the process, as the driver's lock is.
std::atomic<TimePoint> taken_until;

}  // namespace

void DriverTurn::take() {
    for (;;) {
        const TimePoint now = Clock::now();
        TimePoint before = taken_until;
        end_ = now + longest_turn;
        if (before <= now && taken_until.compare_exchange_strong(before, end_)) return;
    }
}

void DriverTurn::give_back() {
    TimePoint own = std::exchange(end_, {});
    taken_until.compare_exchange_strong(own, {});
}

void DriverTurn::finish(TimePoint expected) {
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    while (glClientWaitSync(fence, 0, 0) == GL_TIMEOUT_EXPIRED) {
        give_back();
        // Time for another to take its turn.
        for (const TimePoint end = Clock::now() + 5us; Clock::now() < end;) pause_for_event(expected);
        take();
    }
    glDeleteSync(fence);
    give_back();
}

}  // namespace followspot
