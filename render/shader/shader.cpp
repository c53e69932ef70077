#include "render/shader/shader.h"

#include <glad/gl.h>

#include <algorithm>
#include <ctime>

#include "core/text.h"
#include "gpu/upload_ring.h"
#include "media/still.h"
#include "render/shader/compile.h"
#include "show/expression.h"

namespace followspot {
namespace {

using Type = ShaderInput::Type;
using Vec4 = std::array<float, 4>;

// As in shaders/isf_common.glsl.
constexpr GLuint objects_binding = 7;
struct IsfObject {
    std::array<float, 6> position_velocity_size;
    float age_s;
    int id;
};

constexpr std::int64_t buffer_limit_mib = 2048;
constexpr int trial_side = 8;
constexpr Size silence_size{256, 2};
constexpr Duration max_time_step = 1s;

struct Texture {
    /// Transparent black.
    Texture(const TexturePool& pool, Size texture_size, GLenum format, GLint wrap = GL_CLAMP_TO_EDGE)
        : size(texture_size), object(pool.take(size, format)) {
        glTextureParameteri(name(), GL_TEXTURE_WRAP_S, wrap);
        glTextureParameteri(name(), GL_TEXTURE_WRAP_T, wrap);
        fill({});
    }

    GLuint name() const { return object.name(); }
    void fill(const Vec4& colour) const { glClearTexImage(name(), 0, GL_RGBA, GL_FLOAT, colour.data()); }

    Size size;
    GlObject object;
};
using SharedTexture = std::shared_ptr<const Texture>;

void attach(const GlObject& framebuffer, GLuint texture) {
    glNamedFramebufferTexture(framebuffer.name(), GL_COLOR_ATTACHMENT0, texture, 0);
}

void copy(const ShaderCanvas& canvas, const ShaderImage& from, const Texture& to) {
    attach(canvas.source, from.texture);
    attach(canvas.target, to.name());
    const int bottom = from.top_row_first ? from.size.height : 0;
    glBlitNamedFramebuffer(canvas.source.name(), canvas.target.name(), 0, bottom, from.size.width,
                           from.size.height - bottom, 0, 0, to.size.width, to.size.height, GL_COLOR_BUFFER_BIT,
                           GL_LINEAR);
    attach(canvas.source, 0);
}

SharedTexture load_image(const TexturePool& pool, const std::filesystem::path& file, std::optional<Size> stretched,
                         GLint wrap) {
    const Frame picture = read_rgba_image(file);
    const Texture decoded(pool, picture.size, GL_RGBA8);
    glTextureSubImage2D(decoded.name(), 0, 0, 0, picture.size.width, picture.size.height, GL_RGBA, GL_UNSIGNED_BYTE,
                        picture.pixels.get());
    auto bottom_up = std::make_shared<const Texture>(pool, stretched.value_or(picture.size), GL_RGBA8, wrap);
    copy(ShaderCanvas(), {decoded.name(), decoded.size}, *bottom_up);
    return bottom_up;
}

/// The value that the user gave an input, or its default. A menu also takes the number behind a label.
Value value_for(const ShaderInput& input, const ShaderValues& values, const Notify& warn) {
    const Parameter& parameter = input.parameter;
    const auto given = values.find(parameter.name);
    if (given == values.end()) return parameter.fallback;
    try {
        return parameter.checked(given->second);
    } catch (const Error& error) {
        const auto meant = std::ranges::find(input.values, parse_number(value_text(given->second)));
        if (meant != input.values.end()) return parameter.choices[meant - input.values.begin()];
        warn(Severity::warning, text(parameter.name, ": ", error.what()));
        return parameter.fallback;
    }
}

Vec4 numbers_for(const ShaderInput& input, const Value& value) {
    Vec4 numbers{};
    if (const auto* on = std::get_if<bool>(&value)) numbers[0] = *on ? 1 : 0;
    if (const auto* number = std::get_if<double>(&value)) numbers[0] = static_cast<float>(*number);
    if (const auto* several = std::get_if<std::vector<double>>(&value)) std::ranges::copy(*several, numbers.begin());
    for (std::size_t i = 0; i < input.values.size(); ++i) {
        if (input.parameter.choices[i] == std::get<std::string>(value))
            numbers[0] = static_cast<float>(input.values[i]);
    }
    return numbers;
}

void report_unknown(const ShaderFile& file, const ShaderValues& values, const Notify& warn) {
    std::vector<std::string> names(file.inputs.size());
    std::ranges::transform(file.inputs, names.begin(), [](const ShaderInput& input) { return input.parameter.name; });
    for (const auto& [name, value] : values) {
        if (std::ranges::count(names, name) == 0)
            warn(Severity::warning, text("the shader has no input named ", excerpt(name), suggestion(name, names)));
    }
}

int side_of(const std::string& expression, const std::map<std::string, double>& variables) {
    constexpr double rounding_error = 1e-4;  // Inputs are floats.
    const double side = evaluate_expression(expression, variables) + rounding_error;
    return side >= 1 ? static_cast<int>(std::min<double>(side, max_image_side)) : 1;
}

/// This takes a lock, so it is not for the render thread.
std::chrono::seconds local_time_offset() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    return std::chrono::seconds(local.tm_gmtoff);
}

Vec4 date_now(std::chrono::seconds offset) {
    const auto now = std::chrono::system_clock::now() + offset;
    const auto midnight = std::chrono::floor<std::chrono::days>(now);
    const std::chrono::year_month_day date(midnight);
    return {static_cast<float>(static_cast<int>(date.year())), static_cast<float>(static_cast<unsigned>(date.month())),
            static_cast<float>(static_cast<unsigned>(date.day())),
            std::chrono::duration<float>(now - midnight).count()};
}

IsfObject to_isf_object(const ShaderObject& object) {
    const auto narrow = [](auto... numbers) { return std::array{static_cast<float>(numbers)...}; };
    return {narrow(object.position.x, 1 - object.position.y, object.velocity.x, -object.velocity.y, object.size.x,
                   object.size.y),
            static_cast<float>(object.age_s), object.id};
}

}  // namespace

