#include <gtest/gtest.h>

#include <random>

#include "tests/fuzz/importers.h"
#include "tests/fuzz/protocols.h"
#include "tests/support/files.h"
#include "tests/support/onnx_builder.h"

namespace followspot::test {
namespace {

TEST(Fuzz, EveryKeptInputIsImportedOrRefused) {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(FOLLOWSPOT_SOURCE "/tests/fuzz/inputs")) {
        EXPECT_NO_THROW(try_importing(contents(entry.path()))) << entry.path();
        ++count;
    }
    EXPECT_GT(count, 0);
}

TEST(Fuzz, EveryKeptRunOfPacketsIsTakenOrRefused) {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(FOLLOWSPOT_SOURCE "/tests/fuzz/packets")) {
        EXPECT_NO_THROW(try_receiving(contents(entry.path()))) << entry.path();
        ++count;
    }
    EXPECT_GT(count, 0);
}

TEST(Fuzz, DamagedOnnxFilesAreImportedOrRefused) {
    const std::string whole = tiny_onnx({.dynamic = true, .half = true});
    std::minstd_rand random;
    for (int trial = 0; trial < 2000; ++trial) {
        std::string damaged = whole;
        damaged[random() % damaged.size()] = static_cast<char>(random() % 16);
        EXPECT_NO_THROW(try_importing(damaged)) << trial;
    }
}

}  // namespace
}  // namespace followspot::test
