#include "app/bench/fixtures.h"

#include <unistd.h>

#include <fstream>
#include <iomanip>
#include <iostream>
#include <random>

#include "core/text.h"

namespace followspot {
namespace {

class RepeatingSource final : public Source {
public:
    std::optional<Frame> next() override {
        // Just off the projector's rate, so that frames arrive at every phase of its cycle.
        frame_.exposure = std::max(Clock::now(), frame_.exposure + 8300us);
        std::this_thread::sleep_until(frame_.exposure);
        return frame_;
    }

private:
    Frame frame_ = bench_frame();
};

std::string cell_text(const Json& value) {
    return value.is_string()         ? value.get<std::string>()
           : value.is_number_float() ? fixed(value.get<double>(), 3)
                                     : json_text(value);
}

}  // namespace

Frame bench_frame() {
    constexpr Size size{1280, 720};
    std::minstd_rand random;
    std::vector<std::uint8_t> pixels;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width * 3; ++x)
            pixels.push_back(static_cast<std::uint8_t>(110 + 90 * std::sin(x * 0.003 * (1 + x % 3) + y * 0.01) +
                                                       static_cast<double>(random() % 32)));
    }
    return make_frame(size, 3, std::move(pixels));
}

OutputSetup bench_output(const Settings& settings, const GlSystem& gl) {
    return output_setup({settings}, 0, Calibrations(1), GlCapabilities(gl));
}

BenchEngine::BenchEngine(GlSystem& gl, const EngineOptions& options, const OutputSetup& output,
                         std::shared_ptr<Observer> observer, const TelemetryOptions& telemetry, const Notify& notify)
    : Engine(telemetry, 1, quietly(notify)), source_(std::make_shared<RepeatingSource>()) {
    configure(options);
    change_observer(std::move(observer));
    open_outputs(gl, {&output, 1});
}

void BenchEngine::change_observer(std::shared_ptr<Observer> observer) {
    use({{{source_, {std::move(observer)}}}});
}

std::shared_ptr<const Model> bench_model_of(const Settings& settings) {
    ModelSource source = model_source(settings);
    source.seeded_weights = true;
    return std::make_shared<const Model>(load_model(source));
}

float load_for(GlSystem& gl, Size size, Duration target) {
    const std::unique_ptr<GlContext> context = gl.make_hidden_context();
    const CurrentContext current(*context);
    LookLoader looks({size});
    Painter painter(size, looks);
    const RenderInput empty;
    const auto draw_ms = [&](float rounds) {
        painter.set_load(rounds);
        std::vector<double> times;
        for (int frame = 0; frame < 9; ++frame) {
            std::this_thread::sleep_for(1ms);
            const TimePoint start = Clock::now();
            painter.draw(empty, start);
            finish_gl(start + target);
            times.push_back(to_ms(Clock::now() - start));
        }
        return summarise_samples(times).p50_ms;
    };
    float rounds = 1;
    for (int attempt = 0; attempt < 12; ++attempt)
        rounds *= static_cast<float>(std::clamp(to_ms(target) / draw_ms(rounds), 0.25, 4.0));
    return rounds;
}

Notify quietly(const Notify& notify) {
    return [notify](Severity severity, const std::string& message) {
        if (severity == Severity::warning) notify(severity, message);
    };
}

double median_ms(const std::function<Duration()>& run) {
    constexpr int warm_up_runs = 10, runs = 200;
    for (int i = 0; i < warm_up_runs; ++i) run();
    std::vector<double> times(runs);
    std::ranges::generate(times, [&] { return to_ms(run()); });
    return rounded(summarise_samples(times).p50_ms);
}

std::string processor_name() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) return std::string(split(line, ':').back());
    }
    return "unknown";
}

double resident_mib() {
    double pages = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> pages >> resident;
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

void print_result(const Json& result, bool json, const std::vector<std::string>& columns) {
    if (json) {
        std::cout << json_text(result) << '\n';
        return;
    }
    for (const auto& [key, value] : result.items()) {
        if (!value.is_structured()) std::cout << key << ": " << cell_text(value) << '\n';
    }
    if (!result.contains("rows")) return;
    std::vector<std::vector<std::string>> lines{columns};
    for (const Json& row : result["rows"]) {
        lines.emplace_back();
        for (const std::string& column : columns)
            lines.back().push_back(cell_text(row.at(Json::json_pointer("/" + column))));
    }
    std::vector<std::size_t> widths(columns.size());
    for (const auto& line : lines)
        std::ranges::transform(line, widths, widths.begin(), [](const std::string& cell, std::size_t width) {
            return std::max(width, cell.size() + 2);
        });
    for (const auto& line : lines) {
        for (std::size_t i = 0; i < line.size(); ++i)
            std::cout << std::left << std::setw(i + 1 < line.size() ? static_cast<int>(widths[i]) : 0) << line[i];
        std::cout << '\n';
    }
}

}  // namespace followspot
