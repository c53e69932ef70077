#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/frame_log.h"
#include "app/cli/number_rows.h"
#include "app/run/json.h"
#include "core/text.h"

namespace followspot {

void run_stats(const std::filesystem::path& log, double rate_hz, bool json, const Notify& notify) {
    constexpr std::uintmax_t limit_mib = 512;
    const std::string content = read_file_or_pipe(log, limit_mib);
    const FrameLog frames = about(log.string(), [&] { return parse_frame_log(content); });
    if (!frames.stream.empty())
        notify(Severity::info, "the log has several swap chains; showing the busiest, " + excerpt(frames.stream));
    const Summary summary = summarise_samples(frames.frame_times_ms);

    const double period_ms = rate_hz > 0 ? 1000 / rate_hz : summary.p50_ms;
    double estimated = 0;
    for (const double time_ms : frames.frame_times_ms)
        estimated += period_ms > 0 ? std::clamp(std::round(time_ms / period_ms) - 1, 0.0, 1e9) : 0;
    const Json result = frames_json(summary, frames.missed.value_or(static_cast<std::uint64_t>(estimated)));
    if (json) {
        std::cout << json_text(result) << '\n';
        return;
    }
    for (const auto& [key, value] : result.items())
        std::cout << key << std::string(11 - key.size(), ' ') << value << '\n';
}

}  // namespace followspot
