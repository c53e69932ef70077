#include "app/cli/run_rig_check.h"

#include "app/kiosk/doctor.h"
#include "app/run/result_file.h"
#include "app/run/show_run.h"
#include "engine/rig_check.h"

namespace followspot {

void run_rig_check(const RigCheckOptions& options, const Overrides& overrides, bool json, const Notify& notify) {
    const ShowDocument document(options.show, overrides, notify);
    const std::filesystem::path file = options.report.empty() ? default_rig_report : options.report;
    check_may_replace("--report", file, ResultKind::rig_report, files_read_by(document.saved()));
    notify(Severity::warning, "the check ends with white light and with stripes that flicker");

    ShowRun run(document.saved(), {.headless = options.headless}, notify);
    const auto check = rig_check(run.live(), options.seconds > 0 ? from_seconds(options.seconds) : default_rig_watch);
    RigReport report;
    run.with_rig([&](Rig& rig) { report = check(rig); });
    print_findings(report.findings, json);
    save_rig_report(file, report, options.pictures);
    notify(Severity::info, text("saved as ", file.string(), ", which you can attach to a bug report"));
}

}  // namespace followspot
