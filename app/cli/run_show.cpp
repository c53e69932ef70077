#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "app/cli/commands.h"
#include "app/console/console.h"
#include "app/console/demo.h"
#include "app/run/show_run.h"

namespace followspot {
namespace {

void run_headless(ShowDocument& document, const RunOptions& options, const Notify& notify) {
    ShowRun run(document.saved(), options, notify);
    LiveShow& live = run.live();
    while (run.step()) {
        const Show current = live.show();
        if (const std::optional<Show> edited = document.poll(current, Clock::now(), true))
            live.execute(EditShow{current, *edited});
        std::this_thread::sleep_for(10ms);
    }
    run.finish();
}

ConsoleEnding run_with_console(ShowDocument& document, const RunOptions& options, MessageQueue& messages,
                               const Notify& tell) {
    ShowRun run(document.saved(), options, tell, [](LiveOptions& how) { how.previews = true; });
    const std::shared_ptr<void> qt = start_qt();
    const ConsoleEnding ending =
        run_console({run.live(), document, messages, tell, [&] { return run.step(); }, [&] { return run.report(); }});
    run.finish();
    return ending;
}

/// The kiosk's supervisor must be a process that has never used the GPU, and it repeats its own command line.
void become_kiosk(const ShowDocument& document) {
    std::vector<std::string> words{"followspot", absolute(document.file()).string(), "--kiosk"};
    for (const auto& [path, value] : document.overrides())
        words.insert(words.end(), {find_setting(path)->flag, value_text(value)});
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    std::fflush(nullptr);
    execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), pointers.data());
    fail("the kiosk cannot be started: ", std::generic_category().message(errno));
}

}  // namespace

void run_show(const std::filesystem::path& file, const Overrides& overrides, const RunOptions& options,
              const Notify& notify) {
    MessageQueue messages;
    const Notify tell = messages.notify(notify);
    const bool is_demo = file.empty() && overrides.empty() && !options.headless;
    ShowDocument document(file, overrides, tell, is_demo ? demo_show() : Show());
    if (options.headless) return run_headless(document, options, notify);
    if (run_with_console(document, options, messages, tell) == ConsoleEnding::kiosk) become_kiosk(document);
}

}  // namespace followspot
