#include "app/cli/frame_log.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "core/error.h"
#include "core/table.h"
#include "core/text.h"

namespace followspot {
namespace {

std::optional<std::size_t> time_column_of(const Table& table) {
    return table.column({"msbetweenpresents", "frametime"});
}

bool is_comment(const Line& line) {
    return line.text.starts_with("//");
}

}  // namespace

FrameLog parse_frame_log(std::string_view content) {
    std::vector<Line> lines = lines_of(content);
    std::erase_if(lines, is_comment);
    const auto header =
        std::ranges::find_if(lines, [](const Line& line) { return time_column_of(Table(line)).has_value(); });
    if (header == lines.end()) fail("no column is named MsBetweenPresents or FrameTime, so this is not a frame log");
    const Table table(*header);
    const std::size_t time_column = *time_column_of(table);
    const std::optional<std::size_t> missed_column = table.column({"missedrefreshes"}),
                                     fps_column = table.column({"fps"});
    const std::array stream_columns{table.column({"application"}), table.column({"processid"}),
                                    table.column({"swapchainaddress"})};

    // A program that is killed leaves its last row cut short.
    const bool is_cut = !content.ends_with('\n') && table.row(lines.back()).size() < table.row(*header).size();
    std::map<std::string, FrameLog> streams;
    for (const Line& line : std::span(header + 1, lines.end() - (is_cut ? 1 : 0))) {
        const Row row = table.row(line);
        if (row.is_blank() || row.field(time_column).empty() || lower_case(row.field(time_column)) == "na") continue;
        double time_ms = row.number(time_column);
        if (time_ms < 0) fail("line ", line.number, ": a frame time is negative");
        // Older versions of MangoHud log microseconds, which shows against their own frame rate.
        constexpr double between_the_units = 30000;
        if (fps_column && time_ms * row.number(*fps_column) > between_the_units) time_ms /= 1000;

        std::string name;
        for (const std::optional<std::size_t> column : stream_columns) {
            if (column) name += text(name.empty() ? "" : " ", row.field(*column));
        }
        FrameLog& log = streams[name];
        log.frame_times_ms.push_back(time_ms);
        if (missed_column)
            log.missed =
                log.missed.value_or(0) + static_cast<std::uint64_t>(std::clamp(row.number(*missed_column), 0.0, 1e9));
    }
    const auto largest =
        std::ranges::max_element(streams, {}, [](const auto& stream) { return stream.second.frame_times_ms.size(); });
    if (largest == streams.end()) fail("it holds no frames");
    if (streams.size() > 1) largest->second.stream = largest->first;
    return std::move(largest->second);
}

}  // namespace followspot
