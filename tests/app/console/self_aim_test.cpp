#include <QLabel>

#include "app/console/self_aim_box.h"
#include "tests/app/console/console_fixture.h"

namespace followspot::test {
namespace {

TEST_F(Console, SelfAimSaysThatItNeedsACalibrationAndHasNothingToAccept) {
    Program program({}, light);
    const std::unique_ptr<QWidget> box(make_self_aim_box(program.console));
    const auto says = [&](const char* words) {
        return program.soon([&] {
            return std::ranges::any_of(box->findChildren<QLabel*>(),
                                       [&](const QLabel* label) { return label->text().contains(words); });
        });
    };
    EXPECT_TRUE(says("Self-aim is off"));
    program.console.set("output.self_aim", true);
    EXPECT_TRUE(says("until the rig is calibrated"));
    EXPECT_FALSE(box->findChild<QAbstractButton*>("Accept the correction")->isEnabled());
    program.console.edit("the outputs", [](Show& show) { show.settings.outputs.push_back({.size = {160, 120}}); });
    EXPECT_TRUE(says("calibrated.\nOutput 2: Self-aim is off"));
}

}  // namespace
}  // namespace followspot::test
