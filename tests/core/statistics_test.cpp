#include "core/statistics.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>

namespace followspot::test {
namespace {

TEST(Statistics, FollowTheirDefinitions) {
    std::vector<double> times(248, 8);
    times.insert(times.end(), {40, 20});
    const Summary summary = summarise_samples(times);
    EXPECT_EQ(summary.count, 250U);
    EXPECT_DOUBLE_EQ(summary.max_ms, 40);
    EXPECT_DOUBLE_EQ(summary.slowest_1_percent_ms, (40 + 20 + 8) / 3.0);
    EXPECT_DOUBLE_EQ(summary.slowest_01_percent_ms, 40);
    EXPECT_DOUBLE_EQ(summarise_samples({1, 2, 3, 10}).p50_ms, 2.5);
    EXPECT_EQ(fps(summarise_samples({}).max_ms), 0);
}

TEST(Statistics, AHistogramAgreesWithTheSamples) {
    EXPECT_TRUE(rc::check([] {
        Histogram histogram;
        std::vector<double> samples;
        for (const int microseconds :
             *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 60'000'000)))) {
            histogram.add(microseconds * 1us);
            samples.push_back(microseconds / 1000.0);
        }
        const Summary binned = histogram.summary(), exact = summarise_samples(samples);
        RC_ASSERT(binned.count == exact.count);
        for (const auto figure : {&Summary::mean_ms, &Summary::max_ms})
            RC_ASSERT(std::abs(binned.*figure / exact.*figure - 1) < 1e-9);
        for (const auto figure : {&Summary::p50_ms, &Summary::p99_ms, &Summary::slowest_1_percent_ms})
            RC_ASSERT(std::abs(binned.*figure / exact.*figure - 1) < 0.003);
    }));
}

}  // namespace
}  // namespace followspot::test
