#include "show/timecode.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

/// Drop-frame timecode leaves out the first two numbers of each minute but every tenth.
constexpr int dropped = 2;

bool is_dropped(const Timecode& timecode, TimecodeRate rate) {
    return rate == TimecodeRate::drop_frame && timecode.minutes % 10 != 0 && timecode.seconds == 0 &&
           timecode.frames < dropped;
}

double frame_s(TimecodeRate rate) {
    return (rate == TimecodeRate::drop_frame ? 1.001 : 1.0) / frames_per_second(rate);
}

}  // namespace

const char* rate_name(TimecodeRate rate) {
    return std::array{"24", "25", "29.97 drop", "30"}[static_cast<std::size_t>(rate)];
}

int frames_per_second(TimecodeRate rate) {
    return std::array{24, 25, 30, 30}[static_cast<std::size_t>(rate)];
}

Duration frame_length(TimecodeRate rate) {
    return from_seconds(frame_s(rate));
}

Timecode parse_timecode(std::string_view typed) {
    std::string plain(trimmed(typed));
    std::ranges::replace_if(plain, [](char letter) { return letter == ';' || letter == '.'; }, ':');
    std::vector<int> numbers;
    for (const std::string_view field : split(plain, ':')) {
        const bool is_plain = field.size() <= 2 && field.find_first_not_of("0123456789") == std::string_view::npos;
        numbers.push_back(is_plain ? static_cast<int>(parse_number(field).value_or(-1)) : -1);
    }
    if (numbers.size() == 3 && typed.find_first_of(";.") == std::string_view::npos) numbers.push_back(0);
    if (numbers.size() != 4 || !exists({numbers[0], numbers[1], numbers[2], numbers[3]}, TimecodeRate::smpte))
        fail(excerpt(typed), " is not a timecode such as 01:00:30:12");
    return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

std::string timecode_text(const Timecode& timecode) {
    std::string words;
    for (const int number : {timecode.hours, timecode.minutes, timecode.seconds, timecode.frames})
        words += text(words.empty() ? "" : ":", number / 10, number % 10);
    return words;
}

bool exists(const Timecode& timecode, TimecodeRate rate) {
    const auto below = [](int number, int end) { return number >= 0 && number < end; };
    return below(timecode.hours, 24) && below(timecode.minutes, 60) && below(timecode.seconds, 60) &&
           below(timecode.frames, frames_per_second(rate)) && !is_dropped(timecode, rate);
}

Duration time_of(Timecode timecode, TimecodeRate rate) {
    if (is_dropped(timecode, rate)) timecode.frames = dropped;
    const int minutes = timecode.hours * 60 + timecode.minutes, fps = frames_per_second(rate);
    const int skipped = rate == TimecodeRate::drop_frame ? dropped * (minutes - minutes / 10) : 0;
    const int frame = (minutes * 60 + timecode.seconds) * fps + std::min(timecode.frames, fps) - skipped;
    return from_seconds(frame * frame_s(rate));
}

Timecode timecode_at(Duration time, TimecodeRate rate) {
    constexpr double rounding = 1e-6;
    constexpr int short_minute = 60 * 30 - dropped, ten_minutes = 10 * short_minute + dropped;
    auto frame = static_cast<int>(std::floor(std::max(to_seconds(time), 0.0) / frame_s(rate) + rounding));
    if (rate == TimecodeRate::drop_frame)
        frame += dropped * (frame / ten_minutes * 9 + std::max(frame % ten_minutes - dropped, 0) / short_minute);
    const int fps = frames_per_second(rate), seconds = frame / fps;
    return {seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, frame % fps};
}

}  // namespace followspot
