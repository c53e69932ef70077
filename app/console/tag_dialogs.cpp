// A prop that is made of tags, and printing tags.

#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPainter>
#include <QTableWidget>

#include "app/console/form.h"
#include "app/console/prop_edits.h"
#include "app/console/tag_sheet.h"
#include "app/console/theme.h"
#include "app/console/widgets.h"
#include "core/text.h"
#include "detect/props/tag_family.h"
#include "detect/props/tag_observer.h"
#include "show/props.h"

namespace followspot {
namespace {

constexpr double usual_side_m = 0.08;

QComboBox* family_box(const std::string& family) {
    QComboBox* box = combo_box("Family");
    for (const std::string& name : tag_families()) box->addItem(qtext(name));
    box->setCurrentText(qtext(family));
    return box;
}

QSpinBox* whole_box(const QString& name, int value, int lowest, int highest) {
    auto* box = new Steady<QSpinBox>;
    box->setObjectName(name);
    box->setAccessibleName(name);
    box->setButtonSymbols(QAbstractSpinBox::NoButtons);
    box->setRange(lowest, highest);
    box->setValue(value);
    return box;
}

QSpinBox* number_box(const QString& name, int id) {
    constexpr int highest = 9999;
    return whole_box(name, id, 0, highest);
}

void print(ConsoleModel& console, QWidget* parent, const std::string& family, const std::vector<PropTag>& tags) {
    for (const PropTag& tag : tags) tag_cells(family, tag.id);
    ask_where_to_save(parent, "Save the tags for printing", "PDF files (*.pdf)",
                      console.document().file().parent_path() / "tags.pdf", [=, &console](const std::string& file) {
                          if (console.attempt([&] { write_tag_pdf(file, family, tags); }))
                              console.tell(Severity::info, "saved " + file + "; print it at actual size");
                      });
}

/// Shows the cause of a failure in the label.
void try_in(QLabel& problem, const std::function<void()>& work) {
    problem.clear();
    try {
        work();
    } catch (const Error& error) {
        problem.setText(sentence(error.what()));
    }
}

/// The show's props of tags, but for the one with this name and any that cannot be read.
std::vector<Prop> other_tag_props(const Settings& settings, const std::string& own) {
    std::vector<Prop> props;
    for (const std::string& name : items_of(settings.props)) {
        try {
            if (Prop prop = read_prop(settings, name); name != own && prop.kind == Prop::Kind::tags)
                props.push_back(std::move(prop));
        } catch (const Error&) {
            continue;
        }
    }
    return props;
}

/// The prop from the front, with its tags.
class Sketch : public QWidget {
public:
    explicit Sketch(std::function<Prop()> prop) : prop_(std::move(prop)) {
        setMinimumSize(220, 160);
        setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Prop prop = prop_();
        QRectF all(0, 0, prop.size_m.x, prop.size_m.y);
        for (const PropTag& tag : prop.tags)
            all |= QRectF(tag.centre_m.x - 0.7 * tag.side_m, tag.centre_m.y - 0.7 * tag.side_m, 1.4 * tag.side_m,
                          1.4 * tag.side_m);
        const double scale = 0.9 * std::min(width() / all.width(), height() / all.height());
        QPainter painter(this);
        painter.fillRect(rect(), theme::well);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.translate(QRectF(rect()).center() - all.center() * scale);
        painter.fillRect(QRectF(0, 0, prop.size_m.x * scale, prop.size_m.y * scale), theme::faint);
        for (const PropTag& tag : prop.tags) {
            const double side = tag.side_m * scale, paper = 1.25 * side;
            painter.save();
            painter.translate(tag.centre_m.x * scale, tag.centre_m.y * scale);
            painter.rotate(tag.turn_degrees);
            painter.fillRect(QRectF(-paper / 2, -paper / 2, paper, paper), theme::text);
            if (tag.id < tag_count(prop.tag_family)) paint_tag(painter, prop.tag_family, tag.id, side);
            painter.restore();
        }
    }

private:
    std::function<Prop()> prop_;
};

class TagPropDialog : public QDialog {
public:
    TagPropDialog(ConsoleModel& console, QWidget* parent, const Prop& start);

private:
    void add_tag(const PropTag& tag);
    void add_next_tag();
    Prop described() const;
    void keep();

