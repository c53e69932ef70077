#include "render/warp/warp.h"

#include <glad/gl.h>
#include <gtest/gtest.h>

#include <random>

#include "core/error.h"
#include "gpu/gl_context.h"
#include "render/warp/pattern_painter.h"

namespace followspot::test {
namespace {

class Warping : public testing::Test {
protected:
    static constexpr Size size{200, 120};

    /// What the shader makes of the middle of each pixel of a picture of our size, bottom row first.
    std::vector<std::array<float, 2>> shaded(const Sightline& sightline, const std::array<float, 4>& surface) {
        const GlObject array = make_vertex_array(), results = make_buffer(sizeof(float) * 2 * size.width * size.height);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, results.name());
        glBindVertexArray(array.name());
        glUseProgram(program.name());
        glUniform4fv(0, 1, surface.data());
        Warp::use(uploads, sightline.venue, {&sightline.framing, 1});
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        std::vector<std::array<float, 2>> places(static_cast<std::size_t>(size.width) * size.height);
        glGetNamedBufferSubData(results.name(), 0, std::ssize(places) * 8, places.data());
        return places;
    }

    void SetUp() override {
        glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer.name());
        glViewport(0, 0, size.width, size.height);
    }

    std::unique_ptr<GlSystem> gl = make_headless_gl();
    std::unique_ptr<GlContext> context = gl->make_hidden_context();
    CurrentContext current{*context};
    RenderTarget target{size};
    UploadRing uploads;
    GlObject program = make_program(
        {"void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }"},
        {Warp::glsl(),
         text("layout(location = 0) uniform vec4 given; layout(std430, binding = 0) buffer B { vec2 b[]; };"
              "void main() { b[int(gl_FragCoord.y) * ",
              size.width, " + int(gl_FragCoord.x)] = to_output(0, gl_FragCoord.xy, given); }")});
};

Calibration random_rig(std::minstd_rand& random) {
    const auto about = [&](double reach) { return std::uniform_real_distribution(-reach, reach)(random); };
    const double focal = 1500 + about(500);
    Calibration rig{{{1280, 720},
                     {focal, focal},
                     {640 + about(30), 360 + about(30)},
                     -0.15 + about(0.15),
                     0.1 + about(0.05),
                     about(0.003),
                     about(0.003),
                     about(0.02),
                     about(0.1),
                     about(0.02),
                     about(0.01)},
                    {{3840, 2160}, {4200, 4200}, {1920, 1080 + about(1100)}, about(0.05), about(0.02)},
                    0.2 + about(0.2)};
    for (PinholeModel* lens : {&rig.camera, &rig.projector}) {
        lens->position = {about(0.5), about(3), 4 + about(1)};
        lens->aim_at({about(0.2), about(0.2), 0});
    }
    if (about(1) > 0.3) {
        rig.camera = {.size = {1280, 720},
                      .focal = Vec2{1, 1} * (350 + about(100)),
                      .centre = rig.camera.centre,
                      .k1 = about(0.05),
                      .k2 = about(0.01),
                      .k3 = about(0.002),
                      .k4 = about(0.0005),
                      .position = rig.camera.position,
                      .fisheye = true};
        rig.camera.aim_at({about(3), about(3), 0});
    }
    rig.projector.right = rig.projector.right * (about(1) > 0 ? 1 : -1) + rig.projector.down * about(0.1);
    return rig;
}

TEST_F(Warping, TheShaderAgreesWithMapAndStaysFiniteFarOutside) {
    std::minstd_rand random;
    double worst_px = 0;
    int compared = 0;
    for (int trial = 0; trial < 36; ++trial) {
        const std::optional<Calibration> rig = trial == 0 ? std::nullopt : std::optional(random_rig(random));
        const double reach = trial % 4 == 3 ? 40 : 1.2;
        const Affine turned{{0.5 + reach / 2, 0.5 - reach / 2}, {0, reach / size.width}, {-reach / size.height, 0}};
        const Venue venue = make_venue(rig);
        Sightline sightline{venue, 0, {turned}};
        const std::array<float, 4> surface =
            trial % 3 == 0 ? std::array{0.F, 0.6F, 0.8F, 0.5F} : std::array<float, 4>{};
        const auto places = shaded(sightline, surface);
        if (trial % 3 == 0) sightline.surface = {{surface[0], surface[1], surface[2]}, surface[3]};
        for (int i = 0; i < std::ssize(places); ++i) {
            const int row = i / size.width;
            const Vec2 wanted = sightline.to_output({i % size.width + 0.5, row + 0.5});
            ASSERT_TRUE(std::isfinite(places[i][0] + places[i][1] + wanted.x + wanted.y));
            if (!Box{-0.5, -0.5, 1.5, 1.5}.contains(wanted)) continue;
            worst_px = std::max(worst_px, 3840 * (Vec2{places[i][0], places[i][1]} - wanted).length());
            ++compared;
        }
    }
    RecordProperty("worst_px", text(worst_px));
    EXPECT_GT(compared, 200000);
    EXPECT_LT(worst_px, 0.1);
}

TEST(PinholeModel, TransferringThereAndBackReturnsThePixel) {
    std::minstd_rand random;
    for (int trial = 0; trial < 2000; ++trial) {
        const Calibration rig = random_rig(random);
        const Vec2 pixel{1.0 * (random() % 1280), 1.0 * (random() % 720)}, lit = rig.map(pixel, rig.own_surface());
        if (!Box{0, 0, 3840, 2160}.contains(lit)) continue;
        EXPECT_LT((transfer(rig.projector, rig.camera, lit, rig.own_surface()) - pixel).length(), 1e-3);
    }
}

TEST(PinholeModel, WhatIsStraightBehindItLandsFarOutside) {
    const PinholeModel lens{.size = {100, 100}, .focal = {100, 100}, .centre = {50, 50}};
    for (const double aside : {0.0, 1e-4, 0.5}) EXPECT_GT(lens.look_along({0, aside, 1}).length(), 1e4);
}

TEST_F(Warping, PatternsAreDrawnExactly) {
    using enum Pattern::Kind;
    const PatternPainter painter;
    for (const Pattern::Kind kind : {flat, columns, rows, crosses, spots, grid}) {
        for (int bit = 0; bit < 8; ++bit) {
            const Pattern pattern{
                kind, bit, bit % 3 == 1, 1 - 0.11F * bit, 3, bit % 4 - 1, {{{5, 9}, {90, 70}, {199, 0}}}};
            painter.draw(pattern, size);
            std::vector<std::uint8_t> pixels(static_cast<std::size_t>(size.width) * size.height);
            glReadPixels(0, 0, size.width, size.height, GL_GREEN, GL_UNSIGNED_BYTE, pixels.data());
            for (int i = 0; i < std::ssize(pixels); ++i)
                ASSERT_EQ(pixels[i], pattern.value_at(i % size.width, size.height - 1 - i / size.width, size)) << i;
        }
    }
}

}  // namespace
}  // namespace followspot::test
