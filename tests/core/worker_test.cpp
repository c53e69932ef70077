#include "core/worker.h"

#include "tests/support/files.h"

namespace followspot::test {
namespace {

TEST(Worker, AStepThatThrowsIsReportedAndTheNextOneRuns) {
    std::atomic<int> steps = 0;
    std::atomic<bool> broken = true;
    const Worker worker("test", [&] {
        ++steps;
        if (broken) fail("it broke");
        std::this_thread::sleep_for(1ms);
    });
    EXPECT_TRUE(eventually([&] { return steps > 3 && worker.failure() == "it broke"; }));
    broken = false;
    EXPECT_TRUE(eventually([&] { return worker.failure().empty(); }));
}

TEST(Worker, AFailureInSettingUpIsThrownAndOneInCleaningUpEndsNothing) {
    const auto run = [](const std::function<void(const Worker::Repeat&)>& body) {
        return error_from([&] { const Worker worker("test", Worker::Urgency::normal, body); });
    };
    EXPECT_EQ(run([](const Worker::Repeat&) { fail("no context"); }), "no context");
    EXPECT_EQ(run([](const Worker::Repeat& repeat) {
                  repeat([] { std::this_thread::yield(); });
                  fail("too late to matter");
              }),
              "no error");
}

}  // namespace
}  // namespace followspot::test
