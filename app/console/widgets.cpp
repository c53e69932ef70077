#include "app/console/widgets.h"

#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QMessageBox>
#include <QPainter>
#include <QPointer>
#include <QScrollArea>
#include <QScrollBar>
#include <QStyle>
#include <QTextDocument>
#include <QThreadPool>
#include <QToolButton>

#include "world/frame.h"

namespace followspot {
namespace {

QFileDialog* file_dialog(QWidget* parent, const QString& title, const QString& filter, const std::string& start,
                         const std::function<void(const std::string&)>& chosen) {
    auto* dialog = new QFileDialog(parent, title, QFile::decodeName(start.c_str()), filter + ";;All files (*)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setOption(QFileDialog::DontUseNativeDialog);
    // Their icons come from the desktop's theme, which may have none, or dark ones.
    for (const auto& [name, words] : {std::pair{"backButton", "←"},
                                      {"forwardButton", "→"},
                                      {"toParentButton", "Up"},
                                      {"newFolderButton", "New folder"},
                                      {"listModeButton", "List"},
                                      {"detailModeButton", "Details"}}) {
        auto* tool = dialog->findChild<QToolButton*>(name);
        if (tool == nullptr) continue;
        tool->setText(words);
        tool->setToolButtonStyle(Qt::ToolButtonTextOnly);
        tool->setFixedWidth(tool->sizeHint().width());
    }
    dialog->resize(QSize(48, 28) * dialog->fontMetrics().height());
    QObject::connect(dialog, &QFileDialog::fileSelected, parent,
                     [chosen](const QString& file) { chosen(QFile::encodeName(file).toStdString()); });
    return dialog;
}

QMessageBox* question_box(QWidget* parent, const QString& question) {
    // A second press must not pile them up.
    for (QMessageBox* old : parent->findChildren<QMessageBox*>(Qt::FindDirectChildrenOnly)) old->close();
    auto* box = new QMessageBox(QMessageBox::NoIcon, "Followspot", {}, QMessageBox::Cancel, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::PlainText);
    box->setText(question);
    box->button(QMessageBox::Cancel)->setObjectName("Cancel");
    box->setModal(false);
    return box;
}

QPushButton* add_answer(QMessageBox& box, const QString& words, const std::function<void()>& answer) {
    QPushButton* choice = box.addButton(words, QMessageBox::AcceptRole);
    choice->setObjectName(QString(words).remove('&'));
    QObject::connect(choice, &QPushButton::clicked, box.parent(), answer, Qt::QueuedConnection);
    return choice;
}

/// Qt paints with its global pool, so a long job there would hold up the window.
QThreadPool& background_pool() {
    constexpr int jobs_at_once = 8;
    auto* pool = qApp->findChild<QThreadPool*>("Background");
    if (pool != nullptr) return *pool;
    pool = new QThreadPool(qApp);
    pool->setObjectName("Background");
    pool->setMaxThreadCount(jobs_at_once);
    return *pool;
}

class Scroller : public QScrollArea {
public:
    QSize minimumSizeHint() const override {
        return {widget()->minimumSizeHint().width() + verticalScrollBar()->sizeHint().width(), 60};
    }
};

}  // namespace

QLabel* plain_label(const QString& words, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setText(words);
    label->setProperty("role", role);
    return label;
}

void set_role(QWidget* widget, const char* role) {
    if (widget->property("role") == role) return;
    widget->setProperty("role", role);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
}

void set_help(QWidget* widget, const QString& words) {
    widget->setToolTip(words.isEmpty() ? words : Qt::convertFromPlainText(words, Qt::WhiteSpaceNormal));
    widget->setAccessibleDescription(words);
}

QString as_sentence(QString words) {
    const QString first = words.section(' ', 0, 0);
    if (!first.isEmpty() && std::ranges::all_of(first, [](QChar one) { return one.isLower(); }))
        words[0] = words[0].toUpper();
    return words;
}

QString without_mnemonics(QString words) {
    return words.replace('&', "&&");
}

QPushButton* button(const QString& words, const QString& help, std::function<void()> pressed) {
    auto* made = new QPushButton(words);
    made->setObjectName(QString(words).remove('&').remove("..."));
    made->setAutoDefault(false);
    set_help(made, help);
    QObject::connect(made, &QPushButton::clicked, made, std::move(pressed));
    return made;
}

QPushButton* dialog_button(const QString& words, const QString& help, std::function<QWidget*(QWidget* window)> make) {
    QPushButton* open = button(words, help, [] {});
    QObject::connect(open, &QPushButton::clicked, open,
                     [open, make = std::move(make), dialog = QPointer<QWidget>()]() mutable {
                         if (dialog.isNull() || !dialog->isVisible()) dialog = make(open->window());
                         dialog->show();
                         dialog->raise();
                     });
    return open;
}

QHBoxLayout* row_of(std::initializer_list<QWidget*> widgets) {
    auto* row = new QHBoxLayout;
    row->setContentsMargins({});
    for (QWidget* widget : widgets) widget != nullptr ? row->addWidget(widget) : row->addStretch();
    return row;
}

ShortLabel::ShortLabel() {
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ShortLabel::show_words(const QString& words) {
    if (words == text()) return;
    setText(words);
    set_help(this, words);
}

void ShortLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).drawText(rect(), Qt::AlignVCenter | Qt::TextSingleLine,
                            fontMetrics().elidedText(QString(text()).replace('\n', ' '), Qt::ElideRight, width()));
}

QComboBox* combo_box(const QString& name) {
    auto* box = new Steady<QComboBox>;
    box->setObjectName(name);
    box->setAccessibleName(name);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    return box;
}

void show_choices(QComboBox* box, Choices choices, const Choices::value_type& current) {
    if (std::ranges::count(choices, current.second, &Choices::value_type::second) == 0) choices.push_back(current);
    Choices shown(box->count());
    for (int i = 0; i < box->count(); ++i)
        shown[i] = {box->itemText(i).toStdString(), box->itemData(i).toString().toStdString()};
    if (shown != choices) {
        box->clear();
        for (const auto& [words, value] : choices) box->addItem(qtext(words), qtext(value));
    }
    box->setCurrentIndex(box->findData(qtext(current.second)));
}

QWidget* column_of(std::initializer_list<QWidget*> widgets) {
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(6, 6, 4, 4);
    for (QWidget* widget : widgets) column->addWidget(widget);
    column->addStretch();
    auto* area = new Scroller;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return area;
}

QColor qcolour_of(const std::array<double, 4>& colour) {
    return QColor::fromRgbF(colour[0], colour[1], colour[2]);
}

QImage qimage_of(const Frame& frame) {
    return {frame.pixels.get(), frame.size.width, frame.size.height, frame.stride_bytes,
            frame.channels == 4   ? QImage::Format_RGBX8888
            : frame.channels == 3 ? QImage::Format_RGB888
                                  : QImage::Format_Grayscale8};
}

void ask_for_file(QWidget* parent, const QString& title, const QString& filter, const std::string& start,
                  const std::function<void(const std::string&)>& chosen) {
    QFileDialog* dialog = file_dialog(parent, title, filter, start, chosen);
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->show();
}

void ask_where_to_save(QWidget* parent, const QString& title, const QString& filter, const std::string& start,
                       const std::function<void(const std::string&)>& chosen) {
    QFileDialog* dialog = file_dialog(parent, title, filter, start, chosen);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(QFileInfo(qtext(start)).suffix());
    dialog->show();
}

void ask_for_folder(QWidget* parent, const QString& title, const std::string& start,
                    const std::function<void(const std::string&)>& chosen) {
    QFileDialog* dialog = file_dialog(parent, title, "Folders (*)", start, chosen);
    dialog->setFileMode(QFileDialog::Directory);
    dialog->show();
}

void confirm(QWidget* parent, const QString& question, const QString& answer, const std::function<void()>& confirmed) {
    QMessageBox* box = question_box(parent, question);
    add_answer(*box, answer, confirmed);
    box->setDefaultButton(QMessageBox::Cancel);
    box->show();
}

void ask(QWidget* parent, const QString& question,
         const std::vector<std::pair<QString, std::function<void()>>>& answers) {
    QMessageBox* box = question_box(parent, question);
    for (const auto& [words, answer] : answers) {
        QPushButton* choice = add_answer(*box, words, answer);
        if (box->defaultButton() == nullptr) box->setDefaultButton(choice);
    }
    box->show();
}

void wait_for_background() {
    background_pool().waitForDone();
}

void in_background(QObject* owner, std::function<std::function<void()>()> work) {
    background_pool().start([alive = QPointer<QObject>(owner), work = std::move(work)] {
        QMetaObject::invokeMethod(qApp, [alive, done = work()] {
            if (alive && done) done();
        });
    });
}

}  // namespace followspot
