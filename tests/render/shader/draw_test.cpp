#include <glad/gl.h>

#include <set>
#include <thread>

#include "media/still.h"
#include "tests/render/shader/bench.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Drawing = ShaderBench;

const std::string filter = R"(/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/)";
const std::string counter = R"(/*{
    "INPUTS": [{"NAME": "side", "TYPE": "float", "DEFAULT": 2}, {"NAME": "reset", "TYPE": "event"}],
    "PASSES": [{"TARGET": "sum", "PERSISTENT": true, "FLOAT": true, "WIDTH": "$side * 2", "HEIGHT": 1},
               {"TARGET": "passing"}, {}]}*/
    void main() {
        vec4 total = IMG_THIS_PIXEL(sum), brief = IMG_THIS_PIXEL(passing);
        if (PASSINDEX == 0) gl_FragColor = vec4(reset ? 0.0 : total.r + 10.0, RENDERSIZE, 0);
        if (PASSINDEX == 1) gl_FragColor = brief + 0.2;
        if (PASSINDEX == 2) gl_FragColor = vec4(total.rg / 255.0, brief.r, 1);
    })";

/// Red above half-transparent blue.
std::string write_flag(const Scratch& scratch) {
    write_png(scratch.path("flag.png"), make_frame({1, 2}, 4, {255, 0, 0, 255, 0, 0, 255, 128}));
    return scratch.path("flag.png");
}

TEST_F(Drawing, CoordinatesStartAtTheBottomLeftAndAgree) {
    const Frame picture =
        draw(load("/*{}*/ void main() { gl_FragColor = vec4(gl_FragCoord.xy / 15.9375, "
                  "distance(isf_FragNormCoord * RENDERSIZE, gl_FragCoord.xy), 0.4); }"));
    EXPECT_THAT(rgba_at(picture, 0, 7), is_rgba(8, 8, 0, 102));
    EXPECT_THAT(rgba_at(picture, 15, 0), is_rgba(248, 120, 0, 102));
}

TEST_F(Drawing, InputsOfEachTypeReachTheShader) {
    const Shader shader = load(R"(/*{"INPUTS": [
        {"NAME": "on", "TYPE": "bool", "DEFAULT": 1}, {"NAME": "at", "TYPE": "point2D", "DEFAULT": [10, 20]},
        {"NAME": "mode", "TYPE": "long", "VALUES": [5, 40], "LABELS": ["Low", "High"], "DEFAULT": 40},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [0, 0, 0.2, 1]}, {"NAME": "sound", "TYPE": "audio"}]}*/
        void main() { gl_FragColor = vec4(on ? at.y : at.x, mode, 0, 0) / 255.0 + tint * IMG_THIS_PIXEL(sound).r * 2.0; })");
    EXPECT_THAT(colour_of(shader), is_rgba(20, 40, 51));
    EXPECT_THAT(colour_of(shader.with({{"on", false}, {"mode", "low"}, {"tint", "#000080"}}, {})), is_rgba(10, 5, 128));
    EXPECT_THAT(colour_of(shader.with({{"mode", 5.0}}, {})), is_rgba(20, 5, 51));
    EXPECT_THAT(colour_of(shader.with({{"mode", 6.0}, {"tnit", 1.0}}, messages.notify())), is_rgba(20, 40, 51));
    EXPECT_THAT(messages.all.copy(), AllOf(HasSubstr("test.fs: mode: '6' is not Low|High"), HasSubstr("mean 'tint'")));
}

