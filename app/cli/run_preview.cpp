#include "app/cli/run_preview.h"

#include <atomic>
#include <future>
#include <iostream>
#include <numbers>

#include "app/run/result_file.h"
#include "core/text.h"
#include "gpu/gl_context.h"
#include "media/still.h"
#include "render/shader/shader.h"

namespace followspot {
namespace {

constexpr Size default_size{1280, 720};
constexpr Duration frame_period = from_seconds(1.0 / 60);

Size size_for(const PreviewOptions& options) {
    const Parameter size{.kind = Parameter::Kind::size, .lowest = 1, .highest = max_image_side};
    const Size asked = about("--size", [&] { return size_from(size.checked(options.size)); });
    const Size natural = options.image.empty() ? default_size : read_rgba_image(options.image).size;
    return asked.width > 0 ? asked : natural;
}

/// Files are the command line's, so they are relative to the current folder.
ShaderValues values_for(const ShaderFile& file, const PreviewOptions& options) {
    ShaderValues values;
    for (const std::string& pair : options.values) {
        const std::size_t equals = pair.find('=');
        if (equals == std::string::npos) fail("--set ", excerpt(pair), " is not NAME=VALUE");
        values[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
    for (const Parameter& parameter : file.parameters()) {
        if (parameter.kind != Parameter::Kind::file) continue;
        Value& value = values.try_emplace(parameter.name, options.image.string()).first->second;
        if (!value_text(value).empty()) value = std::filesystem::absolute(value_text(value)).string();
    }
    return values;
}

/// Gives a filter something to work on: hues across, light to dark down, and a chequer for edges.
Shader test_picture(Size size) {
    return {shader_from_text("test picture", R"(
        void mainImage(out vec4 colour, vec2 pixel) {
            vec2 place = pixel / iResolution.xy, square = floor(pixel / iResolution.y * 6.0);
            vec3 hue = 0.5 + 0.5 * cos(6.2832 * (place.x - vec3(0, 1, 2) / 3.0));
            colour.rgb = mix(hue, vec3(place.y), 0.7 * mod(square.x + square.y, 2.0));
        })"),
            size,
            {},
            {}};
}

/// Calls `progress` as each piece of work ends.
Frame draw(const ShaderFile& file, const PreviewOptions& options, Size size, const std::function<void()>& progress) {
    const ShaderCanvas canvas;
    const Shader shader(file, size, values_for(file, options), [](Severity, const std::string& cause) { fail(cause); });
    std::optional<Shader> stand_in;
    ShaderImage input;
    if (file.is_filter() && options.image.empty())
        input = {stand_in.emplace(test_picture(size)).draw(canvas, {}).texture, size, false};
    ShaderOutput picture;
    for (int left = options.frames - 1; left >= 0; --left) {
        progress();
        const Duration time = std::max<Duration>(from_seconds(options.time_s) - left * frame_period, 0s);
        // One object, which circles the middle and is back there at every whole second.
        const double angle = 2 * std::numbers::pi * to_seconds(time), radius = 0.1;
        const ShaderObject object{.position = Vec2{0.5, 0.5} + Vec2{std::sin(angle), std::cos(angle) - 1} * radius,
                                  .velocity = Vec2{std::cos(angle), -std::sin(angle)} * (2 * std::numbers::pi * radius),
                                  .size = {0.25, 0.25},
                                  .age_s = to_seconds(time),
                                  .id = 1};
        picture = shader.draw(canvas, {time, {&object, 1}, input, time});
        finish_gl(Clock::now());
    }
    return read_back(picture);
}

}  // namespace

void run_preview(const PreviewOptions& options) {
    const ShaderFile file = read_shader(options.shader);
    const Size size = size_for(options);
    std::vector<std::filesystem::path> inputs = file.files_to_watch();
    inputs.insert(inputs.end(), {options.shader, options.image});
    for (const auto& input : values_for(file, options)) inputs.emplace_back(value_text(input.second));
    check_may_replace("--output", options.output, ResultKind::picture, inputs);
    const std::unique_ptr<GlSystem> gl = make_headless_gl();
    const std::unique_ptr<GlContext> context = gl->make_hidden_context();
    std::atomic<TimePoint> last_progress = Clock::now();
    std::future<Frame> drawn = std::async(std::launch::async, [&] {
        const CurrentContext current(*context);
        return draw(file, options, size, [&] { last_progress = Clock::now(); });
    });
    while (drawn.wait_for(50ms) == std::future_status::timeout) {
        if (Clock::now() - last_progress.load() < from_seconds(options.timeout_s)) continue;
        // OpenGL cannot take a draw back, and every destructor would wait for it.
        std::cerr << "followspot: " << options.shader.string() << ": a frame has not ended after " << options.timeout_s
                  << " s; the shader may loop for ever, or need a smaller --size\n";
        std::_Exit(EXIT_FAILURE);
    }
    write_png(options.output, drawn.get());
}

}  // namespace followspot
