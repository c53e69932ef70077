#include <QHeaderView>
#include <QTreeWidget>

#include "app/console/device_choice.h"
#include "app/console/panels.h"
#include "app/console/track_view.h"
#include "app/console/widgets.h"
#include "core/text.h"

namespace followspot {

QWidget* make_areas_panel(ConsoleModel& console) {
    auto* list = new QTreeWidget;
    list->setObjectName("Area list");
    list->setAccessibleName("Areas");
    list->setHeaderLabels({"Name", "Kind"});
    list->setRootIsDecorated(false);
    list->setEditTriggers(QAbstractItemView::NoEditTriggers);
    list->header()->setStretchLastSection(false);
    list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    const auto rows = std::make_shared<std::vector<std::pair<AreaKind, NamedArea>>>();
    const auto fill = [=, &console] {
        rows->clear();
        for (const AreaKind kind : area_kinds) {
            for (const NamedArea& area : areas_in(console.show(), kind, device_with(console, kind)))
                rows->emplace_back(kind, area);
        }
        const QSignalBlocker quiet(list);
        const int count = static_cast<int>(rows->size());
        while (list->topLevelItemCount() > count) delete list->takeTopLevelItem(count);
        for (int row = 0; row < count; ++row) {
            if (row == list->topLevelItemCount()) list->addTopLevelItem(new QTreeWidgetItem);
            const auto& [kind, area] = (*rows)[row];
            QTreeWidgetItem& item = *list->topLevelItem(row);
            item.setFlags(item.flags() | Qt::ItemIsEditable);
            item.setText(0, qtext(area.name));
            item.setText(1, style_of(kind).name);
            item.setData(0, Qt::DecorationRole, style_of(kind).colour);
        }
    };
    console.on_show(list, [=, &console, read = std::pair<std::uint64_t, DevicePair>()]() mutable {
        if (const std::pair now(console.revision(), console.devices()); std::exchange(read, now) != now) fill();
    });

    QObject::connect(list, &QTreeWidget::itemChanged, list, [=, &console](QTreeWidgetItem* item) {
        const auto row = rows->at(list->indexOfTopLevelItem(item));
        const NamedArea renamed{item->text(0).trimmed().toStdString(), row.second.corners};
        const auto is_taken = [&](const auto& other) { return other != row && other.second.name == renamed.name; };
        const bool accepted = console.edit("the area's name", [&](Show& show) {
            if (!renamed.name.empty() && std::ranges::any_of(*rows, is_taken))
                fail("another area is named ", excerpt(renamed.name));
            replace_area(show, row.first, row.second, renamed, device_with(console, row.first));
        });
        if (!accepted) fill();
    });
    const auto rename = [list] {
        if (list->currentItem() != nullptr) list->editItem(list->currentItem(), 0);
    };
    QObject::connect(list, &QTreeWidget::itemDoubleClicked, list, rename);
    const auto remove = [=, &console] {
        console.edit("removing an area", [&](Show& show) {
            if (list->currentItem() == nullptr) fail("choose one in the list first");
            const auto& [kind, area] = rows->at(list->indexOfTopLevelItem(list->currentItem()));
            replace_area(show, kind, area, std::nullopt, device_with(console, kind));
        });
    };

    auto* panel = new QWidget;
    auto* column = new QVBoxLayout(panel);
    column->setContentsMargins(6, 6, 4, 4);
    column->addWidget(
        plain_label("Draw an area with the tools above the views. Layers can share a zone: choose it "
                    "under Objects in the Looks panel.",
                    "faint"));
    column->addWidget(make_device_choices(console));
    column->addWidget(list, 1);
    column->addLayout(row_of({button("Rename", "Give this area a name of your own", rename),
                              button("Remove area", "Remove it wherever it is used", remove), nullptr}));
    return panel;
}

}  // namespace followspot
