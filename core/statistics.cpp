#include "core/statistics.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace followspot {
namespace {

constexpr int bins_per_octave = 256;
constexpr int octaves = 28;
constexpr double smallest_ms = 0.001;

double value_at(std::span<const Tally> distribution, std::uint64_t rank) {
    for (const Tally& tally : distribution) {
        if (rank < tally.count) return tally.ms;
        rank -= tally.count;
    }
    return distribution.back().ms;
}

double percentile(std::span<const Tally> distribution, std::uint64_t count, double share) {
    const double position = share * static_cast<double>(count - 1);
    const auto below = static_cast<std::uint64_t>(position);
    return std::lerp(value_at(distribution, below), value_at(distribution, below + 1), position - std::floor(position));
}

double mean_of_slowest(std::span<const Tally> distribution, std::uint64_t wanted) {
    double sum = 0;
    std::uint64_t left = wanted;
    for (const Tally& tally : distribution | std::views::reverse) {
        const std::uint64_t taken = std::min(left, tally.count);
        sum += tally.ms * static_cast<double>(taken);
        left -= taken;
    }
    return sum / static_cast<double>(wanted);
}

}  // namespace

Summary summarise(std::span<const Tally> distribution) {
    std::uint64_t count = 0;
    for (const Tally& tally : distribution) count += tally.count;
    if (count == 0) return {};
    return {.count = count,
            .mean_ms = mean_of_slowest(distribution, count),
            .p50_ms = percentile(distribution, count, 0.5),
            .p99_ms = percentile(distribution, count, 0.99),
            .max_ms = distribution.back().ms,
            .slowest_1_percent_ms = mean_of_slowest(distribution, (count + 99) / 100),
            .slowest_01_percent_ms = mean_of_slowest(distribution, (count + 999) / 1000)};
}

Summary summarise_samples(std::vector<double> samples_ms) {
    std::ranges::sort(samples_ms);
    std::vector<Tally> distribution;
    distribution.reserve(samples_ms.size());
    for (const double ms : samples_ms) distribution.push_back({ms, 1});
    return summarise(distribution);
}

Histogram::Histogram() : bins_(bins_per_octave * octaves) {}

void Histogram::add(Duration time) {
    const double ms = to_ms(time);
    const auto index = static_cast<std::size_t>(std::log2(std::max(1.0, ms / smallest_ms)) * bins_per_octave);
    Bin& bin = bins_[std::min(index, bins_.size() - 1)];
    ++bin.count;
    bin.sum_ms += ms;
    max_ms_ = std::max(max_ms_, ms);
}

std::vector<Tally> Histogram::distribution() const {
    std::vector<Tally> tallies;
    for (const Bin& bin : bins_) {
        if (bin.count > 0) tallies.push_back({bin.sum_ms / static_cast<double>(bin.count), bin.count});
    }
    return tallies;
}

Summary Histogram::summary() const {
    Summary result = summarise(distribution());
    result.max_ms = max_ms_;
    return result;
}

}  // namespace followspot
