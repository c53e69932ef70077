#include "tests/support/program.h"

#include <glib.h>
#include <sys/wait.h>

#include <algorithm>

#include "core/error.h"

namespace followspot::test {

Outcome run_program(const std::vector<std::string>& words) {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(),
                           [](const std::string& word) { return const_cast<char*>(word.c_str()); });
    char *out = nullptr, *err = nullptr;
    int status = 0;
    if (g_spawn_sync(nullptr, arguments.data(), nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr, &out, &err, &status,
                     nullptr) == FALSE)
        fail("cannot run ", words[0]);
    Outcome outcome{WIFEXITED(status) ? WEXITSTATUS(status) : -1, out, err};
    g_free(out);
    g_free(err);
    return outcome;
}

Outcome run_followspot(std::vector<std::string> words) {
    words.insert(words.begin(), FOLLOWSPOT_PROGRAM);
    return run_program(words);
}

}  // namespace followspot::test
