#pragma once

// Small parts that every panel uses. Names and messages come from users' files, so none reads its text as markup.

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QWheelEvent>
#include <array>
#include <functional>
#include <string>

#include "core/error.h"

class QComboBox;
class QImage;

namespace followspot {

struct Frame;

template <typename... Parts>
QString qtext(const Parts&... parts) {
    return QString::fromStdString(text(parts...));
}

/// `role` picks a rule of the theme: faint, heading, large, warning or the like.
QLabel* plain_label(const QString& words = {}, const char* role = "");

/// Changes which rule of the theme a widget follows.
void set_role(QWidget* widget, const char* role);

void set_help(QWidget* widget, const QString& words);

/// With a capital, unless it starts with the name of a file or a setting.
QString as_sentence(QString words);

/// For the text of a button or a menu, where an ampersand would mark a key.
QString without_mnemonics(QString words);

QPushButton* button(const QString& words, const QString& help, std::function<void()> pressed);

/// Opens the dialog that `make` gives for the window, or raises the one that is open.
QPushButton* dialog_button(const QString& words, const QString& help, std::function<QWidget*(QWidget* window)> make);

/// Side by side. A null stands for a stretch.
QHBoxLayout* row_of(std::initializer_list<QWidget*> widgets);

/// One line, which is cut short to fit. Its tooltip has all of it.
class ShortLabel : public QLabel {
public:
    ShortLabel();
    void show_words(const QString& words);

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// One under another. It scrolls up and down, and is as wide as they need.
QWidget* column_of(std::initializer_list<QWidget*> widgets);

/// Scrolling through a panel must not change what passes under the pointer.
template <typename Widget>
class Steady : public Widget {
public:
    Steady() { this->setFocusPolicy(Qt::StrongFocus); }

protected:
    void wheelEvent(QWheelEvent* event) override { this->hasFocus() ? Widget::wheelEvent(event) : event->ignore(); }
};

/// It takes the width that it is given, however long its entries are.
QComboBox* combo_box(const QString& name);

/// Each is what is shown, and the value that it stands for.
using Choices = std::vector<std::pair<std::string, std::string>>;

/// `current` is added if no choice has its value. A list that is the same is left alone, since it may be open.
void show_choices(QComboBox* box, Choices choices, const Choices::value_type& current);

QColor qcolour_of(const std::array<double, 4>& colour);

/// It shares the frame's pixels.
QImage qimage_of(const Frame& frame);

/// Dialogs do not block the window, so the blackout stays in reach. Each lies over its parent, away from the projector.
void ask_for_file(QWidget* parent, const QString& title, const QString& filter, const std::string& start,
                  const std::function<void(const std::string&)>& chosen);
/// The name gets the ending of `start` if it has none.
void ask_where_to_save(QWidget* parent, const QString& title, const QString& filter, const std::string& start,
                       const std::function<void(const std::string&)>& chosen);

void ask_for_folder(QWidget* parent, const QString& title, const std::string& start,
                    const std::function<void(const std::string&)>& chosen);

/// For what a stray key must not do: Enter and Escape both cancel.
void confirm(QWidget* parent, const QString& question, const QString& answer, const std::function<void()>& confirmed);

/// The first answer is the default. There is also Cancel.
void ask(QWidget* parent, const QString& question,
         const std::vector<std::pair<QString, std::function<void()>>>& answers);

/// Runs `work` on another thread. What it returns is then run on the main thread, if `owner` still lives.
void in_background(QObject* owner, std::function<std::function<void()>()> work);
void wait_for_background();

}  // namespace followspot