    ConsoleModel& console_;
    std::string known_name_;  ///< Empty for a new prop.
    QLineEdit* name_ = new QLineEdit;
    QComboBox* family_;
    QDoubleSpinBox *width_, *height_;
    QTableWidget* table_ = new QTableWidget;
    Sketch* sketch_ = new Sketch([this] { return described(); });
    QLabel* problem_ = plain_label({}, "bad");
};

TagPropDialog::TagPropDialog(ConsoleModel& console, QWidget* parent, const Prop& start)
    : QDialog(parent),
      console_(console),
      known_name_(start.name),
      family_(family_box(start.tag_family)),
      width_(length_box("Width", start.size_m.x)),
      height_(length_box("Height", start.size_m.y)) {
    setObjectName("Prop of tags");
    setWindowTitle("A prop with tags on it");
    setAttribute(Qt::WA_DeleteOnClose);
    name_->setObjectName("Name");
    name_->setText(qtext(start.name));
    name_->setEnabled(start.name.empty());
    problem_->setObjectName("Problem");
    auto* fields = new QWidget;
    QFormLayout* rows = aligned_rows(fields);
    add_row(rows, "Name", name_);
    add_row(rows, "Family", family_);
    add_row(rows, "Width", width_);
    add_row(rows, "Height", height_);
    const QStringList headings{"Number", "Black square", "From the left", "From the top", "Turned"};
    table_->setColumnCount(static_cast<int>(headings.size()));
    table_->setHorizontalHeaderLabels(headings);
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    table_->verticalHeader()->hide();
    for (const PropTag& tag : start.tags) add_tag(tag);
    if (start.tags.empty()) add_next_tag();
    connect(family_, &QComboBox::currentIndexChanged, sketch_, qOverload<>(&QWidget::update));
    for (QDoubleSpinBox* side : {width_, height_})
        connect(side, &QDoubleSpinBox::valueChanged, sketch_, qOverload<>(&QWidget::update));

    QPushButton* done =
        button("&Follow it", "Put this prop into the show", [this] { try_in(*problem_, [this] { keep(); }); });
    set_role(done, "primary");
    QPushButton* remove = button("Remove the tag", "Take the chosen tag, or else the last, off the prop", [this] {
        if (table_->rowCount() > 1)
            table_->removeRow(table_->currentRow() >= 0 ? table_->currentRow() : table_->rowCount() - 1);
        sketch_->update();
    });
    QPushButton* to_pdf = button("Print these...", "Save these tags as a PDF at true size", [this] {
        try_in(*problem_, [this] { print(console_, this, described().tag_family, described().tags); });
    });
    auto* grid = new QGridLayout(this);
    grid->addWidget(plain_label(windowTitle(), "title"), 0, 0, 1, 2);
    grid->addWidget(plain_label("Give the size of the area that gets content. Measure from its top left corner to the "
                                "middle of each tag, which may lie outside it. Tags far apart hold it steadiest."),
                    1, 0, 1, 2);
    grid->addWidget(fields, 2, 0);
    grid->addWidget(table_, 3, 0);
    grid->addWidget(sketch_, 2, 1, 2, 1);
    grid->setRowStretch(3, 1);
    grid->setColumnStretch(0, 3);
    grid->setColumnStretch(1, 2);
    grid->addWidget(problem_, 4, 0, 1, 2);
    grid->addLayout(row_of({button("Add a tag", "Put another tag on the prop", [this] { add_next_tag(); }), remove,
                            to_pdf, nullptr, button("Cancel", "Change nothing", [this] { close(); }), done}),
                    5, 0, 1, 2);
    resize(QSize(54, 28) * fontMetrics().height());
}

void TagPropDialog::add_tag(const PropTag& tag) {
    const auto signed_box = [](const QString& name, double length_m) {
        QDoubleSpinBox* box = length_box(name, 0);
        box->setMinimum(-box->maximum());
        box->setValue(length_m * 1000);
        return box;
    };
    QDoubleSpinBox* turn = length_box("Turned", 0);
    turn->setRange(-360, 360);
    turn->setSuffix("°");
    turn->setValue(tag.turn_degrees);
    QSpinBox* number = number_box("Number", tag.id);
    connect(number, &QSpinBox::valueChanged, sketch_, qOverload<>(&QWidget::update));
    const int row = table_->rowCount();
    table_->insertRow(row);
    table_->setCellWidget(row, 0, number);
    int column = 0;
    for (QDoubleSpinBox* box : {length_box("Black square", tag.side_m), signed_box("From the left", tag.centre_m.x),
                                signed_box("From the top", tag.centre_m.y), turn}) {
        connect(box, &QDoubleSpinBox::valueChanged, sketch_, qOverload<>(&QWidget::update));
        table_->setCellWidget(row, ++column, box);
    }
    sketch_->update();
}

/// In the next corner, and with the lowest number that no prop has.
void TagPropDialog::add_next_tag() {
    std::vector<Prop> props = other_tag_props(console_.show().settings, known_name_);
    const Prop own = props.emplace_back(described());
    PropTag tag{.side_m = own.tags.empty() ? usual_side_m : own.tags.back().side_m};
    const auto has_it = [&](const Prop& prop) { return std::ranges::count(prop.tags, tag.id, &PropTag::id) > 0; };
    while (std::ranges::any_of(props, has_it)) ++tag.id;
    const double inset_m = 0.75 * tag.side_m;
    const std::size_t corner = own.tags.size() % 4;
    tag.centre_m = {corner % 2 == 0 ? inset_m : own.size_m.x - inset_m,
                    corner == 0 || corner == 3 ? inset_m : own.size_m.y - inset_m};
    add_tag(tag);
}

Prop TagPropDialog::described() const {
    Prop prop{known_name_,
              Prop::Kind::tags,
              {metres_in(*width_), metres_in(*height_)},
              {},
              family_->currentText().toStdString()};
    for (int row = 0; row < table_->rowCount(); ++row) {
        const auto box = [&](int column) -> auto& {
            return *static_cast<QDoubleSpinBox*>(table_->cellWidget(row, column));
        };
        prop.tags.push_back({static_cast<QSpinBox*>(table_->cellWidget(row, 0))->value(),
                             metres_in(box(1)),
                             {metres_in(box(2)), metres_in(box(3))},
                             box(4).value()});
    }
    return prop;
}

void TagPropDialog::keep() {
    Prop prop = described();
    if (prop.name.empty()) prop.name = new_prop_name(console_, name_->text());
    check_tags(prop, other_tag_props(console_.show().settings, known_name_));
    if (put_prop(console_, prop)) close();
}

}  // namespace

void open_tag_prop_dialog(ConsoleModel& console, QWidget* parent, const std::optional<Prop>& known) {
    const Prop fresh{.kind = Prop::Kind::tags, .size_m = {0.42, 0.297}};
    (new TagPropDialog(console, parent, known.value_or(fresh)))->show();
}

void open_print_tags_dialog(ConsoleModel& console, QWidget* parent) {
    constexpr int most_tags = 100;
    const Settings& settings = console.show().settings;
    auto* dialog = new QDialog(parent);
    dialog->setObjectName("Printing tags");
    dialog->setWindowTitle("Print tags");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QComboBox* family = family_box(lower_case(settings.tags));
    QSpinBox *first = number_box("First number", 0), *count = whole_box("How many", 2, 1, most_tags);
    QDoubleSpinBox* side = length_box("Black square", settings.tag_size_m > 0 ? settings.tag_size_m : usual_side_m);
    QLabel* problem = plain_label({}, "bad");
    auto* fields = new QWidget;
    QFormLayout* rows = aligned_rows(fields);
    add_row(rows, "Family", family);
    for (QWidget* field : std::initializer_list<QWidget*>{first, count, side})
        add_row(rows, field->objectName(), field);
    QPushButton* save = button("Save as PDF...", "Save these tags at true size", [=, &console] {
        std::vector<PropTag> tags(count->value(), {.side_m = metres_in(*side)});
        for (int id = first->value(); PropTag & tag : tags) tag.id = id++;
        try_in(*problem, [&] {
            print(console, parent, family->currentText().toStdString(), tags);
            dialog->close();
        });
    });
    set_role(save, "primary");
    auto* column = new QVBoxLayout(dialog);
    column->addWidget(fields);
    column->addWidget(problem);
    column->addLayout(row_of({nullptr, button("Cancel", "Print nothing", [=] { dialog->close(); }), save}));
    dialog->resize(22 * dialog->fontMetrics().height(), dialog->sizeHint().height());
    dialog->show();
}

}  // namespace followspot
