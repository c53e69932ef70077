#include "app/ui/panels.h"

#include <QButtonGroup>
#include <QSplitter>

#include "app/ui/track_view.h"
#include "app/ui/widgets.h"

namespace followspot {
namespace {

struct ToolButton {
    Tool tool;
    const char *name, *help;
};

constexpr ToolButton tools[] = {
    {Tool::lock, "Lock", "Click an object to light it alone."},
    {Tool::zone, "Zone", "The chosen layer lights only what is in its zones."},
    {Tool::keep_out, "Keep out", "These areas never get light."},
    {Tool::ignore, "Ignore", "Nothing is detected in these areas."},
    {Tool::crop, "Crop", "Only this area is searched, which finds smaller objects."},
};
constexpr const char* how_to_draw =
    " Drag a box, or click corners and then the first again. A right click removes one.";

}  // namespace

QWidget* make_views_panel(Desk& desk) {
    auto* panel = new QWidget;
    auto* stage = new PictureView(desk, PictureView::Of::stage);
    auto* camera = new TrackView(desk, PictureView::Of::camera);
    auto* output = new TrackView(desk, PictureView::Of::output);
    auto *all = new QSplitter, *pair = new QSplitter;
    pair->addWidget(camera);
    pair->addWidget(output);
    all->addWidget(stage);
    all->addWidget(pair);
    all->setSizes({2000, 1000});
    desk.on_show(panel, [=, &desk] {
        const bool simulated = desk.show().settings.source == "sim";
        stage->setHidden(!simulated);
        pair->setOrientation(simulated ? Qt::Vertical : Qt::Horizontal);
    });

    auto* hint = new ShortLabel;
    set_role(hint, "faint");
    hint->show_words(tools[0].help);
    QHBoxLayout* bar = row_of({});
    auto* group = new QButtonGroup(panel);
    for (const ToolButton& one : tools) {
        const QString help = QString(one.help) + (one.tool == Tool::lock ? "" : how_to_draw);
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
    QPushButton* unlock = button("Unlock", "Light all objects again", [&desk] { desk.lock_to(0); });
    set_role(unlock, "small");
    bar->addWidget(hint, 1);
    bar->addWidget(unlock);
    desk.on_snapshot(panel, [=, &desk] { unlock->setHidden(desk.snapshot().locked == 0); });

    auto* column = new QVBoxLayout(panel);
    column->setContentsMargins({});
    column->addLayout(bar);
    column->addWidget(all, 1);
    return panel;
}

}  // namespace followspot