struct Shader::Program {
    Program(const ShaderFile& source, Size size, TexturePool textures)
        : pool(std::move(textures)),
          file(source),
          code(compile_program(source)),
          output(pool, size, GL_RGBA16),
          uniform_values(source.inputs.size()),
          previous_values(source.inputs.size()) {}

    GLint uniform(const char* name) const { return glGetUniformLocation(code.name(), name); }

    TexturePool pool;
    ShaderFile file;
    GlObject code;
    Texture output;
    GlObject objects = make_buffer(max_shader_objects * sizeof(IsfObject));
    std::vector<SharedTexture> imported;
    GLint size_location = uniform("isf_size"), pass_location = uniform("isf_pass"),
          counts_location = uniform("isf_counts"), clock_location = uniform("isf_clock"),
          date_location = uniform("isf_date"), values_location = uniform("isf_values"),
          zoom_location = uniform("isf_zoom"), bodies_location = uniform("isf_has_bodies");

    // The rest is for the render thread only.
    std::uint64_t frames = 0;
    Duration origin{}, last_time{};
    std::vector<Vec4> uniform_values;
    std::vector<float> previous_values;  ///< For detecting the rising edge of an event input.
};

/// A ping-pong buffer: a pass reads the front and draws into the back, and then they swap.
struct Shader::Buffer {
    Buffer(const TexturePool& pool, Size size, GLenum format)
        : textures{Texture(pool, size, format), Texture(pool, size, format)} {}

    const Texture& front() const { return textures[front_index]; }
    const Texture& back() const { return textures[1 - front_index]; }

    std::array<Texture, 2> textures;
    int front_index = 0;  ///< Render thread only.
};

