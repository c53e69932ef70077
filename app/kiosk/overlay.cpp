#include "app/kiosk/overlay.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace followspot {
namespace {

using Ink = std::array<std::uint8_t, 4>;
constexpr Ink paper{21, 23, 27, 255}, plain{226, 229, 234, 255}, faint{147, 155, 168, 255}, accent{255, 200, 87, 255},
    good{95, 208, 148, 255}, bad{255, 111, 97, 255};

/// The histogram spans this many refreshes, and its last bar holds all that is slower.
constexpr int refreshes_shown = 4, bars_a_refresh = 12;

class Canvas {
public:
    explicit Canvas(Size size) : size_(size), pixels_(4UL * size.width * size.height) { fill(0, 0, size, paper); }

    void fill(int left, int top, Size size, const Ink& ink) {
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) blend(left + x, top + y, ink, 255);
        }
    }

    void stamp(int left, int top, const Frame& coverage, const Ink& ink) {
        for (int y = 0; y < coverage.size.height; ++y) {
            for (int x = 0; x < coverage.size.width; ++x) blend(left + x, top + y, ink, coverage.row(y)[x]);
        }
    }

    Frame finish() && { return make_frame(size_, 4, std::move(pixels_)); }

private:
    void blend(int x, int y, const Ink& ink, int coverage) {
        if (x < 0 || y < 0 || x >= size_.width || y >= size_.height) return;
        std::uint8_t* pixel = &pixels_[4 * (static_cast<std::size_t>(y) * size_.width + x)];
        for (std::size_t i = 0; i < ink.size(); ++i) pixel[i] += (ink[i] - pixel[i]) * coverage / 255;
    }

    Size size_;
    std::vector<std::uint8_t> pixels_;
};

std::string details(const EngineStatus& status, double fps_now) {
    const RunStatistics& run = status.run;
    return text(fixed(fps_now, 1), " FPS now, ", run.vsync ? "vsync" : "software clock", "\n",
                fixed(fps(run.frames.slowest_1_percent_ms), 1), " FPS 1% low, ", run.missed, " missed\n",
                fixed(run.inferences_per_second(), 1), " inferences/s on ",
                status.first_observer().on_gpu ? "CUDA" : "the CPU", "\n", status.world->tracks.size(), " tracks, ",
                status.cameras[0].source.problem.empty()
                    ? text("camera ", fixed(status.cameras[0].source.fps, 0), " FPS")
                    : "NO CAMERA");
}

/// Heights are logarithmic, so that one late frame shows beside a million good ones.
void draw_histogram(Canvas& canvas, Typeface& face, const RunStatistics& run, int left, int top, Size size,
                    int line_px) {
    constexpr int bars = refreshes_shown * bars_a_refresh;
    const double period_ms = std::max(to_ms(run.period), 1.0);
    std::array<double, bars> counts{};
    for (const Tally& tally : run.frame_times) {
        const double place = std::round(tally.ms / period_ms * bars_a_refresh);
        counts[static_cast<std::size_t>(std::min(place, bars - 1.0))] += static_cast<double>(tally.count);
    }
    const double tallest = std::log1p(std::max(std::ranges::max(counts), 1.0));
    const int pitch = size.width / bars, floor = top + size.height;
    for (int bar = 0; bar < bars; ++bar) {
        const int height = static_cast<int>(std::ceil(size.height * std::log1p(counts[bar]) / tallest));
        const bool late = 2 * bar >= 3 * bars_a_refresh;
        canvas.fill(left + bar * pitch, floor - height, {pitch - 1, height}, late ? bad : good);
    }
    canvas.fill(left, floor, {pitch * bars, 1}, faint);
    for (int refresh = 1; refresh < refreshes_shown; ++refresh) {
        const Frame label = face.draw(text(fixed(refresh * period_ms, 0), " ms"), line_px);
        canvas.stamp(left + refresh * bars_a_refresh * pitch + (pitch - label.size.width) / 2, floor + 2, label, faint);
    }
}

}  // namespace

Frame draw_overlay(Typeface& face, const EngineStatus& status, double fps_now, Size output) {
    const int line = std::clamp(output.height / 40, 12, 48), margin = line / 2;
    const Size size{18 * line, 12 * line};
    Canvas canvas(size);
    const std::string minimum = text(fixed(fps(status.run.frames.max_ms), 1), " FPS minimum");
    canvas.stamp(margin, margin, face.draw(minimum, 3 * line / 2), accent);
    canvas.stamp(margin, margin + 3 * line / 2, face.draw(details(status, fps_now), line), plain);
    draw_histogram(canvas, face, status.run, margin, 13 * line / 2, {size.width - 2 * margin, 4 * line}, line);
    return std::move(canvas).finish();
}

}  // namespace followspot
