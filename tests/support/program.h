#pragma once

#include <string>
#include <vector>

namespace followspot::test {

struct Outcome {
    int status = -1;
    std::string out, err;
};

/// Runs a program from the path, with no shell, and waits for it.
Outcome run_program(const std::vector<std::string>& words);

/// Runs the built program.
Outcome run_followspot(std::vector<std::string> words);

}  // namespace followspot::test
