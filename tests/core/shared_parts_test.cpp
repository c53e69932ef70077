#include "core/shared_parts.h"

#include <future>

#include "tests/support/files.h"

namespace followspot::test {
namespace {

TEST(SharedParts, OneIsMadeForAllWhoAskAndLastsWhileAnyHoldsIt) {
    SharedParts shared;
    std::atomic<int> made = 0;
    const auto get = [&](const char* key) {
        return shared.get<int>(key, [&] { return std::make_shared<const int>(++made); });
    };
    std::vector<std::future<std::shared_ptr<const int>>> asking(8);
    for (auto& one : asking) one = std::async(std::launch::async, get, "model");
    std::vector<std::shared_ptr<const int>> held;
    held.reserve(asking.size());
    for (auto& one : asking) held.push_back(one.get());
    EXPECT_EQ(made, 1);
    EXPECT_EQ(*get("other"), 2);
    held.resize(1);
    EXPECT_EQ(*get("model"), 1);
    held.clear();
    EXPECT_EQ(*get("model"), 3);
}

TEST(SharedParts, AFailureIsNotKept) {
    SharedParts shared;
    const auto missing = []() -> std::shared_ptr<const int> { fail("no such file"); };
    EXPECT_EQ(error_from([&] { shared.get<int>("model", missing); }), "no such file");
    EXPECT_EQ(*shared.get<int>("model", [] { return std::make_shared<const int>(7); }), 7);
}

}  // namespace
}  // namespace followspot::test
