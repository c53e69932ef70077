#pragma once

// The `bench` commands. Each prints a table or JSON, names the hardware, and throws on failure.

#include <vector>

#include "core/error.h"
#include "show/settings.h"

namespace followspot {

struct BenchOptions {
    bool json = false;
    double seconds = 0;  ///< Zero: the benchmark's own default.
    std::vector<double> draw_ms{1, 3, 7};
    std::vector<std::string> policies;
    std::vector<std::string> scenes{"sway", "thrown", "bouncing"};
    std::vector<int> counts{1, 2, 4, 8};
    double bump_px = 0;
    bool layers = false;
    std::vector<std::string> other_models;
    std::vector<std::string> clips;
    int play = 0;  ///< How many layers of a clip to play.
    Size clip_size{1920, 1080};
    double clip_fps = 60;
};

std::vector<std::string> contention_policies();

void bench_contention(const Settings& settings, const BenchOptions& options, const Notify& notify);
void bench_cues(const BenchOptions& options, const Notify& notify);
void bench_duty(const Settings& settings, const BenchOptions& options, const Notify& notify);
void bench_latency(const Settings& settings, const BenchOptions& options, const Notify& notify);
void bench_looks(const Settings& settings, const BenchOptions& options, const Notify& notify);
void bench_media(const Settings& settings, const BenchOptions& options, const Notify& notify);
void bench_model(const Settings& settings, const BenchOptions& options, const Notify& notify);
void bench_props(const Settings& settings, const BenchOptions& options, const Notify& notify);
void bench_slip(const Settings& settings, const BenchOptions& options, const Notify& notify);
void bench_swap(const Settings& settings, const BenchOptions& options, const Notify& notify);
void bench_theatre(const Settings& settings, const BenchOptions& options, const Notify& notify);
void bench_venue(const Settings& settings, const BenchOptions& options, const Notify& notify);
void bench_load(const Settings& settings, const BenchOptions& options, const Notify& notify);

}  // namespace followspot
