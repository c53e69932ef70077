#include "tests/fuzz/importers.h"

#include <cstdint>

#include "core/error.h"
#include "detect/cuda/plan.h"
#include "detect/model/darknet.h"
#include "detect/model/onnx.h"

namespace followspot::test {
namespace {

Model import_darknet(std::string_view cfg) {
    constexpr std::int64_t most_values = 1 << 18;  // More are legal, and only slow the search.
    DarknetNetwork network(cfg, 0);
    if (network.value_count() > most_values) fail("large");
    const std::string weights = network.seeded_weights();
    return std::move(network).with_weights(weights);
}

}  // namespace

void try_importing(std::string_view bytes) {
    try {
        const Model model = bytes.starts_with("[net]") ? import_darknet(bytes) : import_onnx(bytes, 0);
        make_plan(model.graph, model.outputs());
    } catch (const Error&) {
        return;
    }
}

}  // namespace followspot::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    followspot::test::try_importing({reinterpret_cast<const char*>(data), size});
    return 0;
}
