#include <QComboBox>
#include <QFormLayout>
#include <QListWidget>

#include "app/console/form.h"
#include "app/console/panels.h"
#include "app/console/prop_edits.h"
#include "app/console/theme.h"
#include "app/console/widgets.h"
#include "core/text.h"
#include "detect/props/tag_family.h"
#include "engine/observer_table.h"
#include "show/props.h"

namespace followspot {
namespace {

std::string prop_problems(const Snapshot& snapshot) {
    std::string problems;
    for (const ObserverReport& observer : snapshot.camera().observers) {
        if (follows_props(observer.name) && !observer.reason.empty())
            problems += (problems.empty() ? "" : "; ") + observer.reason;
    }
    return problems;
}

std::pair<std::string, QColor> state_of(const ConsoleModel& console, const std::string& name) {
    constexpr float sure = 0.5;
    const WorldState& world = *console.snapshot().status.world;
    for (const Track& track : world.tracks) {
        if (!track.is_prop || track.missed || lower_case(world.class_name(track)) != lower_case(name)) continue;
        return {text("followed, ", fixed(100 * track.score, 0), "% sure"),
                track.score >= sure ? theme::good : theme::accent};
    }
    const std::string file = prop_path(console.show().settings.props_folder, name);
    if (prop_problems(console.snapshot()).find(file) != std::string::npos) return {"cannot be followed", theme::bad};
    return {"not seen", theme::faint};
}

std::string summary_of(const Prop& prop) {
    const bool by_tags = prop.kind == Prop::Kind::tags;
    const std::size_t count = by_tags ? prop.tags.size() : prop.views.size();
    return text(prop.kind == Prop::Kind::shape ? "Any shape" : "Flat", ", with ", count, by_tags ? " tag" : " view",
                count == 1 ? "" : "s", by_tags ? " of " + prop.tag_family : "");
}

/// What can be done with the prop that is chosen in the list.
class PropDetails : public QWidget {
public:
    PropDetails(ConsoleModel& console, QListWidget& list);

private:
    void follow();
    void change_size();
    void add_content();