TEST_F(Drawing, ImagesAreUprightWhereverTheyComeFrom) {
    const std::string flag = write_flag(scratch), show = "void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }";
    const Shader imported = load(R"(/*{"IMPORTED": {"inputImage": {"PATH": "flag.png"}}}*/)" + show);
    const ShaderOutput source = imported.draw(canvas, {});
    for (const Frame& picture :
         {draw(imported), draw(load(filter + show, {{"inputImage", "flag.png"}})),
          draw(load(filter + "void main() { gl_FragColor = IMG_PIXEL(inputImage, gl_FragCoord.xy); }",
                    {{"inputImage", flag}})),
          draw(load(filter + show, {}, {5, 8}), {.input = {source.texture, source.size, false}})}) {
        EXPECT_THAT(rgba_at(picture, 3, 0), is_rgba(255, 0, 0));
        EXPECT_THAT(rgba_at(picture, 3, 7), is_rgba(0, 0, 255, 128));
        EXPECT_THAT(rgba_at(picture, 3, 5), is_rgba(32, 0, 223, 144));
    }
    EXPECT_THAT(colour_of(load(filter + show), {.input = {source.texture, source.size, true}}),
                is_rgba(0, 0, 255, 128));
    EXPECT_THAT(colour_of(load(filter + "void main() { gl_FragColor.rg = IMG_SIZE(inputImage) / 5.0; }",
                               {{"inputImage", flag}})),
                is_rgba(51, 102, 0, 0));
    EXPECT_THAT(error_of(R"(/*{"IMPORTED": {"a": {"PATH": "gone.png"}}}*/ void main() {})"), HasSubstr("gone.png"));
}

TEST_F(Drawing, OnlyPersistentBuffersLastAndTheyOutliveAChangeOfValues) {
    const Shader shader = load(counter);
    EXPECT_THAT(colour_of(shader), is_rgba(10, 4, 51));
    EXPECT_THAT(colour_of(shader), is_rgba(20, 4, 51));
    EXPECT_THAT(colour_of(shader.with({{"side", 2.1}}, {})), is_rgba(30, 4, 51));
    EXPECT_THAT(colour_of(shader.with({{"side", 8.0}}, {})), is_rgba(10, 16, 51));
}

TEST_F(Drawing, AnEventLastsOneFrame) {
    const Shader shader = load(counter);
    draw(shader);
    const Shader pressed = shader.with({{"reset", true}}, {});
    EXPECT_EQ(colour_of(pressed)[0], 0);
    EXPECT_EQ(colour_of(pressed)[0], 10);
}

TEST_F(Drawing, TheLastPassIsShownEvenIfItHasATarget) {
    const Shader shader = load(R"(/*{"PERSISTENT_BUFFERS": ["old"], "PASSES": [{"TARGET": "old", "WIDTH": "2"}]}*/
        void main() { gl_FragColor = IMG_THIS_PIXEL(old) + vec4(0.2, FRAMEINDEX, TIMEDELTA, 1); })");
    EXPECT_THAT(colour_of(shader, {5s}), is_rgba(51, 0, 0));
    EXPECT_THAT(rgba_at(draw(shader, {5400ms}), 15, 7), is_rgba(102, 255, 102));
}

TEST_F(Drawing, TimeStartsAtZeroAndAdvancesEvenlyForMonths) {
    const Shader shader = load("/*{}*/ void main() { gl_FragColor = vec4(fract(TIME * 10.0)); }");
    constexpr Duration frame = from_seconds(1.0 / 120), first = 3050ms;
    EXPECT_EQ(colour_of(shader, {first})[0], 0);
    for (const Duration start :
         std::initializer_list<Duration>{90 * 24h, 210 * 24h, first + shader_time_period - 5 * frame}) {
        int before = colour_of(shader, {start})[0];
        for (int i = 1; i < 30; ++i) {
            const int now = colour_of(shader, {start + i * frame})[0];
            EXPECT_NEAR((now - std::exchange(before, now) + 255) % 255, 255 / 12.0, 3);
        }
    }
}

