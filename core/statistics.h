#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/time.h"

namespace followspot {

/// `count` samples of the value `ms`. A distribution is a list of these in rising order.
struct Tally {
    double ms = 0;
    std::uint64_t count = 0;
};

struct Summary {
    std::uint64_t count = 0;
    double mean_ms = 0;
    double p50_ms = 0;
    double p99_ms = 0;
    double max_ms = 0;
    double slowest_1_percent_ms = 0;  ///< The mean of that share of the samples, rounded up to whole samples.
    double slowest_01_percent_ms = 0;
};

/// Percentiles interpolate linearly between neighbouring samples. All zero for no samples.
Summary summarise(std::span<const Tally> distribution);

/// The exact summary of a list of samples.
Summary summarise_samples(std::vector<double> samples_ms);

/// Frames a second for a frame time; zero for zero.
inline double fps(double frame_ms) {
    return frame_ms > 0 ? 1000 / frame_ms : 0;
}

/// Any number of durations in fixed memory. Mean and maximum are exact; percentiles are within 0.3%.
class Histogram {
public:
    Histogram();

    void add(Duration time);
    std::vector<Tally> distribution() const;
    Summary summary() const;

private:
    struct Bin {
        std::uint64_t count = 0;
        double sum_ms = 0;
    };
    std::vector<Bin> bins_;
    double max_ms_ = 0;
};

}  // namespace followspot
