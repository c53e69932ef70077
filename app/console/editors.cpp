#include "app/console/editors.h"

#include <QCheckBox>
#include <QColorDialog>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLineEdit>
#include <QSlider>
#include <QStringListModel>
#include <map>

#include "app/console/widgets.h"
#include "show/settings.h"

namespace followspot {
namespace {

using Send = std::function<void(const Value&)>;
using Numbers = std::vector<double>;

/// The name without its group, and its unit.
std::pair<QString, QString> name_and_unit(const Parameter& parameter) {
    const QString name = qtext(parameter.name).section('.', -1), last = name.section('_', -1);
    if (last == name || !QStringList{"s", "ms", "m", "mm", "hz", "deg"}.contains(last)) return {name, {}};
    return {name.section('_', 0, -2), last == "hz" ? " Hz" : last == "deg" ? "°" : " " + last};
}

bool is_device_rate(const Parameter& parameter) {
    return parameter.name == "output.rate" || parameter.name == "camera.rate";
}

QWidget* holding(std::initializer_list<QWidget*> widgets) {
    auto* holder = new QWidget;
    holder->setLayout(row_of(widgets));
    holder->layout()->setSpacing(4);
    holder->setFocusProxy(*widgets.begin());
    return holder;
}

QDoubleSpinBox* spin_box(const Parameter& parameter) {
    constexpr double unbounded = 1e6;
    const bool whole = parameter.kind == Parameter::Kind::whole, bounded = parameter.lowest < parameter.highest;
    const double span = parameter.highest - parameter.lowest < unbounded ? parameter.highest - parameter.lowest : 0;
    auto* box = new Steady<QDoubleSpinBox>;
    box->setDecimals(whole ? 0 : span <= 0.5 ? 3 : span > 150 ? 1 : 2);
    box->setRange(bounded ? parameter.lowest : -unbounded, bounded ? parameter.highest : unbounded);
    box->setSingleStep(whole || span > 150 ? 1 : std::pow(10, 1 - box->decimals()) / 2);
    box->setSuffix(name_and_unit(parameter).second);
    box->setKeyboardTracking(false);
    box->setButtonSymbols(QAbstractSpinBox::NoButtons);
    box->setMinimumWidth(box->fontMetrics().horizontalAdvance("000.0 mm") + 8);
    box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    const bool zero_is_auto = is_device_rate(parameter) || parameter.name == "model.size";
    if (zero_is_auto || (parameter.lowest == -1 && parameter.fallback == Value(-1.0)))
        box->setSpecialValueText(parameter.name == "follow_s" ? "none" : "auto");
    if (parameter.name == "output.trim_x" || parameter.name == "output.trim_y") box->setSuffix(" %");
    return box;
}

void show_number(QDoubleSpinBox* box, double number) {
    const QSignalBlocker quiet(box);
    if (box->value() != number) box->setValue(number);
}

Editor number_editor(const Parameter& parameter, const Send& send) {
    constexpr int steps = 200;
    constexpr double longest_slide = 1001;
    QDoubleSpinBox* box = spin_box(parameter);
    QObject::connect(box, &QDoubleSpinBox::valueChanged, box, send);
    const double lowest = parameter.lowest, span = parameter.highest - lowest;
    if (span <= 0 || span > longest_slide || is_device_rate(parameter) || parameter.name == "model.cuda_device")
        return {box, [box](const Value& value) { show_number(box, std::get<double>(value)); }};

    // A default near the low end of a long range means that the fine steps are wanted there.
    const double curve = span > 1 && std::get<double>(parameter.fallback) - lowest < span / 8 ? 2.5 : 1;
    auto* slider = new Steady<QSlider>;
    slider->setOrientation(Qt::Horizontal);
    slider->setRange(0, steps);
    slider->setMinimumWidth(48);
    box->setFixedWidth(box->minimumWidth());
    box->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    QObject::connect(slider, &QSlider::valueChanged, box,
                     [=](int step) { box->setValue(lowest + span * std::pow(1.0 * step / steps, curve)); });
    return {holding({slider, box}), [=](const Value& value) {
                const double number = std::get<double>(value);
                show_number(box, number);
                const QSignalBlocker quiet(slider);
                // Several of its steps may round to one value, and the arrow keys must still get past them.
                const bool agrees = box->textFromValue(lowest + span * std::pow(1.0 * slider->value() / steps,
                                                                                curve)) == box->textFromValue(number);
                if (!slider->isSliderDown() && !(slider->hasFocus() && agrees))
                    slider->setValue(qRound(steps * std::pow((number - lowest) / span, 1 / curve)));
            }};
}

Editor point_editor(const Parameter& parameter, const Send& send) {
    QDoubleSpinBox *x = spin_box(parameter), *y = spin_box(parameter);
    for (QDoubleSpinBox* box : {x, y})
        QObject::connect(box, &QDoubleSpinBox::valueChanged, box, [=] { send(Numbers{x->value(), y->value()}); });
    return {holding({x, y}), [=](const Value& value) {
                show_number(x, std::get<Numbers>(value)[0]);
                show_number(y, std::get<Numbers>(value)[1]);
            }};
}

Editor toggle_editor(const Send& send) {
    auto* box = new QCheckBox;
    QObject::connect(box, &QCheckBox::clicked, box, send);
    return {box, [box](const Value& value) { box->setChecked(std::get<bool>(value)); }};
}

Editor choice_editor(const Parameter& parameter, const Send& send) {
    QComboBox* box = combo_box({});
    const char* nothing = parameter.name == "output.sound_device" ? "the system's choice" : "none";
    QStringList words;
    for (const std::string& choice : parameter.choices)
        words << (choice.empty() ? nothing : QString::fromStdString(choice));
    // A list of all cues would be slow to fill item by item.
    box->setModel(new QStringListModel(words, box));
    const auto choices = std::make_shared<const std::vector<std::string>>(parameter.choices);
    QObject::connect(box, &QComboBox::activated, box, [=](int index) { send(choices->at(index)); });
    return {box, [=](const Value& value) {
                const auto found = std::ranges::find(*choices, value_text(value));
                box->setCurrentIndex(found == choices->end() ? -1 : static_cast<int>(found - choices->begin()));
            }};
}

Editor colour_editor(const Parameter& parameter, const Send& send) {
    auto* swatch = new QPushButton;
    QObject::connect(swatch, &QPushButton::clicked, swatch, [=, title = title_of(parameter)] {
        const auto before = swatch->property("colour").value<QColor>();
        const auto change = [=](const QColor& to) { send(Numbers{to.redF(), to.greenF(), to.blueF(), to.alphaF()}); };
        auto* dialog = new QColorDialog(swatch->window());
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setOptions(QColorDialog::ShowAlphaChannel | QColorDialog::DontUseNativeDialog);
        dialog->setCurrentColor(before);
        dialog->setWindowTitle(title);
        QObject::connect(dialog, &QColorDialog::currentColorChanged, swatch, change);
        QObject::connect(dialog, &QDialog::rejected, swatch, [=] { change(before); });
        QObject::connect(swatch, &QObject::destroyed, dialog, &QObject::deleteLater);
        dialog->show();
    });
    return {swatch, [swatch](const Value& value) {
                const auto& levels = std::get<Numbers>(value);
                const QColor colour = QColor::fromRgbF(levels[0], levels[1], levels[2], levels[3]);
                QPixmap sample(32, 32);
                sample.fill(colour);
                swatch->setIcon(sample);
                swatch->setText(colour.name());
                swatch->setProperty("colour", colour);
            }};
}

Editor text_editor(const Parameter& parameter, const Send& send) {
    auto* line = new QLineEdit;
    line->setPlaceholderText(parameter.kind == Parameter::Kind::size    ? "auto"
                             : parameter.kind == Parameter::Kind::areas ? "draw on a view"
                             : parameter.name.ends_with("classes")      ? "all"
                             : parameter.name == "performers"           ? "anyone"
                             : parameter.name == "number"               ? "its place in the list"
                             : parameter.name == "keypoints"            ? "the usual"
                                                                        : "none");
    // Notes are long in the typing, so they go into the show, and into its recovery file, letter by letter.
    if (parameter.name == "notes")
        QObject::connect(line, &QLineEdit::textEdited, line, [=](const QString& typed) { send(typed.toStdString()); });
    QObject::connect(line, &QLineEdit::editingFinished, line, [=] {
        if (!line->isModified()) return;
        line->setModified(false);
        send(line->text().toStdString());
    });
    Editor editor{line, [line, is_file = parameter.kind == Parameter::Kind::file](const Value& value) {
                      if (line->isModified() || line->text() == qtext(value_text(value))) return;
                      line->setText(qtext(value_text(value)));
                      // Of a long path, the name at its end is what counts.
                      if (!is_file) line->setCursorPosition(0);
                  }};
    if (parameter.kind != Parameter::Kind::file ||
        is_among(parameter.name, std::array<std::string_view, 4>{"network.", "midi.", "timecode.", "link."}))
        return editor;
    QPushButton* browse = button("...", "Choose a file", [=, title = qtext(parameter.help)] {
        ask_for_file(line, title, "Any file (*)", line->text().toStdString(), send);
    });
    set_role(browse, "small");
    editor.widget = holding({line, browse});
    return editor;
}

Editor editor_by_kind(const Parameter& parameter, const Send& send) {
    using enum Parameter::Kind;
    switch (parameter.kind) {
        case toggle: return toggle_editor(send);
        case whole:
        case number: return number_editor(parameter, send);
        case choice: return choice_editor(parameter, send);
        case colour: return colour_editor(parameter, send);
        case point: return point_editor(parameter, send);
        default: return text_editor(parameter, send);
    }
}

}  // namespace

Editor make_editor(const Parameter& parameter, const Send& send) {
    Editor editor = editor_by_kind(parameter, send);
    editor.widget->setObjectName(qtext(parameter.name));
    set_help(editor.widget, qtext(parameter.help));
    editor.widget->setAccessibleName(title_of(parameter));
    for (QWidget* part : editor.widget->findChildren<QWidget*>()) part->setAccessibleName(title_of(parameter));
    // A show file may hold anything for a shader's input.
    editor.show = [parameter, show = editor.show](const Value& value) {
        try {
            show(parameter.checked(value));
        } catch (const Error&) {
            show(parameter.fallback);
        }
    };
    return editor;
}

QString title_of(const Parameter& parameter) {
    static const std::map<std::string, const char*> trims{{"output.trim_x", "Right"},
                                                          {"output.trim_y", "Down"},
                                                          {"output.trim_scale", "Scale"},
                                                          {"output.trim_turn_deg", "Turn"},
                                                          {"output.trim_ms", "Extra delay"}};
    if (trims.contains(parameter.name)) return trims.at(parameter.name);
    QString title = name_and_unit(parameter).first.replace('_', ' ');
    if (!title.isEmpty()) title[0] = title[0].toUpper();
    for (const QString acronym : {"OSC", "TUIO", "PSN", "sACN", "CUDA", "IoU", "PRIME"}) {
        if (title.section(' ', 0, 0).compare(acronym, Qt::CaseInsensitive) == 0)
            title.replace(0, acronym.size(), acronym);
    }
    return title.replace("Artnet", "Art-Net");
}

}  // namespace followspot