TEST_F(Drawing, EachObjectGetsATileFromOneDrawCall) {
    const Shader shader = load(
        "/*{}*/ void main() { bool left = gl_FragCoord.x < RENDERSIZE.x / 2.0;\n"
        "gl_FragColor = left ? vec4(OBJECT_POSITION, float(OBJECT_ID) / 255.0, 1)\n"
        ": vec4(OBJECT_VELOCITY.y, OBJECT_AGE, OBJECT_SIZE.x, isf_FragNormCoord.x > 0.5); }",
        {}, {130, 67});
    static int calls = 0;
    static const auto real_draw = glDrawArraysInstanced;
    glDrawArraysInstanced = [](GLenum mode, GLint first, GLsizei count, GLsizei instances) {
        ++calls;
        real_draw(mode, first, count, instances);
    };
    for (const int count : {1, 5, 32, 256}) {
        std::vector<ShaderObject> objects(count);
        for (int i = 0; i < count; ++i) objects[i] = {{0.2, 0.4}, {0, -0.2}, {0.8, 0}, 0.4, i};
        calls = 0;
        const ShaderOutput tiles = shader.draw(canvas, {.objects = objects});
        EXPECT_EQ(calls, 1);
        const Frame picture = read_back(tiles);
        for (int i = 0; i < count; ++i) {
            const int left = i % tiles.columns * tiles.tile.width, bottom = 66 - i / tiles.columns * tiles.tile.height;
            EXPECT_THAT(rgba_at(picture, left, bottom), is_rgba(51, 153, i));
            EXPECT_THAT(rgba_at(picture, left + tiles.tile.width - 1, bottom - tiles.tile.height + 1),
                        is_rgba(51, 102, 204));
        }
    }
    glDrawArraysInstanced = real_draw;
}

TEST_F(Drawing, AShaderThatNamesNoSingleObjectIsSharedAndCanSeeThemAll) {
    const Shader shader = load("/*{}*/ void main() { gl_FragColor = vec4(OBJECTS[OBJECT_COUNT - 1].age); }");
    const std::vector<ShaderObject> objects{{.age_s = 1}, {.age_s = 0.2}};
    const ShaderOutput picture = shader.draw(canvas, {.objects = objects});
    EXPECT_EQ(picture.tile, picture.size);
    EXPECT_THAT(rgba_at(read_back(picture), 15, 0), is_rgba(51, 51, 51, 51));
}

TEST_F(Drawing, AShaderMadeOnAnotherThreadDrawsHere) {
    const auto hidden = gl->make_hidden_context();
    std::optional<Shader> shader;
    std::jthread([&] {
        const CurrentContext loading(*hidden);
        shader = load(counter);
    }).join();
    EXPECT_THAT(colour_of(*shader), is_rgba(10, 4, 51));
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
}

TEST_F(Drawing, BuffersPastTheLimitAreRefusedBeforeTheyAreMade) {
    EXPECT_THAT(error_of(R"(/*{"PASSES": [{"TARGET": "a", "FLOAT": 1, "WIDTH": 1e9, "HEIGHT": 1e9}, {"TARGET": "b"}]}*/
                            void main() {})"),
                HasSubstr("test.fs: its buffers are larger than the limit"));
}

TEST_F(Drawing, EveryExampleDrawsAPicture) {
    const std::vector<ShaderObject> objects{{{0.5, 0.5}, {0.1, 0}, {0.5, 0.5}, 2, 1}};
    const Shader backdrop = load("/*{}*/ void main() { gl_FragColor = vec4(1); }");
    const ShaderImage input{backdrop.draw(canvas, {}).texture, {16, 8}};
    for (const auto& entry : std::filesystem::directory_iterator(FOLLOWSPOT_SOURCE "/examples/shaders")) {
        const Shader shader(read_shader(entry.path()), {96, 54}, {}, {});
        draw(shader, {1s, objects, input});
        const Frame picture = draw(shader, {1100ms, objects, input});
        std::set<int> levels;
        for (int y = 0; y < 54; ++y) levels.insert(rgba_at(picture, 48, y)[2]);
        EXPECT_GT(levels.size(), 4) << entry.path();
    }
}

}  // namespace
}  // namespace followspot::test
