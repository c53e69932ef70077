#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "app/console/cue_benchmark.h"

namespace followspot {

void bench_cues(const BenchOptions& options, const Notify& notify) {
    Json result{{"cpu", processor_name()}};
    std::vector<std::string> columns;
    for (const std::size_t cues : {100, 1000, 5000}) {
        const CueTimings timings = time_cue_list(cues, quietly(notify));
        Json row{{"cues", cues}};
        columns = {"cues"};
        for (const auto& [name, timing] : {std::pair{"read", timings.read},
                                           {"open", timings.open},
                                           {"scroll", timings.scroll},
                                           {"go", timings.go},
                                           {"edit", timings.edit},
                                           {"undo", timings.undo},
                                           {"autosave", timings.autosave},
                                           {"save", timings.save}}) {
            row[columns.emplace_back(text(name, "_ms"))] = rounded(timing.ms, 2);
            row[text(name, "_cpu_ms")] = rounded(timing.cpu_ms, 2);
        }
        result["rows"].push_back(row);
    }
    print_result(result, options.json, columns);
}

}  // namespace followspot
