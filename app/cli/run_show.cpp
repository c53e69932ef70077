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

}  // namespace

void run_show(const std::filesystem::path& file, const Overrides& overrides, const RunOptions& options,
              const Notify& notify) {
    MessageQueue messages;
    const Notify tell = messages.notify(notify);
    const bool is_demo = file.empty() && overrides.empty() && !options.headless;
    ShowDocument document(file, overrides, tell, is_demo ? demo_show() : Show());
    if (options.headless) return run_headless(document, options, notify);
    ShowRun run(document.saved(), options, tell, [](LiveOptions& how) { how.previews = true; });
    const std::shared_ptr<void> qt = start_qt();
    run_console({run.live(), document, messages, tell, [&] { return run.step(); }, [&] { return run.report(); }});
    run.finish();
}

}  // namespace followspot
