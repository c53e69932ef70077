#include "app/console/manual.h"

#include <QAbstractTextDocumentLayout>
#include <QCoreApplication>
#include <QDesktopServices>
#include <QDialog>
#include <QFile>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

#include "app/console/theme.h"
#include "app/console/widgets.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

class ManualView : public QTextBrowser {
public:
    ManualView() {
        setObjectName("Manual");
        setOpenLinks(false);
        document()->setDocumentMargin(fontMetrics().height());
        connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
            const QUrl target = source().resolved(link);
            target.isLocalFile() && target.path().endsWith(".md") ? setSource(target)
                                                                  : void(QDesktopServices::openUrl(target));
        });
        connect(this, &QTextBrowser::sourceChanged, this, [this](const QUrl& page) { lay_out(page.fragment()); });
    }

    QVariant loadResource(int type, const QUrl& name) override {
        if (type != QTextDocument::ImageResource) return QTextBrowser::loadResource(type, name);
        const QImage picture(source().resolved(name).toLocalFile());
        const int widest = 46 * fontMetrics().height();
        return picture.width() > widest ? picture.scaledToWidth(widest, Qt::SmoothTransformation) : picture;
    }

private:
    /// Qt's Markdown has no anchors, so the heading is found by its words.
    void lay_out(const QString& anchor) {
        static const QRegularExpression punctuation("[^\\w -]");
        QTextBlock wanted;
        for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
            QTextBlockFormat format = block.blockFormat();
            if (format.headingLevel() == 0) continue;
            format.setTopMargin(fontMetrics().height());
            format.setBottomMargin(fontMetrics().height() / 2.0);
            QTextCursor(block).setBlockFormat(format);
            if (block.text().toLower().remove(punctuation).replace(' ', '-') == anchor) wanted = block;
        }
        for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
            auto* table = qobject_cast<QTextTable*>(frame);
            if (table == nullptr) continue;
            QTextTableFormat format = table->format();
            format.setBorderCollapse(true);
            format.setBorderBrush(theme::line);
            format.setCellPadding(4);
            table->setFormat(format);
        }
        if (wanted.isValid())
            verticalScrollBar()->setValue(qRound(document()->documentLayout()->blockBoundingRect(wanted).top()));
    }
};

}  // namespace

fs::path documents_folder() {
    const fs::path program = QFile::encodeName(QCoreApplication::applicationDirPath()).toStdString();
    for (const char* place : {"../share/doc/followspot", "..", "../.."}) {
        if (std::error_code unreadable; exists(program / place / "docs/console.md", unreadable))
            return (program / place).lexically_normal();
    }
    fail("the manual and the examples are not installed; they belong in ",
         (program / "../share/doc/followspot").lexically_normal().string());
}

QWidget* make_manual_window(QWidget* parent, const std::string& page) {
    const QUrl folder = QUrl::fromLocalFile(qtext((documents_folder() / "").string()));
    auto* window = new QDialog(parent);
    window->setWindowTitle("Followspot manual");
    window->setAttribute(Qt::WA_DeleteOnClose);
    auto* view = new ManualView;
    auto* column = new QVBoxLayout(window);
    column->addLayout(row_of(
        {button("Back", "The page before", [view] { view->backward(); }),
         button("Contents", "The first page", [=] { view->setSource(folder.resolved({"README.md"})); }), nullptr}));
    column->addWidget(view, 1);
    window->resize(QSize(52, 38) * window->fontMetrics().height());
    window->show();
    view->setSource(folder.resolved(qtext(page)));
    view->setFocus();
    return window;
}

}  // namespace followspot
