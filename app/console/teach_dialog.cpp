// Teaching a prop by its looks: freeze the picture, mark the prop, and name it.

#include <QDialog>
#include <QFormLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QRadioButton>
#include <QTimer>

#include "app/console/corner_picker.h"
#include "app/console/form.h"
#include "app/console/prop_edits.h"
#include "app/console/widgets.h"
#include "detect/props/prop_observer.h"
#include "show/prop_view.h"
#include "show/props.h"

namespace followspot {
namespace {

class TeachDialog : public QDialog {
public:
    TeachDialog(ConsoleModel& console, QWidget* parent, std::optional<Prop> known, std::function<void()> then);

protected:
    bool event(QEvent* event) override;

private:
    QWidget* make_controls();
    void show_live_picture();
    void set_frozen(bool frozen);
    void advise();
    Prop marked_prop() const;
    void teach();

    ConsoleModel& console_;
    std::optional<Prop> known_;
    std::function<void()> then_;
    bool frozen_ = false;
    CornerPicker* picker_ = new CornerPicker;
    QLabel* advice_ = plain_label();
    QLabel* problem_ = plain_label({}, "bad");
    QRadioButton* flat_ = new QRadioButton("Flat: a board, a book, a poster");
    QRadioButton* shape_ = new QRadioButton("Any shape: a hat, a ball");
    QLineEdit* name_ = new QLineEdit;
    QDoubleSpinBox* width_ = length_box("Width", known_ ? known_->size_m.x : 0, true);
    QDoubleSpinBox* height_ = length_box("Height", known_ ? known_->size_m.y : 0, true);
    QTimer* countdown_ = new QTimer(this);
    QPushButton* freeze_ = button("Freeze picture", "Hold the camera's picture still, or let it move again",
                                  [this] { set_frozen(!frozen_); });
    QPushButton* teach_ = button("&Teach it", "Start to follow this prop", [this] { teach(); });
};

TeachDialog::TeachDialog(ConsoleModel& console, QWidget* parent, std::optional<Prop> known, std::function<void()> then)
    : QDialog(parent), console_(console), known_(std::move(known)), then_(std::move(then)) {
    setObjectName("Teaching");
    setWindowTitle(known_ ? "Add a view" : "Teach a prop");
    setAttribute(Qt::WA_DeleteOnClose);
    set_role(teach_, "primary");
    teach_->setDefault(true);
    problem_->setObjectName("Problem");
    advice_->setMinimumHeight(2 * fontMetrics().lineSpacing());
    auto* grid = new QGridLayout(this);
    grid->addWidget(plain_label(windowTitle(), "title"), 0, 0, 1, 2);
    grid->addWidget(advice_, 1, 0, 1, 2);
    grid->addWidget(picker_, 2, 0);
    grid->addWidget(make_controls(), 2, 1);
    grid->addLayout(row_of({nullptr, button("Cancel", "Teach nothing", [this] { close(); }), teach_}), 3, 0, 1, 2);

    picker_->changed = [this] {
        if (!frozen_) set_frozen(true);
        problem_->clear();
        advise();
    };
    connect(flat_, &QRadioButton::toggled, this, [this] {
        picker_->start(shape_->isChecked());
        advise();
    });
    picker_->start(shape_->isChecked());
    countdown_->setSingleShot(true);
    connect(countdown_, &QTimer::timeout, this, [this] { set_frozen(true); });
    console.on_snapshot(this, [this] { show_live_picture(); });
    resize(QSize(62, 36) * fontMetrics().height());
}

/// Once the prop is marked, a letter is the start of its name, and not the key of the blackout or of the next cue.
bool TeachDialog::event(QEvent* event) {
    if (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyPress) return QDialog::event(event);
    const QString typed = static_cast<QKeyEvent*>(event)->text();
    if (known_ || !picker_->corners() || typed.isEmpty() || !typed[0].isPrint()) return QDialog::event(event);
    if (event->type() == QEvent::KeyPress) {
        name_->setFocus();
        name_->insert(typed);
    }
    event->accept();
    return true;
}

QWidget* TeachDialog::make_controls() {
    constexpr std::chrono::seconds time_to_walk{5};
    flat_->setObjectName("Flat");
    shape_->setObjectName("Any shape");
    (known_ && known_->kind == Prop::Kind::shape ? shape_ : flat_)->setChecked(true);
    name_->setObjectName("Name");
    name_->setText(known_ ? qtext(known_->name) : "");
    for (QWidget* fixed : std::initializer_list<QWidget*>{flat_, shape_, name_}) fixed->setEnabled(!known_);
    auto *freezing = new QWidget, *fields = new QWidget;
    freezing->setLayout(
        row_of({freeze_, button(qtext("In ", time_to_walk.count(), " s"),
                                "Freeze in a moment, so that you can hold the prop yourself", [=, this] {
                                    set_frozen(false);
                                    countdown_->start(time_to_walk);
                                })}));
    fields->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    QFormLayout* rows = aligned_rows(fields);
    add_row(rows, "Name", name_);
    add_row(rows, "Width", width_);
    add_row(rows, "Height", height_);
    QWidget* controls = column_of(
        {flat_, shape_, freezing, plain_label("The projection must not be on the prop in this picture.", "faint"),
         new Form(console_, {"master.blackout"}), fields,
         plain_label("The size is optional. With it and a 3D calibration, content fits at any distance and tilt.",
                     "faint"),
         problem_});
    controls->setFixedWidth(17 * fontMetrics().height());
    return controls;
}

void TeachDialog::show_live_picture() {
    const CameraSettings& camera = console_.camera_in(console_.show());
    const Frame& sensor = console_.snapshot().sensor;
    if (!frozen_ && sensor.pixels)
        picker_->show_picture(apply_view({std::stoi(camera.rotate) / 90, camera.mirror}, sensor));
    advise();
}

void TeachDialog::set_frozen(bool frozen) {
    countdown_->stop();
    frozen_ = frozen && picker_->picture().pixels;
    if (!frozen_) picker_->start(shape_->isChecked());
    freeze_->setText(frozen_ ? "Start again" : "Freeze picture");
    advise();
}

void TeachDialog::advise() {
    constexpr std::array corners{"top left", "top right", "bottom right", "bottom left"};
    if (countdown_->isActive()) {
        advice_->setText(qtext("Freezing in ", countdown_->remainingTime() / 1000 + 1, "..."));
    } else if (picker_->corners()) {
        advice_->setText(qtext("Drag a corner, or nudge it with the arrow keys; Shift makes finer steps. Then ",
                               known_ ? "" : "type a name and ", "press Enter."));
    } else {
        const std::string mark = shape_->isChecked()
                                     ? "Drag a box that fits it closely."
                                     : text("Click the prop's own ", corners.at(picker_->count()), " corner.");
        advice_->setText(qtext(frozen_  ? ""
                               : known_ ? "Show the camera another side of the prop, or show it in other light. "
                                        : "Show the camera the whole prop, large and still. ",
                               mark, frozen_ ? "" : " That also freezes the picture."));
    }
}

Prop TeachDialog::marked_prop() const {
    const std::optional<Quad> corners = picker_->corners();
    if (!corners) fail(shape_->isChecked() ? "drag a box around the prop" : "click the prop's four corners");
    const PropView view = cut_view(picker_->picture(), *corners);
    // It may have been changed or removed since the dialog opened.
    if (known_ && !has_prop(console_.show().settings, known_->name)) fail("this prop is no longer in the show");
    Prop prop = known_ ? read_prop(console_.show().settings, known_->name)
                       : Prop{new_prop_name(console_, name_->text()),
                              shape_->isChecked() ? Prop::Kind::shape : Prop::Kind::flat};
    if (prop.views.size() == max_prop_views) fail("the limit is ", max_prop_views, " views");
    prop.size_m = size_in(*width_, *height_);
    prop.views.push_back(view);
    return prop;
}

void TeachDialog::teach() {
    Prop prop;
    try {
        prop = marked_prop();
    } catch (const Error& error) {
        return problem_->setText(sentence(error.what()));
    }
    teach_->setEnabled(false);
    in_background(this, [this, prop]() -> std::function<void()> {
        std::string refusal;
        try {
            make_prop_tracker(prop);
        } catch (const std::exception& error) {
            refusal = error.what();
        }
        return [=, this] {
            teach_->setEnabled(true);
            problem_->setText(sentence(refusal));
            if (!refusal.empty() || !isVisible() || !put_prop(console_, prop)) return;
            if (then_) then_();
            close();
        };
    });
}

}  // namespace

void open_teach_dialog(ConsoleModel& console, QWidget* parent, const std::optional<Prop>& known,
                       const std::function<void()>& then) {
    (new TeachDialog(console, parent, known, then))->show();
}

}  // namespace followspot
