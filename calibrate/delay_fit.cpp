#include "calibrate/delay_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace followspot {
namespace {

constexpr double bin_ms = 0.1, shortest_ramp_ms = 0.5;
constexpr int readout_steps = 20;

struct Range {
    double low = INFINITY, high = -INFINITY;

    void include(double value) { *this = {std::min(low, value), std::max(high, value)}; }
    double middle() const { return (low + high) / 2; }
    double radius() const { return (high - low) / 2; }
};

/// A row's share of the new picture rises evenly during `ramp_ms`: the exposure, and the projector's own response.
struct Shutter {
    double ramp_ms, readout_ms;
};

class Contradictions {
public:
    Contradictions(std::span<const DelaySample> samples, double interval_ms, double tolerance_ms)
        : samples_(samples), tolerance_ms_(tolerance_ms) {
        for (const DelaySample& sample : samples) {
            delays_.include(to_ms(sample.since_vblank) - interval_ms);
            delays_.include(to_ms(sample.since_vblank));
            middle_row_ += sample.row / static_cast<double>(samples.size());
        }
    }

    /// Delays are those of this row, where they depend least on the readout.
    double middle_row() const { return middle_row_; }
    double delay_ms(std::size_t bin) const { return delays_.low + bin_ms * static_cast<double>(bin); }

    /// For each bin of delay, how many samples rule it out.
    std::vector<int> count(const Shutter& shutter) const {
        // A band has a height, and the shutters that are tried have gaps between them.
        constexpr double row_tolerance = 0.02;
        const double slack_ms =
            tolerance_ms_ + row_tolerance * std::abs(shutter.readout_ms) + shortest_ramp_ms / 2 + bin_ms;
        const double bins = std::ceil(2 * delays_.radius() / bin_ms) + 1;
        const auto bin_of = [&](double ms) {
            return static_cast<std::size_t>(std::clamp((ms - delays_.low) * (1 / bin_ms) + 1, 0.0, bins));
        };
        std::vector<int> counts(static_cast<std::size_t>(bins) + 1);
        for (const DelaySample& sample : samples_) {
            const double time_ms = to_ms(sample.since_vblank) + shutter.readout_ms * (sample.row - middle_row_);
            // A camera's tone curve is not known, but it cannot move the point at which both stripes are alike.
            const double past_half = std::clamp(sample.share - 0.5, -0.5, 0.5),
                         doubt = 0.03 + 0.08 * std::abs(past_half);
            if (past_half + doubt < 0.5) {
                ++counts.front();
                --counts[bin_of(time_ms - (past_half + doubt) * shutter.ramp_ms - slack_ms)];
            }
            if (past_half - doubt > -0.5) ++counts[bin_of(time_ms - (past_half - doubt) * shutter.ramp_ms + slack_ms)];
        }
        counts.pop_back();
        std::partial_sum(counts.begin(), counts.end(), counts.begin());
        return counts;
    }

private:
    std::span<const DelaySample> samples_;
    double tolerance_ms_;
    Range delays_;
    double middle_row_ = 0;
};

}  // namespace

/// A camera that keeps step sees every change at the same moment of its frame. A mix of both pictures then still
/// narrows the delay down, but by how much depends on a shutter that is not known. So every shutter is tried.
DelayMeasurement fit_delay(std::span<const DelaySample> samples, Duration frame_interval, Duration tolerance) {
    constexpr double ramp_growth = 1.15, clear_readout_ms = 4;
    constexpr int ramp_steps = 39;
    const Contradictions contradictions(samples, to_ms(frame_interval), to_ms(tolerance));
    std::vector<std::pair<Shutter, int>> fewest;
    for (int ramp = 0; ramp < ramp_steps; ++ramp) {
        // A projector that scans its picture adds to the readout or takes from it, as the two are turned.
        for (int step = -readout_steps; step <= readout_steps; ++step) {
            const Shutter shutter{shortest_ramp_ms * std::pow(ramp_growth, ramp),
                                  to_ms(frame_interval) * step / readout_steps};
            fewest.emplace_back(shutter, std::ranges::min(contradictions.count(shutter)));
        }
    }
    // The more samples contradict even the best fit, the less a few more say against another.
    const int least = std::ranges::min(fewest, {}, &std::pair<Shutter, int>::second).second, allowed = least * 3 / 2;
    Range delays, readouts;
    for (const auto& [shutter, count] : fewest) {
        if (count > allowed) continue;
        readouts.include(shutter.readout_ms);
        const std::vector<int> counts = contradictions.count(shutter);
        for (std::size_t bin = 0; bin < counts.size(); ++bin) {
            if (counts[bin] <= allowed) delays.include(contradictions.delay_ms(bin));
        }
    }
    if (readouts.radius() > clear_readout_ms) return {from_ms(delays.middle()), from_ms(delays.radius())};
    const double off_centre = contradictions.middle_row() - 0.5;
    return {from_ms(delays.middle() + readouts.middle() * off_centre),
            from_ms(delays.radius() + readouts.radius() * std::abs(off_centre)), from_ms(readouts.middle())};
}

}  // namespace followspot
