#include <QProgressBar>

#include "app/console/rig_dialog.h"
#include "tests/app/console/console_fixture.h"

namespace followspot::test {
namespace {

TEST_F(Console, TheRigIsCheckedAndItsReportSaved) {
    Program program({}, light);
    QWidget* open = make_rig_check_button(program.console);
    open->setParent(&program.window);
    qobject_cast<QAbstractButton*>(open)->click();
    program.click("Start the check");
    program.shown<QProgressBar>();
    auto& save = program.shown<QAbstractButton>("Save the report");
    EXPECT_FALSE(save.isEnabled());
    ASSERT_TRUE(program.soon([&] { return save.isEnabled(); }));
    program.photograph("rig-check", save.window());
    program.click("Save the report");
    program.choose_file(scratch.path("rig.json"));
    ASSERT_TRUE(program.soon([&] { return std::filesystem::exists(scratch.path("rig.json")); }));
    EXPECT_THAT(contents(scratch.path("rig.json")), testing::HasSubstr("\"topic\": \"vsync\""));
    EXPECT_THAT(contents(scratch.path("rig.json")), testing::Not(testing::HasSubstr("pictures")));
}

}  // namespace
}  // namespace followspot::test
