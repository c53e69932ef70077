#include "app/console/theme.h"

#include <QApplication>
#include <QIcon>
#include <QPalette>

namespace followspot::theme {
namespace {

constexpr const char* rules = R"(
QToolTip { color: @text; background: @panel; border: 1px solid @line; padding: 4px; }
QMainWindow::separator, QSplitter::handle { background: @well; width: 4px; height: 4px; }
QDockWidget { color: @faint; }
QDockWidget::title { background: @panel; padding: 4px 8px; }
QToolBar, QStatusBar { background: @panel; border: none; spacing: 6px; padding: 3px; }
QStatusBar::item { border: none; }
QMenuBar { background: @panel; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QTabWidget::pane { border: none; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { color: @faint; background: transparent; padding: 5px 7px; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: @text; }
QTabBar::tab:selected { color: @text; border-bottom-color: @accent; }
QPushButton, QToolButton { background: #2a2e36; border: 1px solid @line; border-radius: 4px; padding: 4px 10px; }
QPushButton:hover, QToolButton:hover { background: @line; }
QPushButton:focus, QToolButton:focus, QLineEdit:focus, QAbstractSpinBox:focus, QAbstractItemView:focus { border-color: @accent; }
QPushButton:checked, QToolButton:checked, QPushButton[role=primary] { background: @accent; color: @well; }
QPushButton[role=primary]:focus { border-color: @text; }
QPushButton:disabled, QPushButton[role=primary]:disabled { background: @panel; color: #5c636f; }
QPushButton::menu-indicator { width: 0; }
QPushButton[role=small] { padding: 3px 7px; }
QPushButton[role=corner] { color: @faint; background: rgba(0, 0, 0, 150); border-color: transparent; padding: 1px 5px; }
QPushButton[role=corner]:hover { color: @text; }
QPushButton[role=fold] { background: transparent; border-color: transparent; font-weight: bold; text-align: left; padding: 6px 0 0 0; }
QMenuBar QPushButton { padding: 2px 10px; }
QPushButton[role=blackout], QPushButton[role=go] { font-weight: bold; font-size: 13pt; padding: 7px 14px; }
QPushButton[role=go] { color: @good; border: 2px solid @good; font-size: 17pt; padding: 4px 26px; }
QPushButton[role=go]:pressed { color: @well; background: @good; }
QPushButton[role=go]:disabled { color: #5c636f; border-color: @line; }
QPushButton[role=blackout] { color: @bad; border: 2px solid @bad; }
QPushButton[role=blackout]:checked { color: @well; background: @bad; }
QLineEdit, QAbstractSpinBox, QAbstractItemView, QPlainTextEdit { background: @well; border: 1px solid @line; border-radius: 3px; padding: 2px; }
QHeaderView, QHeaderView::section { color: @faint; background: @well; border: none; padding: 0 4px; }
QTableView QHeaderView::section { padding: 0; }
QCheckBox::indicator, QListView::indicator, QRadioButton::indicator { width: 12px; height: 12px; background: @well; border: 1px solid @faint; border-radius: 3px; }
QRadioButton::indicator { border-radius: 7px; }
QCheckBox::indicator:focus, QRadioButton::indicator:focus { border-color: @text; }
QCheckBox::indicator:checked, QListView::indicator:checked, QRadioButton::indicator:checked { background: @accent; }
QSlider::groove:horizontal { height: 4px; background: @line; border-radius: 2px; }
QSlider::sub-page:horizontal { background: @accent; border-radius: 2px; }
QSlider::handle:horizontal { width: 12px; margin: -4px 0; background: @text; border-radius: 6px; }
QSlider::handle:horizontal:focus { background: @accent; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 8px; }
QScrollBar:horizontal { height: 8px; }
QScrollBar::handle { background: @line; border-radius: 4px; min-height: 24px; min-width: 8px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QProgressBar { background: @well; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: @accent; border-radius: 3px; }
QLabel[role=faint] { color: @faint; }
QLabel[role=heading] { font-weight: bold; padding-top: 6px; qproperty-indent: 0; }
QLabel[role=title] { font-size: 14pt; }
QLabel[role=good] { color: @good; }
QLabel[role=doubtful] { color: @accent; }
QLabel[role=bad] { color: @bad; }
QLabel[role=next] { color: @accent; font-weight: bold; }
QLabel[role=warning] { color: @accent; background: #332c1a; }
QLabel[role=live] { color: @well; background: @bad; font-weight: bold; }
QLabel[role=blind] { color: @well; background: @cool; font-weight: bold; }
QProgressBar#Fade { max-height: 4px; }
QProgressBar#Fade::chunk { background: @good; }
QFrame[role=banner] { background: #332c1a; border-radius: 4px; }
)";

}  // namespace

void apply() {
    QApplication::setWindowIcon(QIcon(":/followspot.png"));
    QApplication::setStyle("Fusion");
    QPalette palette(panel, background);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, faint);
    }
    palette.setColor(QPalette::Base, well);
    palette.setColor(QPalette::Link, cool);
    palette.setColor(QPalette::AlternateBase, background);
    palette.setColor(QPalette::Button, panel.lighter(120));
    palette.setColor(QPalette::PlaceholderText, faint.darker(140));
    palette.setColor(QPalette::Highlight, accent.darker(290));
    QApplication::setPalette(palette);

    QString sheet = rules;
    const std::pair<const char*, QColor> names[] = {{"@well", well}, {"@panel", panel}, {"@line", line},
                                                    {"@text", text}, {"@faint", faint}, {"@accent", accent},
                                                    {"@good", good}, {"@bad", bad},     {"@cool", cool}};
    for (const auto& [name, colour] : names) sheet.replace(name, colour.name());
    qApp->setStyleSheet(sheet);
}

}  // namespace followspot::theme
