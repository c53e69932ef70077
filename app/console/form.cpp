#include "app/console/form.h"

#include <QFormLayout>

#include "app/console/widgets.h"

namespace followspot {

QFormLayout* aligned_rows(QWidget* parent) {
    auto* rows = new QFormLayout(parent);
    rows->setContentsMargins({});
    rows->setVerticalSpacing(4);
    rows->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    return rows;
}

void add_row(QFormLayout* rows, const QString& title, QWidget* editor) {
    auto* label = new ShortLabel;
    label->show_words(title);
    set_role(label, "faint");
    label->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Expanding);
    label->setFixedWidth(label->fontMetrics().horizontalAdvance("White balance") + 4);
    if (!editor->toolTip().isEmpty()) set_help(label, title + ": " + editor->accessibleDescription());
    if (editor->accessibleName().isEmpty()) editor->setAccessibleName(title);
    rows->addRow(label, editor);
}

Form::Form(ConsoleModel& console, Controls controls)
    : console_(console), controls_(std::move(controls)), rows_(aligned_rows(this)) {
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    console.on_show(this, [this] { follow(); });
}

Form::Form(ConsoleModel& console, std::initializer_list<const char*> paths)
    : Form(console, [paths = std::vector<std::string>(paths.begin(), paths.end())](Show& show) {
          std::vector<Control> controls(paths.size());
          std::ranges::transform(paths, controls.begin(),
                                 [&](const std::string& path) { return control_at(show, path); });
          return controls;
      }) {}

void Form::follow() {
    Show show = console_.show();
    const std::vector<Control> controls = controls_(show);
    std::string declared;
    for (const Control& control : controls)
        declared += text(control.parameter.name, ":", control.parameter.hint(), "\n");
    if (std::exchange(declared_, declared) != declared) rebuild(controls);
    for (std::size_t i = 0; i < controls.size(); ++i) editors_[i].show(controls[i].value);
}

void Form::rebuild(const std::vector<Control>& controls) {
    // An editor's own signal may have led here, so it must outlive this call.
    while (rows_->rowCount() > 0) {
        const QFormLayout::TakeRowResult row = rows_->takeRow(0);
        for (QLayoutItem* item : {row.labelItem, row.fieldItem}) {
            item->widget()->setObjectName({});
            item->widget()->hide();
            item->widget()->deleteLater();
            delete item;
        }
    }
    editors_.clear();
    for (const Control& control : controls) {
        const auto send = [this, name = control.parameter.name,
                           title = title_of(control.parameter)](const Value& value) {
            console_.edit(title.toLower().toStdString(), [&](Show& show) {
                for (const Control& now : controls_(show)) {
                    if (now.parameter.name == name) now.assign(value);
                }
            });
        };
        add_row(rows_, title_of(control.parameter), editors_.emplace_back(make_editor(control.parameter, send)).widget);
    }
}

}  // namespace followspot
