#include "render/shader/compile.h"
#include "tests/render/shader/bench.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Dialect = ShaderBench;

const std::string header = R"(/*{"INPUTS": [{"NAME": "level", "TYPE": "float", "DEFAULT": 0.2},
    {"NAME": "smooth", "TYPE": "float", "DEFAULT": 0.2}, {"NAME": "length", "TYPE": "float", "DEFAULT": 0.2},
    {"NAME": "inputImage", "TYPE": "image"}]}*/
)";

TEST_F(Dialect, EachHabitOfRealFilesGivesTheSameGrey) {
    const std::vector<std::string> habits{
        "float f() { float sample = 0.1, filter = 0.05, input = 0.05; return sample + filter + input; }",
        "float sample(float half) { return half; } float f() { return sample(smooth); }",
        "float f() { float texture = length; return texture + IMG_NORM_PIXEL(inputImage, vec2(0)).r; }",
        "float round(float x) { return x / 2.0; } float f() { return round(0.4); }",
        "float distance(vec2 a, vec2 b) { return a.x + b.x; } float f() { return distance(vec2(0.1), vec2(0.1)); }",
        "float sign(vec2 a, int b); float f() { return sign(vec2(0.2), 0); } float sign(vec2 a, int b) { return a.x; }",
        "#ifdef GL_ES\nfloat trunc(float x) { return 9.0; }\n#endif\nfloat f() { return trunc(0.5) + 0.2; }",
        "float level(float x) { return x; } float f() { return level(0.2); }",
        "float early = level * RENDERSIZE.y / 8.0; float f() { return early; }",
        "const float twice = level * 2.0; const float back = twice / 2.0; float f() { return back; }",
        "float f() { level += 0.2; TIME = 2.0; return level / TIME; }",
        ("uniform float TIME; uniform sampler2D inputImage; varying vec2 isf_FragNormCoord; float f() { return 0.2 + "
         "TIME; }"),
        "float DATE = 0.2; float f() { return DATE; }",
        "float total; float f() { float a, b = 0.1, c; for (int i; i < 2; i++) a += b; return a + c + total; }",
        "struct Pair { float a, b; vec2 c; }; float f() { Pair p = Pair(0.1, 0.1, vec2(0)); return p.a + p.b; }",
        ("#version 120\n#extension GL_ARB_shader_texture_lod : enable\nprecision mediump float; float f() { return "
         "0.2f; }"),
        "#IFDEF GL_ES\nnonsense\n#ENDIF\nfloat f() { return 1 / 5.0; }",
        "#define FIFTH(x) \\\n ((x) / 5.0)\nfloat f() { // ends in a backslash \\\n return FIFTH(1.0); }",
        "float f() { return texture2D(inputImage, vec2(0)).r + texture2DRect(inputImage, vec2(0)).r + 0.2; }",
        "float f() { return _inputImage_imgRect.z / _inputImage_imgSize.y * (_inputImage_flip ? 0.0 : 0.1); }",
        "float f() { return pow(-level, 3.0) * -25.0 * pow(TIME, TIME) + TIME * pow(-level, 5); }",
        "float f() { vec4 v = pow(vec4(-level), vec4(1, 2, 3, -1)); return pow(v.xyz, vec3(1)).y * -v.w; }",
        ("#define TWO pow(2.0, 1.0)\nconst float c[2] = {TWO, pow(0.1, 1.0)};\n"
         "float f() { float a[int(pow(4.0, 1.0))]; a[1] = pow(-level, 1.0 + TIME); return -a[1] * c[0] * c[1] * 5.0; "
         "}"),
        "float pow(float x, int n) { return x / float(n); } float f() { return pow(0.4, 2); }",
        "#define pow(x, y) ((x) * (y))\nfloat f() { return pow(0.1, 2.0); }",
        "float f() { float distance = distance(0.0, level); float level = level; return (distance + level) / 2.0; };",
        "float f() { vec4 inputImage = IMG_THIS_PIXEL(inputImage); return inputImage.r + 00000.2; }",
        "float f() { return smoothstep(0.0, TIME, level) * 0.2 + smoothstep(0.0, -0.1, level); }",
        ("const uvec2 bits[2] = uvec2[2](uvec2(0xF0000000), uvec2(0x3300));\n"
         "float f() { uint i = 1; return float(bits[i].x >> 8 * i) / 255.0 + mod(RENDERSIZE, uvec2(8)).x; }"),
        ("float f() { return\xC2\xA0"
         "0.2 + vv_FragNormCoord.x - isf_FragNormCoord.x; } // caf\xE9"),
    };
    for (const std::string& habit : habits) {
        SCOPED_TRACE(habit);
        const std::string file = header + habit + "\nvoid main(void) { gl_FragColor = vec4(vec3(f()), 1); }";
        EXPECT_THAT(colour_of(load(file)), is_rgba(51, 51, 51));
        ShaderFile hiding = shader_from_text("test.fs", file);
        hiding.translations.erase(hiding.translations.begin());
        EXPECT_THAT(colour_of(Shader(hiding, {16, 8}, {}, {})), is_rgba(51, 51, 51));
    }
}

