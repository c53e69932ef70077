#pragma once

// The program ffmpeg makes the tests' clips, and is the reference for what they hold.

#include <gtest/gtest.h>

#include "core/text.h"
#include "tests/support/files.h"
#include "tests/support/program.h"

namespace followspot::test {

inline bool has_ffmpeg() {
    static const bool found = run_program({"sh", "-c", "command -v ffmpeg"}).status == 0;
    return found;
}

#define REQUIRE_FFMPEG() \
    if (!followspot::test::has_ffmpeg()) GTEST_SKIP() << "ffmpeg is not installed"

/// `options` are separated by spaces. The word IN stands for `input`. Returns `output`.
inline std::string ffmpeg(const std::string& options, const std::string& output, const std::string& input = "") {
    std::vector<std::string> words{"ffmpeg", "-nostdin", "-y", "-v", "error"};
    for (const std::string_view word : split(options, ' ')) words.emplace_back(word == "IN" ? input : word);
    words.push_back("file:" + output);
    const Outcome outcome = run_program(words);
    EXPECT_EQ(outcome.status, 0) << options << ": " << outcome.err;
    return output;
}

}  // namespace followspot::test