/// All that depends on the values of the inputs.
struct Shader::Bindings {
    std::vector<Vec4> numbers;                    ///< For each input.
    std::map<std::string, SharedTexture> images;  ///< By file; the empty name is `ShaderFrame::input`.
    std::vector<SharedTexture> samplers;          ///< For the first texture units.
    std::vector<std::shared_ptr<Buffer>> buffers;
    const Texture* layer_input = nullptr;  ///< Null if no input reads `ShaderFrame::input`.
    std::chrono::seconds time_offset = local_time_offset();

    void add_sampler(const Program& program, const ShaderInput& input, const std::string& file, const Bindings& before);
    void add_buffers(const Program& program, const Bindings& before);
};

void Shader::Bindings::add_sampler(const Program& program, const ShaderInput& input, const std::string& file,
                                   const Bindings& before) {
    if (input.type != Type::image) {
        samplers.push_back(std::make_shared<const Texture>(program.pool, silence_size, GL_RGBA16));
        const float level = input.type == Type::audio ? 0.5F : 0;
        samplers.back()->fill({level, level, level, 1});
        return;
    }
    const GLint wrap = program.file.shadertoy ? GL_REPEAT : GL_CLAMP_TO_EDGE;
    const Size size = program.output.size;
    SharedTexture image = images.contains(file)          ? images[file]
                          : before.images.contains(file) ? before.images.at(file)
                                                         : nullptr;
    if (!image) {
        image = file.empty() ? std::make_shared<const Texture>(program.pool, size, GL_RGBA8, wrap)
                             : load_image(program.pool, program.file.path.parent_path() / file,
                                          program.file.assumes_output_size ? std::optional(size) : std::nullopt, wrap);
    }
    if (file.empty()) layer_input = image.get();
    images[file] = image;
    samplers.push_back(image);
}

void Shader::Bindings::add_buffers(const Program& program, const Bindings& before) {
    const ShaderFile& file = program.file;
    std::map<std::string, double> variables{{"WIDTH", program.output.size.width},
                                            {"HEIGHT", program.output.size.height}};
    for (std::size_t i = 0; i < file.inputs.size(); ++i)
        variables.emplace(file.inputs[i].parameter.name, numbers[i][0]);
    std::vector<Size> sizes;
    sizes.reserve(file.buffers.size());
    std::int64_t bytes = 0;
    for (const ShaderBuffer& buffer : file.buffers) {
        sizes.push_back({side_of(buffer.width, variables), side_of(buffer.height, variables)});
        bytes += std::int64_t{2} * sizes.back().width * sizes.back().height * (buffer.floating ? sizeof(Vec4) : 4);
    }
    if (bytes > buffer_limit_mib << 20) fail("its buffers are larger than the limit of ", buffer_limit_mib, " MiB");
    buffers = before.buffers;
    buffers.resize(sizes.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        if (!buffers[i] || buffers[i]->textures[0].size != sizes[i])
            buffers[i] =
                std::make_shared<Buffer>(program.pool, sizes[i], file.buffers[i].floating ? GL_RGBA32F : GL_RGBA8);
    }
}

Size reduced(Size size, double detail) {
    const auto side = [&](int pixels) { return std::max(1, static_cast<int>(std::lround(pixels * detail))); };
    return {side(size.width), side(size.height)};
}

Frame read_back(const ShaderOutput& picture) {
    const std::ptrdiff_t stride = picture.size.width * 4;
    std::vector<std::uint8_t> pixels(stride * picture.size.height);
    glGetTextureImage(picture.texture, 0, GL_RGBA, GL_UNSIGNED_BYTE, static_cast<GLsizei>(pixels.size()),
                      pixels.data());
    for (auto top = pixels.begin(), bottom = pixels.end() - stride; top < bottom; top += stride, bottom -= stride)
        std::swap_ranges(top, top + stride, bottom);
    return make_frame(picture.size, 4, std::move(pixels));
}

ShaderCanvas::ShaderCanvas() : source(make_framebuffer()), target(make_framebuffer()), vertices(make_vertex_array()) {}

