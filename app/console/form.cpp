#include "app/console/form.h"

#include <QFormLayout>

#include "app/console/relevance.h"
#include "app/console/widgets.h"
#include "show/live_state.h"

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

QWidget* advanced(QWidget* content) {
    QPushButton* heading = button("▸ Advanced", "Settings that few shows need", [] {});
    heading->setObjectName("Advanced");
    set_role(heading, "fold");
    QObject::connect(heading, &QPushButton::clicked, content, [=] {
        content->setHidden(!content->isHidden());
        heading->setText(content->isHidden() ? "▸ Advanced" : "▾ Advanced");
    });
    auto* fold = new QWidget;
    auto* column = new QVBoxLayout(fold);
    column->setContentsMargins({});
    column->addWidget(heading);
    column->addWidget(content);
    content->hide();
    return fold;
}

Form::Form(ConsoleModel& console, Controls controls, MakeEditor make)
    : console_(console), controls_(std::move(controls)), make_(std::move(make)), rows_(aligned_rows(this)) {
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
    const std::vector<Control> controls = console_.read(controls_);
    std::string declared;
    for (const Control& control : controls)
        declared += text(control.parameter.name, ":", control.parameter.hint(), "\n");
    if (std::exchange(declared_, declared) != declared) rebuild(controls);
    const Layer* layer = console_.layer_in(console_.show());
    for (std::size_t i = 0; i < controls.size(); ++i) {
        editors_[i].show(controls[i].value);
        const std::string& name = controls[i].parameter.name;
        const bool is_wanted = find_setting(name) != nullptr
                                   ? applies(console_.show().settings, name)
                                   : !is_of_layer || layer == nullptr || applies(*layer, name);
        // The layout cannot be asked: to it a row that was added a moment ago is not visible either.
        QWidget* editor = editors_[i].widget;
        if (editor->property("put away").toBool() != is_wanted) continue;
        editor->setProperty("put away", !is_wanted);
        rows_->setRowVisible(editor, is_wanted);
    }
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
        editors_.push_back(make_(control.parameter, std::bind_front(&Form::send, this, control.parameter)));
        add_row(rows_, title_of(control.parameter), editors_.back().widget);
    }
}

void Form::send(const Parameter& parameter, const Value& value) {
    if (is_live(parameter.name)) {
        console_.set(parameter.name, value);
        return;
    }
    console_.edit(title_of(parameter).toLower().toStdString(), [&](Show& show) {
        for (const Control& now : controls_(show)) {
            if (now.parameter.name == parameter.name) now.assign(value);
        }
    });
}

}  // namespace followspot
