// Also built with ThreadSanitizer.

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "core/gpu_turns.h"
#include "core/mailbox.h"
#include "world/frame.h"

namespace followspot::test {
namespace {

constexpr int count = 100000;

TEST(HandOver, AMailboxNeverTearsOrGoesBack) {
    Mailbox<std::array<int, 64>> mailbox;
    const std::jthread writer([&] {
        for (int number = 1; number <= count; ++number) {
            mailbox.draft().fill(number);
            mailbox.publish();
        }
    });
    for (int last = 0; last < count;) {
        const std::array<int, 64>& value = mailbox.read();
        ASSERT_GE(value[0], last);
        last = value[0];
        ASSERT_EQ(std::ranges::count(value, last), 64);
    }
}

TEST(HandOver, AQueueKeepsItsOrderAndCountsWhatItDrops) {
    BoundedQueue<int> queue(16);
    std::atomic<bool> done = false;
    const std::jthread writer([&] {
        for (int number = 1; number <= count; ++number) queue.push(number);
        done = true;
    });
    int last = 0, taken = 0;
    for (bool ended = false; !ended;) {
        ended = done;
        for (; const std::optional<int> number = queue.pop(); ++taken) {
            ASSERT_GT(*number, last);
            last = *number;
        }
    }
    EXPECT_EQ(taken + queue.dropped(), count);
}

TEST(HandOver, AGapIsReadWhole) {
    GapBoard board;
    const std::jthread writer([&] {
        for (int number = 1; number <= count; ++number) {
            const TimePoint time = TimePoint() + number * 1ms;
            board.post({time, time, time, time});
        }
    });
    for (Gap gap; gap.open < TimePoint() + count * 1ms;) {
        gap = board.read();
        ASSERT_TRUE(gap.open == gap.close && gap.open == gap.next_open && gap.open == gap.vblank);
    }
}

TEST(HandOver, TheNewestFrameWinsAndKeepsItsPixels) {
    constexpr std::uint64_t frames = 5000;
    NewestFrame newest;
    const std::jthread capture([&] {
        for (std::uint64_t number = 1; number <= frames; ++number)
            newest.put(make_frame({4, 4}, 1, std::vector<std::uint8_t>(16, number % 256)));
    });
    for (std::uint64_t last = 0; last < frames;) {
        newest.wait_for_newer(last, Clock::now() + 60s);
        const Frame frame = newest.get();
        ASSERT_GT(frame.number, last);
        last = frame.number;
        ASSERT_EQ(frame.row(3)[3], last % 256);
    }
}

TEST(HandOver, OnlyObserversThatBothShareHaveTheGpuTogether) {
    for (const bool first_shares : {false, true}) {
        for (const bool second_shares : {false, true}) {
            GpuTurns turns;
            const GpuTurns::Turn first = turns.try_take(first_shares);
            ASSERT_TRUE(first);
            std::jthread([&] { EXPECT_EQ(bool(turns.try_take(second_shares)), first_shares && second_shares); }).join();
        }
    }
}

TEST(HandOver, TheLoaderAndInferenceNeverHaveTheGpuTogether) {
    GpuTurns turns;
    int unguarded = 0, inferences = 0;
    std::atomic<bool> loaded = false;
    std::jthread loader([&] {
        for (int i = 0; i < 2000; ++i) turns.run_in_gap(1ms, [&] { ++unguarded; });
        loaded = true;
    });
    while (!loaded) {
        if (const GpuTurns::Turn turn = turns.try_take(inferences % 2 == 0)) {
            ++unguarded;
            ++inferences;
        }
    }
    loader.join();
    EXPECT_EQ(unguarded, 2000 + inferences);
}

}  // namespace
}  // namespace followspot::test
