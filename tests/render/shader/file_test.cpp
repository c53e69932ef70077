#include <gmock/gmock.h>

#include <random>

#include "render/shader/shader_file.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string loose =
    "// A licence.\n/*\n{ \"DESCRIPTION\": \"two\nlines \\ here\",\xC2\xA0// A remark.\n"
    R"( "INPUTS": [
    {"NAME": "a", "TYPE": "float", "MIN": -.5, "MAX": 2., "DEFAULT": "3", "LABEL": "caf)"
    "\xE9"
    R"(",},
    {"NAME": "b", "TYPE": "float", "MIN": 2, "MAX": 04, "DEFAULT": null},
    {"NAME": "c", "TYPE": "long", "VALUES": [1, 2, 3], "LABELS": ["x", "X"], "DEFAULT": 2.0},
    {"NAME": "d", "TYPE": "color", "DEFAULT": [1, 0.5, 0]}, {"NAME": "e", "TYPE": "Point2D"},
    {"NAME": "f", "TYPE": "bool", "DEFAULT": "YES"}, {"NAME": "g", "TYPE": "audioFFT"}, ],
    "IMPORTED": [{"NAME": "logo", "PATH": "logo.png"}],
    "PERSISTENT_BUFFERS": {"kept": {"WIDTH": 4, "FLOAT": true}}, "PASSES": [{"TARGET": "kept"}, {}],
}*/ const float k = a; out vec4 o; void main() { for (float i, j; i < 2.; i++) o += k; })";

TEST(ShaderFile, ALooseHeaderOfIsf1GivesParametersAndPasses) {
    const ShaderFile file = shader_from_text("folder/x.fs", loose);
    std::vector<std::string> declared;
    for (const Parameter& parameter : file.parameters()) {
        EXPECT_EQ(parameter.checked(parameter.fallback), parameter.fallback);
        declared.push_back(text(parameter.help, " = ", value_text(parameter.fallback), ", ", parameter.hint()));
    }
    EXPECT_THAT(declared,
                ElementsAre("café = 3, a number from -0.5 to 3", "b = 3, a number from 2 to 4", "c = X (2), x|X (2)|3",
                            HasSubstr("d = 1,0.5,0,1, a colour"), HasSubstr("e = 0,0, a pair"), "f = on, on|off"));
    EXPECT_THAT(file.passes, ElementsAre(0, -1));
    EXPECT_TRUE(file.buffers.at(0).persistent && file.buffers[0].floating && file.buffers[0].width == "4");
    EXPECT_THAT(file.files_to_watch(), ElementsAre("folder/x.fs", "folder/x.vs", "folder/logo.png"));
    EXPECT_FALSE(file.is_filter());
}

TEST(ShaderFile, WhatIsWrongIsSaidInOneLine) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "x.fs: not a shader"},
        {std::string("\xFF\xFE/\0*\0", 6), "x.fs: not UTF-8"},
        {"\n/*{\n\"A\": 1\n\"B\": 2}*/", "x.fs:4: the JSON header has a syntax error"},
        {R"(/*{"INPUTS": 3}*/)", "x.fs: INPUTS is not a list"},
        {R"(/*{"INPUTS": [{"NAME": "a; b", "TYPE": "float"}]}*/)", "'a; b' cannot be the name"},
        {R"(/*{"INPUTS": [{"NAME": "a", "TYPE": "cube"}]}*/)", "the input a has the unknown TYPE 'cube'"},
        {R"(/*{"IMPORTED": {"sky": {"PATH": ["a", "b"]}}}*/)", "cube maps"},
        {"/*{\"A\": " + std::string(100000, '[') + "*/", "x.fs:1: the JSON header"}};
    for (const auto& entry : cases)
        EXPECT_THAT(error_from([&] { shader_from_text("x.fs", entry.first); }), HasSubstr(entry.second));
    const Scratch scratch;
    EXPECT_THAT(error_from([&] { read_shader(scratch.write("big.fs", std::string(2 << 20, ' '))); }),
                HasSubstr("limit"));
}

TEST(ShaderFile, ADamagedFileIsReadOrRefusedByName) {
    std::mt19937 random(1);
    const std::string letters = "{}[]()\",;:#/*\\\n .0ea\xFF";
    for (int i = 0; i < 1500; ++i) {
        std::string damaged = loose.substr(0, i % 3 == 0 ? 1 + random() % loose.size() : loose.size());
        for (int j = 0; j <= i % 4; ++j) damaged[random() % damaged.size()] = letters[random() % letters.size()];
        const std::string message = error_from([&] { shader_from_text("x.fs", damaged); });
        EXPECT_TRUE(message == "no error" || (message.starts_with("x.fs:") && message.find('\n') == std::string::npos))
            << message;
    }
}

}  // namespace
}  // namespace followspot::test
