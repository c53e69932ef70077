#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "app/console/cue_benchmark.h"

namespace followspot {

void bench_cues(const BenchOptions& options, const Notify& notify) {
    Json result{{"cpu", processor_name()}};
    for (const std::size_t cues : {100, 1000, 5000}) {
        const CueTimings timings = time_cue_list(cues, quietly(notify));
        result["rows"].push_back({{"cues", cues},
                                  {"read_ms", rounded(timings.read_ms, 1)},
                                  {"open_ms", rounded(timings.open_ms, 1)},
                                  {"scroll_ms", rounded(timings.scroll_ms, 2)},
                                  {"go_ms", rounded(timings.go_ms, 2)},
                                  {"edit_ms", rounded(timings.edit_ms, 1)}});
    }
    print_result(result, options.json, {"cues", "read_ms", "open_ms", "scroll_ms", "go_ms", "edit_ms"});
}

}  // namespace followspot
