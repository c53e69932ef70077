#include <QButtonGroup>

#include "app/console/device_choice.h"
#include "app/console/panels.h"
#include "app/console/track_view.h"
#include "app/console/widgets.h"

namespace followspot {
namespace {

struct ToolButton {
    Tool tool;
    const char *name, *help;
};

constexpr ToolButton tools[] = {
    {Tool::move, "Move", "Scroll to zoom, drag to pan, and double-click to see all again."},
    {Tool::lock, "Lock", "Click an object to light it alone."},
    {Tool::name, "Name", "Click a person to say which performer they are."},
    {Tool::zone, "Zone", "The selected layer lights only what is in its zones."},
    {Tool::keep_out, "Keep out", "These areas never get light."},
    {Tool::ignore, "Ignore", "Nothing is detected in these areas."},
    {Tool::crop, "Crop", "Only this area is searched, so smaller objects are found."},
};
constexpr const char* how_to_draw =
    " Drag a rectangle, or click each corner and then the first again. Right-click an area to remove it.";

/// Shares its room among the views, so that their pictures are as large as they can be.
class ViewGrid : public QWidget {
public:
    ViewGrid() { setMinimumSize(330, 210); }

    void add(PictureView* view) {
        view->setParent(this);
        QPushButton* enlarge = button("Enlarge", "Give this view all the room, or share it again", [=, this] {
            enlarged_ = enlarged_ == view ? nullptr : view;
            arrange();
        });
        enlarge->setObjectName("Enlarge " + view->objectName());
        enlarge->setParent(view);
        set_role(enlarge, "corner");
        entries_.push_back({view, enlarge});
    }

    void set_first_wanted(bool wanted) {
        if (std::exchange(is_first_wanted_, wanted) == wanted) return;
        enlarged_ = nullptr;
        arrange();
    }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { arrange(); }

private:
    /// The first above the rest, which share a row.
    static std::vector<QRect> stacked(QSize room, int count) {
        constexpr int gap = 3;
        const int first = count == 1 ? room.height() : room.height() * (count - 1) / count;
        std::vector<QRect> places{{0, 0, room.width(), first}};
        for (int index = 0; index + 1 < count; ++index) {
            const int step = (room.width() + gap) / (count - 1);
            places.emplace_back(index * step, first + gap, step - gap, room.height() - first - gap);
        }
        return places;
    }

    static double pictured_area(const std::vector<QRect>& places) {
        double area = 0;
        for (const QRect& place : places) {
            const QSizeF picture = QSizeF(3, 2).scaled(place.size(), Qt::KeepAspectRatio);
            area += picture.width() * picture.height();
        }
        return area;
    }

    void arrange() {
        std::vector<Entry> shown;
        for (const Entry& entry : entries_) {
            const bool is_shown =
                enlarged_ != nullptr ? entry.view == enlarged_ : is_first_wanted_ || &entry != entries_.data();
            entry.view->setVisible(is_shown);
            if (is_shown) shown.push_back(entry);
        }
        const int count = static_cast<int>(shown.size());
        std::vector<QRect> places = stacked(size(), count), beside = stacked(size().transposed(), count);
        for (QRect& place : beside) place = {place.topLeft().transposed(), place.size().transposed()};
        if (pictured_area(beside) > pictured_area(places)) places = beside;
        for (int index = 0; index < count; ++index) {
            const auto [view, enlarge] = shown[index];
            view->setGeometry(places[index]);
            enlarge->setText(view == enlarged_ ? "Show all" : "Enlarge");
            enlarge->adjustSize();
            enlarge->move(view->width() - enlarge->width() - 2, 2);
        }
    }

    struct Entry {
        PictureView* view;
        QPushButton* enlarge;
    };
    std::vector<Entry> entries_;
    PictureView* enlarged_ = nullptr;
    bool is_first_wanted_ = true;
};

QPushButton* small_button(const QString& words, const QString& help, std::function<void()> pressed) {
    QPushButton* made = button(words, help, std::move(pressed));
    set_role(made, "small");
    return made;
}

}  // namespace

QWidget* make_views_panel(ConsoleModel& console) {
    auto* panel = new QWidget;
    auto* camera = new TrackView(console, PictureView::Of::camera);
    auto* output = new TrackView(console, PictureView::Of::output);
    auto* grid = new ViewGrid;
    grid->add(new PictureView(console, PictureView::Of::stage));
    grid->add(camera);
    grid->add(output);

    auto* hint = new ShortLabel;
    set_role(hint, "faint");
    QHBoxLayout* bar = row_of({});
    bar->setSpacing(3);
    auto* group = new QButtonGroup(panel);
    for (const ToolButton& one : tools) {
        const QString help = QString(one.help) + (draws_area(one.tool) ? how_to_draw : "");
        QPushButton* choice = small_button(one.name, help, [=, tool = one.tool] {
            camera->use(tool);
            output->use(tool);
            hint->show_words(help);
        });
        choice->setCheckable(true);
        group->addButton(choice, static_cast<int>(one.tool));
        bar->addWidget(choice);
        if (draws_area(one.tool)) enable_while_editing(console, choice);
    }
    QPushButton* overlay = small_button("Overlay", "Lay the output over the camera view, to see where the light lands",
                                        [camera] { camera->overlays_output = !camera->overlays_output; });
    overlay->setCheckable(true);
    bar->addStretch();
    bar->addWidget(overlay);

    QPushButton* unlock = small_button("Unlock", "Light all objects again", [&console] { console.lock_to(0); });
    // The views must not move when it comes and goes.
    hint->setFixedHeight(unlock->sizeHint().height());
    console.on_snapshot(panel, [=, &console] { unlock->setHidden(console.snapshot().status.locked == 0); });
    console.on_show(panel, [=, &console, mode = std::optional<bool>()]() mutable {
        grid->set_first_wanted(console.show().settings.cameras[0].is_simulated());
        // A stray click during the show must find no tool in hand.
        if (std::exchange(mode, console.in_show_mode()) != mode) group->button(static_cast<int>(Tool::move))->click();
    });

    auto* column = new QVBoxLayout(panel);
    column->setContentsMargins({});
    column->setSpacing(1);
    column->addLayout(bar);
    QWidget* choices = make_device_choices(console);
    choices->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    QHBoxLayout* second = row_of({hint, unlock, choices});
    second->setStretchFactor(hint, 1);
    column->addLayout(second);
    column->addWidget(grid, 1);
    return panel;
}

}  // namespace followspot
