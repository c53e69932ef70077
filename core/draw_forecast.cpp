#include "core/draw_forecast.h"

#include <algorithm>
#include <utility>

namespace followspot {
namespace {

// A larger margin survives a later wake-up; all of it is latency that prediction has to cover.
constexpr Duration margin = 900us;
// The median of the peaks of such spans is near the 99th percentile at a projector's rates.
constexpr Duration span = 500ms;
constexpr Duration first_fear = 15s, longest_fear = 2min;

}  // namespace

DrawForecast::DrawForecast(Duration first) : usual_(first) {}

void DrawForecast::add(Duration draw, Duration period, TimePoint now, bool excused) {
    if (span_end_ == TimePoint()) span_end_ = now + span;
    const bool is_settled = spans_ >= peaks_.size();
    // No lead would have saved a draw that is longer than a period.
    if (is_settled && !excused && draw > usual_ + margin && draw <= period) {
        const Duration since = now - stall_at_;
        if (since > longest_fear) {
            fear_ = first_fear;
        } else if (since > span * std::ssize(peaks_)) {
            fear_ = std::min(2 * std::max(fear_, since), longest_fear);
        }
        stall_ = std::max(stall_, draw);
        stall_at_ = now;
    }
    if (now - stall_at_ > fear_) stall_ = {};
    peak_ = std::max(peak_, draw);
    if (now < span_end_) return;
    span_end_ = now + span;
    peaks_[spans_++ % peaks_.size()] = std::exchange(peak_, {});
    if (spans_ < peaks_.size()) return;
    auto sorted = peaks_;
    std::ranges::sort(sorted);
    usual_ = sorted[sorted.size() / 2];
    // What has become usual is no stall, and may go as quickly as it came.
    if (stall_ <= usual_ + margin / 4) stall_ = {};
}

Duration DrawForecast::allowance() const {
    const Duration newest = spans_ > 0 ? peaks_[(spans_ - 1) % peaks_.size()] : Duration();
    // A slow draw counts at once, but with less of the margin, or the noise of single draws would add to it.
    return std::max({usual_ + margin, stall_ + margin, std::max(peak_, newest) + margin / 2});
}

}  // namespace followspot
