#include "app/cli/show_run.h"
#include "app/ui/console.h"

namespace followspot {

void run_show(const std::filesystem::path& file, const Overrides& overrides, const RunOptions& options,
              const Notify& notify) {
    ShowDocument document(file, overrides, notify);
    ShowRun run(document.saved(), options, notify, [&](LiveOptions& how) { how.previews = !options.headless; });
    LiveShow& live = run.live();
    if (options.headless) {
        while (run.step()) {
            if (const std::optional<Show> edited = document.poll(live.show(), Clock::now(), true)) live.apply(*edited);
            std::this_thread::sleep_for(10ms);
        }
    } else {
        run_console({[&] { return run.step(); }, [&] { return live.engine().status(); }, [] { return ""; }, {}});
    }
    run.finish();
}

}  // namespace followspot
