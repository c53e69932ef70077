#include "app/console/look_gallery.h"

#include <QListWidget>
#include <QMenu>
#include <QWidgetAction>

#include "app/console/thumbnails.h"
#include "app/console/widgets.h"

namespace followspot {

QWidget* make_look_gallery(ConsoleModel& console, const std::vector<Look>& looks,
                           const std::function<void(const Look&)>& chosen) {
    auto* gallery = new QListWidget;
    gallery->setObjectName("Gallery");
    gallery->setAccessibleName("Looks");
    gallery->setViewMode(QListView::IconMode);
    gallery->setMovement(QListView::Static);
    gallery->setResizeMode(QListView::Adjust);
    const int line = gallery->fontMetrics().height();
    gallery->setIconSize({6 * line, 6 * line * Thumbnails::size.height / Thumbnails::size.width});
    gallery->setGridSize(gallery->iconSize() + QSize(line / 2, 3 * line / 2));
    for (const Look& look : looks) gallery->addItem(qtext(look.name));
    const auto show_pictures = [=, &console] {
        // The last that is asked for is drawn first.
        for (int row = gallery->count() - 1; row >= 0; --row)
            gallery->item(row)->setIcon(QPixmap::fromImage(console.thumbnails().of(looks[row])));
    };
    show_pictures();
    console.on_snapshot(gallery, [=, &console, shown = console.thumbnails().revision()]() mutable {
        if (gallery->isVisible() &&
            std::exchange(shown, console.thumbnails().revision()) != console.thumbnails().revision())
            show_pictures();
    });
    const auto choose = [=](QListWidgetItem* item) { chosen(looks.at(gallery->row(item))); };
    QObject::connect(gallery, &QListWidget::itemClicked, gallery, choose);
    QObject::connect(gallery, &QListWidget::itemActivated, gallery, choose);
    return gallery;
}

void pop_up_look_gallery(ConsoleModel& console, QWidget& under, const std::vector<Look>& looks,
                         const std::function<void(const Look&)>& chosen) {
    auto* menu = new QMenu(&under);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    QWidget* gallery = make_look_gallery(console, looks, [=](const Look& look) {
        if (!menu->isVisible()) return;
        menu->close();
        chosen(look);
    });
    gallery->setFixedSize(QSize(35, 25) * gallery->fontMetrics().height());
    auto* holder = new QWidgetAction(menu);
    holder->setDefaultWidget(gallery);
    menu->addAction(holder);
    menu->popup(under.mapToGlobal(under.rect().bottomLeft()));
    gallery->setFocus();
}

}  // namespace followspot