void Shader::stock(const TexturePool& pool, Size size) {
    pool.stock(3, size, GL_RGBA16);
    pool.stock(4, size, GL_RGBA8);
    // The driver loads its compiler for the first source that is not in its cache.
    make_compute_program({text("layout(local_size_x = 1) in; void main() { float unique = 0.",
                               Clock::now().time_since_epoch().count(), "; }")});
}

Shader::Shader(const ShaderFile& file, Size size, const ShaderValues& values, const Notify& notify,
               const TexturePool& pool)
    : program_(std::make_shared<Program>(file, size, pool)), bindings_(std::make_shared<const Bindings>()) {
    for (const ImportedImage& image : file.imported) {
        program_->imported.push_back(
            about(file.path.string(), [&] { return load_image(pool, image.file, std::nullopt, GL_CLAMP_TO_EDGE); }));
    }
    apply_values(values, notify);

    // Drivers finish compiling at the first draw. A corner is enough, and takes no time from the projector.
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, trial_side, trial_side);
    run_passes(ShaderCanvas(), {});
    glDisable(GL_SCISSOR_TEST);
    for (const auto& buffer : bindings_->buffers) buffer->front().fill({});
    program_->frames = 0;
    std::ranges::fill(program_->previous_values, 0);
    // What is bound here would outlive the shader.
    glUseProgram(0);
    glBindTextures(0, static_cast<GLsizei>(bindings_->samplers.size() + bindings_->buffers.size()), nullptr);
    finish_gl(Clock::now());
}

Shader Shader::with(const ShaderValues& values, const Notify& notify) const {
    Shader changed = *this;
    changed.apply_values(values, notify);
    finish_gl(Clock::now());
    return changed;
}

void Shader::apply_values(const ShaderValues& values, const Notify& notify) {
    const ShaderFile& file = program_->file;
    const Notify warn = [&](Severity severity, const std::string& cause) {
        notify(severity, text(file.path.string(), ": ", cause));
    };
    report_unknown(file, values, warn);
    const auto bindings = std::make_shared<Bindings>();
    for (const ShaderInput& input : file.inputs) {
        const Value value = value_for(input, values, warn);
        bindings->numbers.push_back(numbers_for(input, value));
        if (input.is_texture()) bindings->add_sampler(*program_, input, std::get<std::string>(value), *bindings_);
    }
    bindings->samplers.insert(bindings->samplers.end(), program_->imported.begin(), program_->imported.end());
    about(file.path.string(), [&] { bindings->add_buffers(*program_, *bindings_); });
    bindings_ = bindings;
}

bool Shader::reads_bodies() const {
    return program_->file.reads_bodies;
}

ShaderOutput Shader::draw(const ShaderCanvas& canvas, const ShaderFrame& frame) const {
    for (const GLenum feature : {GL_BLEND, GL_SCISSOR_TEST, GL_FRAMEBUFFER_SRGB}) glDisable(feature);
    return run_passes(canvas, frame);
}

