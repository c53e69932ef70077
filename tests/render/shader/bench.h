#pragma once

#include <gmock/gmock.h>

#include "core/text.h"
#include "gpu/gl_context.h"
#include "render/shader/shader.h"
#include "tests/support/files.h"

namespace followspot::test {

/// The channels of a pixel, counted from the top left.
inline std::vector<int> rgba_at(const Frame& picture, int x, int y) {
    return {picture.row(y) + 4 * x, picture.row(y) + 4 * (x + 1)};
}

inline auto is_rgba(int red, int green, int blue, int alpha = 255) {
    const auto near = [](int level) { return testing::AllOf(testing::Ge(level - 1), testing::Le(level + 1)); };
    return testing::ElementsAre(near(red), near(green), near(blue), near(alpha));
}

/// Writes shaders, and draws them.
class ShaderBench : public testing::Test {
protected:
    Shader load(const std::string& content, const ShaderValues& values = {}, Size size = {16, 8}) {
        return {read_shader(scratch.write("test.fs", content)), size, values, messages.notify()};
    }
    Frame draw(const Shader& shader, const ShaderFrame& frame = {}) const {
        return read_back(shader.draw(canvas, frame));
    }
    std::vector<int> colour_of(const Shader& shader, const ShaderFrame& frame = {}) const {
        return rgba_at(draw(shader, frame), 0, 0);
    }
    std::string error_of(const std::string& content) {
        return error_from([&] { load(content); });
    }

    Scratch scratch;
    Messages messages;
    std::unique_ptr<GlSystem> gl = make_headless_gl();
    std::unique_ptr<GlContext> context = gl->make_hidden_context();
    CurrentContext current{*context};
    ShaderCanvas canvas;
};

}  // namespace followspot::test
