#include "app/console/panels.h"

#include <QButtonGroup>
#include <QSplitter>

#include "app/console/track_view.h"
#include "app/console/widgets.h"

namespace followspot {
namespace {

struct ToolButton {
    Tool tool;
    const char *name, *help;
};

constexpr ToolButton tools[] = {
    {Tool::lock, "Lock", "Click an object to light it alone."},
    {Tool::name, "Name", "Click a person to say which performer they are."},
    {Tool::zone, "Zone", "The chosen layer lights only what is in its zones."},
    {Tool::keep_out, "Keep out", "These areas never get light."},
    {Tool::ignore, "Ignore", "Nothing is detected in these areas."},
    {Tool::crop, "Crop", "Only this area is searched, so smaller objects are found."},
};
constexpr const char* how_to_draw =
    " Drag a rectangle, or click each corner and then the first again. Right-click an area to remove it.";

}  // namespace

QWidget* make_views_panel(ConsoleModel& console) {
    auto* panel = new QWidget;
    auto* stage = new PictureView(console, PictureView::Of::stage);
    auto* camera = new TrackView(console, PictureView::Of::camera);
    auto* output = new TrackView(console, PictureView::Of::output);
    auto *all = new QSplitter, *pair = new QSplitter;
    pair->addWidget(camera);
    pair->addWidget(output);
    all->addWidget(stage);
    all->addWidget(pair);
    all->setSizes({2000, 1000});
    console.on_show(panel, [=, &console] {
        const bool simulated = console.show().settings.cameras[0].is_simulated();
        stage->setHidden(!simulated);
        pair->setOrientation(simulated ? Qt::Vertical : Qt::Horizontal);
    });

    auto* hint = new ShortLabel;
    set_role(hint, "faint");
    hint->show_words(tools[0].help);
    QHBoxLayout* bar = row_of({});
    auto* group = new QButtonGroup(panel);
    for (const ToolButton& one : tools) {
        const QString help = QString(one.help) + (picks_object(one.tool) ? "" : how_to_draw);
        QPushButton* choice = button(one.name, help, [=, tool = one.tool] {
            camera->use(tool);
            output->use(tool);
            hint->show_words(help);
        });
        choice->setCheckable(true);
        choice->setChecked(one.tool == Tool::lock);
        set_role(choice, "small");
        group->addButton(choice);
        bar->addWidget(choice);
    }
    QPushButton* unlock = button("Unlock", "Light all objects again", [&console] { console.lock_to(0); });
    set_role(unlock, "small");
    bar->addWidget(hint, 1);
    bar->addWidget(unlock);
    console.on_snapshot(panel, [=, &console] { unlock->setHidden(console.snapshot().status.locked == 0); });

    auto* column = new QVBoxLayout(panel);
    column->setContentsMargins({});
    column->addLayout(bar);
    column->addWidget(all, 1);
    return panel;
}

}  // namespace followspot