void Shader::set_frame(const ShaderFrame& frame) const {
    Program& program = *program_;
    if (program.frames == 0) program.origin = frame.time - frame.first_time;
    const Duration step =
        program.frames == 0 ? 0s : std::clamp<Duration>(frame.time - program.last_time, 0s, max_time_step);
    glUniform2f(program.clock_location,
                static_cast<float>(to_seconds((frame.time - program.origin) % shader_time_period)),
                static_cast<float>(to_seconds(step)));
    glUniform4fv(program.date_location, 1, date_now(bindings_->time_offset).data());

    const std::size_t count = std::min(frame.objects.size(), max_shader_objects);
    std::array<IsfObject, max_shader_objects> objects{to_isf_object({.position = {0.5, 0.5}, .size = {1, 1}})};
    std::ranges::transform(frame.objects.first(count), objects.begin(), to_isf_object);
    if (frame.uploads != nullptr) {
        frame.uploads->bind_uniforms(objects_binding, bytes_of(objects));
    } else {
        glNamedBufferSubData(program.objects.name(), 0, sizeof objects, objects.data());
        glBindBufferBase(GL_UNIFORM_BUFFER, objects_binding, program.objects.name());
    }
    glUniform1i(program.bodies_location, frame.has_bodies ? 1 : 0);
    glUniform2i(program.counts_location, static_cast<int>(program.frames), static_cast<int>(count));

    for (std::size_t i = 0; i < program.uniform_values.size(); ++i) {
        program.uniform_values[i] = bindings_->numbers[i];
        const float before = std::exchange(program.previous_values[i], program.uniform_values[i][0]);
        if (program.file.inputs[i].type == Type::event && before > 0) program.uniform_values[i][0] = 0;
    }
    if (!program.uniform_values.empty())
        glUniform4fv(program.values_location, static_cast<GLsizei>(program.uniform_values.size()),
                     program.uniform_values[0].data());
    program.last_time = frame.time;
    ++program.frames;
}

void Shader::bind_samplers() const {
    GLuint unit = 0;
    for (const SharedTexture& picture : bindings_->samplers) glBindTextureUnit(unit++, picture->name());
    for (const auto& buffer : bindings_->buffers) glBindTextureUnit(unit++, buffer->front().name());
}

ShaderOutput Shader::run_passes(const ShaderCanvas& canvas, const ShaderFrame& frame) const {
    const Program& program = *program_;
    const ShaderFile& file = program.file;
    if (bindings_->layer_input != nullptr && frame.input.texture != 0)
        copy(canvas, frame.input, *bindings_->layer_input);
    if (bindings_->layer_input != nullptr && frame.input.texture == 0) bindings_->layer_input->fill({});
    for (std::size_t i = 0; i < file.buffers.size(); ++i) {
        if (!file.buffers[i].persistent) bindings_->buffers[i]->front().fill({});
    }
    glUseProgram(program.code.name());
    glBindVertexArray(canvas.vertices.name());
    glBindFramebuffer(GL_FRAMEBUFFER, canvas.target.name());
    set_frame(frame);

    const int objects =
        file.per_object && !frame.one_tile ? std::clamp<int>(std::ssize(frame.objects), 1, max_shader_objects) : 1;
    ShaderOutput picture{program.output.name(), program.output.size};
    for (int pass = 0; pass < std::ssize(file.passes); ++pass) {
        Buffer* buffer = file.passes[pass] < 0 ? nullptr : bindings_->buffers[file.passes[pass]].get();
        const Texture& target = buffer != nullptr ? buffer->back() : program.output;
        const int tiles = buffer != nullptr ? 1 : objects, columns = static_cast<int>(std::ceil(std::sqrt(tiles)));
        const Size tile{std::max(target.size.width / columns, 1), std::max(target.size.height / columns, 1)};
        const Size drawn = buffer != nullptr ? tile : reduced(tile, frame.detail);
        bind_samplers();
        attach(canvas.target, target.name());
        glClearBufferfv(GL_COLOR, 0, Vec4().data());
        glViewport(0, 0, drawn.width * columns, drawn.height * columns);
        glUniform2f(program.zoom_location, static_cast<float>(1.0 * tile.width / drawn.width),
                    static_cast<float>(1.0 * tile.height / drawn.height));
        glUniform2f(program.size_location, static_cast<float>(tile.width), static_cast<float>(tile.height));
        glUniform2i(program.pass_location, pass, columns);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, tiles);
        if (buffer != nullptr) buffer->front_index = 1 - buffer->front_index;
        picture.columns = columns;
        picture.tile = buffer != nullptr ? picture.size : drawn;
    }
    if (file.passes.back() >= 0) {
        const Texture& last = bindings_->buffers[file.passes.back()]->front();
        copy(canvas, {last.name(), last.size, false}, program.output);
    }
    attach(canvas.target, 0);
    return picture;
}

}  // namespace followspot
