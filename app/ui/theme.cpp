#include "app/ui/theme.h"

#include <QApplication>
#include <QPalette>

namespace followspot::theme {

void apply() {
    QApplication::setStyle("Fusion");
    QPalette palette(panel, background);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, faint);
    }
    palette.setColor(QPalette::Base, panel);
    palette.setColor(QPalette::Button, line);
    palette.setColor(QPalette::Highlight, accent);
    palette.setColor(QPalette::HighlightedText, background);
    QApplication::setPalette(palette);
}

}  // namespace followspot::theme
