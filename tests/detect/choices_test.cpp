#include "detect/cuda/choices.h"

#include <gmock/gmock.h>

#include "tests/support/files.h"

namespace followspot::test {
namespace {

TEST(CudaChoices, TuringCardsWithNoTensorCoresAreKnownByName) {
    for (const char* name : {"NVIDIA GeForce GTX 1660 SUPER", "NVIDIA GeForce MX450", "NVIDIA T400", "Quadro T1000"})
        EXPECT_FALSE(has_tensor_cores(name, 75)) << name;
    for (const char* name : {"NVIDIA GeForce RTX 2060", "Quadro RTX 4000", "Tesla T4"})
        EXPECT_TRUE(has_tensor_cores(name, 75)) << name;
    EXPECT_TRUE(has_tensor_cores("NVIDIA H100 80GB HBM3", 90));
    EXPECT_FALSE(has_tensor_cores("NVIDIA GeForce GTX 1080", 61));
}

TEST(CudaChoices, ARefusedVariantIsPassedOverButAFailedGpuIsNot) {
    bool is_broken = false;
    const auto measure = [&](std::size_t index) -> Duration {
        if (is_broken) fail("an illegal address");
        if (index == 2) fail("the cluster does not fit");
        return index == 3 ? 5us : 20us;
    };
    const std::array<std::size_t, 4> others{1, 2, 3, 4};
    std::vector<std::size_t> order;
    for (const TimedVariant& variant : ranked_variants({0, 10us}, others, measure)) order.push_back(variant.index);
    EXPECT_THAT(order, testing::ElementsAre(3, 0, 1, 4));
    is_broken = true;
    EXPECT_EQ(error_from([&] { ranked_variants({0, 10us}, others, measure); }), "an illegal address");
}

}  // namespace
}  // namespace followspot::test