    ConsoleModel& console_;
    QListWidget& list_;
    std::string name_;
    std::pair<std::filesystem::path, std::filesystem::file_time_type> shown_;
    std::optional<Prop> prop_;  ///< Nothing if its file cannot be read.
    QLabel* summary_ = plain_label({}, "faint");
    QDoubleSpinBox *width_ = length_box("Prop width", 0, true), *height_ = length_box("Prop height", 0, true);
    QPushButton* change_ =
        button("Add a view...", "Teach it how the prop looks from another side, or change its tags", [this] {
            if (prop_)
                prop_->kind == Prop::Kind::tags ? open_tag_prop_dialog(console_, this, prop_)
                                                : open_teach_dialog(console_, this, prop_);
        });
};

PropDetails::PropDetails(ConsoleModel& console, QListWidget& list) : console_(console), list_(list) {
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    auto* fields = new QWidget;
    QFormLayout* rows = aligned_rows(fields);
    add_row(rows, "Width", width_);
    add_row(rows, "Height", height_);
    for (QDoubleSpinBox* side : {width_, height_})
        connect(side, &QDoubleSpinBox::editingFinished, this, [this] { change_size(); });
    QPushButton* remove = button("Remove prop", "Take this prop out of the show", [this] {
        console_.edit("removing " + name_, [name = name_](Show& show) { remove_prop_name(show.settings, name); });
    });
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(summary_);
    column->addWidget(fields);
    column->addWidget(button("Put a video on it...",
                             "Add a layer with a video or a picture on this prop to the selected cue",
                             [this] { add_content(); }));
    column->addLayout(row_of({change_, remove}));
    connect(&list, &QListWidget::currentRowChanged, this, [this] { follow(); });
    console.on_show(this, [this] { follow(); });
    console.on_snapshot(this, [this] { follow(); });
    hide();
}

void PropDetails::follow() {
    const Settings& settings = console_.show().settings;
    const std::vector<std::string> names = items_of(settings.props);
    const int row = list_.currentRow();
    name_ = row >= 0 && row < std::ssize(names) ? names[row] : "";
    const std::filesystem::path file = name_.empty() ? "" : prop_path(settings.props_folder, name_);
    std::error_code missing;
    const std::pair version(file, last_write_time(file, missing));
    if (std::exchange(shown_, version) == version) return;
    setVisible(!name_.empty());
    try {
        prop_ = name_.empty() ? std::nullopt : std::optional(read_prop(settings, name_));
    } catch (const Error&) {
        prop_.reset();
    }
    for (QWidget* widget : std::initializer_list<QWidget*>{width_, height_, change_})
        widget->setEnabled(prop_.has_value());
    summary_->setText(prop_ ? qtext(summary_of(*prop_)) : "Put its file back, or remove it and teach it again.");
    change_->setText(prop_ && prop_->kind == Prop::Kind::tags ? "Edit tags..." : "Add a view...");
    width_->setValue(prop_ ? prop_->size_m.x * 1000 : 0);
    height_->setValue(prop_ ? prop_->size_m.y * 1000 : 0);
}

void PropDetails::change_size() {
    constexpr double shown_step_m = 1e-4;
    const Vec2 size_m{metres_in(*width_), metres_in(*height_)};
    // With one side given, the other is still to come.
    if (!prop_ || (size_m - prop_->size_m).length() < shown_step_m || (size_m.x == 0) != (size_m.y == 0)) return;
    Prop changed = *prop_;
    changed.size_m = size_m;
    put_prop(console_, changed);
}

void PropDetails::add_content() {
    ask_for_file(
        this, "Choose what to project on the prop",
        "Videos and pictures (*.mp4 *.mov *.mkv *.avi *.webm *.gif *.png *.jpg *.jpeg *.webp *.tif *.tiff *.svg)",
        console_.document().file().parent_path(),
        [this, name = name_](const std::string& file) { add_file_layer(console_, file, name); });
}

QWidget* make_lone_tag_fields(ConsoleModel& console) {
    QComboBox* families = combo_box("Lone tags");
    set_help(families, "Follows every tag of this family that is on no prop, as the class tag");
    console.on_show(families, [families, &console] {
        Choices choices{{"None", ""}};
        for (const std::string& family : tag_families()) choices.emplace_back(family, family);
        const std::string& current = console.show().settings.tags;
        show_choices(families, choices, {current, current});
    });
    QObject::connect(families, &QComboBox::activated, families,
                     [=, &console] { console.set("props.tags", families->currentData().toString().toStdString()); });
    QDoubleSpinBox* side = length_box("Tag size", 0, true);
    set_help(side, qtext(find_setting("props.tag_size_m")->help));
    console.on_show(side, [side, &console] { side->setValue(1000 * console.show().settings.tag_size_m); });
    QObject::connect(side, &QDoubleSpinBox::editingFinished, side,
                     [side, &console] { console.set("props.tag_size_m", metres_in(*side)); });
    auto* fields = new QWidget;
    fields->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    QFormLayout* rows = aligned_rows(fields);
    add_row(rows, "Family", families);
    add_row(rows, "Black square", side);
    return fields;
}

}  // namespace

QWidget* make_props_panel(ConsoleModel& console) {
    constexpr int shown_lines = 6;
    auto* list = new QListWidget;
    list->setObjectName("Taught props");
    list->setAccessibleName("Taught props");
    list->setFixedHeight(shown_lines * list->fontMetrics().lineSpacing());
    QLabel* problems = plain_label({}, "bad");
    problems->setObjectName("Prop problems");
    // A long path must not widen the panel.
    problems->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    const auto fill = [=, &console] {
        const std::vector<std::string> names = items_of(console.show().settings.props);
        const bool has_grown = list->count() < std::ssize(names);
        while (list->count() > std::ssize(names)) delete list->takeItem(list->count() - 1);
        for (int row = 0; row < std::ssize(names); ++row) {
            if (row == list->count()) list->addItem(QString());
            const auto [words, colour] = state_of(console, names[row]);
            list->item(row)->setText(qtext(names[row], ": ", words));
            list->item(row)->setData(Qt::DecorationRole, colour);
        }
        if (has_grown) list->setCurrentRow(list->count() - 1);
        problems->setText(qtext(prop_problems(console.snapshot())));
        problems->setHidden(problems->text().isEmpty());
    };

    QPushButton* teach = button("Teach a prop...", "Click its corners in the camera's picture, and name it",
                                [=, &console] { open_teach_dialog(console, list); });
    set_role(teach, "primary");
    auto* buttons = new QWidget;
    buttons->setLayout(row_of({teach, button("With tags...", "Describe a prop that has printed tags on it",
                                             [=, &console] { open_tag_prop_dialog(console, list); })}));
    QWidget* panel = column_of({buttons, list, problems, new PropDetails(console, *list),
                                plain_label("Tags on their own", "heading"), make_lone_tag_fields(console),
                                button("Print tags...", "Save tags as a PDF at true size",
                                       [=, &console] { open_print_tags_dialog(console, list); })});
    console.on_show(list, fill);
    console.on_snapshot(list, fill);
    return panel;
}

}  // namespace followspot
