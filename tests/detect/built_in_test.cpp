#include <gtest/gtest.h>

#include "core/text.h"
#include "detect/cpu/cpu_detector.h"
#include "media/still.h"
#include "show/settings.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

/// The few real balls in these photographs count as false too, which errs on the strict side.
TEST(BuiltInModel, ReportsAtMostOneFalseObjectAPhotograph) {
    REQUIRE_DATA();
    const std::unique_ptr<Detector> detector = make_cpu_detector(std::make_shared<const Model>(built_in_model()));
    const auto threshold = static_cast<float>(Settings().threshold);
    double objects = 0, photographs = 0;
    for (const auto& file : std::filesystem::directory_iterator(data("coco/images"))) {
        objects += detect(*detector, read_image(file.path()), {.threshold = threshold}).count;
        ++photographs;
    }
    ASSERT_GE(photographs, 100);
    RecordProperty("false_objects_a_photograph", text(objects / photographs));
    EXPECT_LE(objects / photographs, 1);
}

}  // namespace
}  // namespace followspot::test
