#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace followspot {

struct FrameLog {
    std::string stream;  ///< Which program's frames these are, if the log holds several.
    std::vector<double> frame_times_ms;
    std::optional<std::uint64_t> missed;  ///< Only our own logs count them.
};

/// Reads our own frame log, or one from PresentMon, CapFrameX, OCAT or MangoHud. Of several swap chains it takes the
/// one with the most frames. Throws, naming the line.
FrameLog parse_frame_log(std::string_view content);

}  // namespace followspot