TEST_F(Dialect, EveryKindOfOutputIsShown) {
    for (const std::string code :
         {"void main() { gl_FragData[0] = vec4(1, 0, 0, 1); }",
          "layout(location = 0) out vec4 result; void main() { result = vec4(1, 0, 0, 1); }",
          "void main() { gl_FragColor.ra += 1.0; }", "void mainImage(out vec4 o, vec2 p) { o.r += level * 5.0; }",
          "void mainImage(out vec4 o, vec2 p) { o.ra = p; }\nvoid main() { mainImage(gl_FragColor, vec2(1)); }"})
        EXPECT_THAT(colour_of(load(header + code)), is_rgba(255, 0, 0)) << code;
}

TEST_F(Dialect, AVertexShaderBesideTheFileFeedsIt) {
    scratch.write("test.vs",
                  "varying vec2 turned[2];\nvoid main() { vv_vertShaderInit(); turned[1] = isf_FragNormCoord.yx * "
                  "level * 5.0; }");
    const Frame picture = draw(load(header + "#if __VERSION__ <= 120\nvarying\n#else\nin\n#endif\nvec2 turned[2];\n"
                                             "void main() { gl_FragColor = vec4(turned[1], 0, 1); }"));
    EXPECT_THAT(rgba_at(picture, 0, 0), is_rgba(239, 8, 0));
}

TEST_F(Dialect, AMissingVertexShaderIsNamedAndMayEndInVert) {
    const std::string file = header + "varying mat2 turn; void main() { gl_FragColor = vec4(turn[0], turn[1]); }";
    EXPECT_THAT(error_of(file), HasSubstr("; it may need test.vs in the same folder"));
    scratch.write("test.vert", "varying mat2 turn; void main() { isf_vertShaderInit(); turn = mat2(level); }");
    EXPECT_THAT(colour_of(load(file)), is_rgba(51, 0, 0, 51));
}

TEST_F(Dialect, ShadertoyGetsItsOwnNames) {
    const Shader shader = load(
        "void mainImage(out vec4 c, in vec2 p) {\n"
        "c = vec4(p / iResolution.xy, iTime + iMouse.x + texture(iChannel1, p).r, 0);\n"
        "c.b *= iChannelResolution[1].x / 16.0 + iChannelResolution[0].x + float(iFrame); }");
    EXPECT_THAT(colour_of(shader, {.first_time = 400ms}), is_rgba(8, 239, 102));
}

TEST_F(Dialect, AnErrorNamesTheUsersFileAndLine) {
    const std::string broken = header + "/* two\nlines */\n\nvoid main() {\n  gl_FragColor = vec4(sample);\n}\n";
    for (const std::string line_end : {"\n", "\r\n", "\r"}) {
        std::string file = "\xEF\xBB\xBF";
        for (const char letter : broken) file += letter == '\n' ? line_end : std::string(1, letter);
        EXPECT_THAT(error_of(file),
                    AllOf(HasSubstr("test.fs:8: "), HasSubstr("sample"), Not(HasSubstr("isf")), Not(HasSubstr("\n"))));
    }
    EXPECT_THAT(error_of("void mainImage(out vec4 c, vec2 p) {\n c = 1.0 +;\n}"), HasSubstr("test.fs:2: "));
    EXPECT_THAT(error_of(header + "void main() { pow(level); }"), AllOf(HasSubstr("pow"), Not(HasSubstr("isf"))));
    EXPECT_THAT(error_of(header), AllOf(HasSubstr("test.fs: "), HasSubstr("main")));
    scratch.write("test.vs", "void main() {\n  isf_vertShaderInit();\n  nonsense();\n}");
    EXPECT_THAT(error_of(header + "void main() {}"), HasSubstr("test.vs:3: "));
}

TEST(CompilerLog, TheFirstErrorIsFoundInEachDriversFormat) {
    for (const char* log :
         {"0:3(1): warning: unused\n0:12(5): error: no x\n0:14(1): error: other", "0:12(1): preprocessor error: no x",
          "0(3) : warning C7533: deprecated\n0(12) : error C1503: no x\n",
          "Fragment info\n-------------\n0(12) : fatal error C9999: no x", "ERROR: 0:12: no x"}) {
        EXPECT_EQ(first_error(log).line, 12) << log;
        EXPECT_EQ(first_error(log).cause, "no x") << log;
    }
    EXPECT_EQ(first_error("(0) : error C3002: call to undefined function \"main_isf\"").cause,
              "call to undefined function \"main\"");
    EXPECT_EQ(first_error("0:9000004(1): error: ours").line, 0);
}

}  // namespace
}  // namespace followspot::test
