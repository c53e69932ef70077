#include "app/console/board_sheet.h"

#include <QFile>
#include <QLocale>
#include <QPainter>
#include <QPdfWriter>
#include <QSaveFile>

#include "app/console/widgets.h"

namespace followspot {

void write_chessboard_pdf(const std::filesystem::path& file, const Chessboard& board) {
    constexpr double mm_per_inch = 25.4, least_margin_mm = 15;
    const double square_mm = 1000 * board.square_m;
    const QSizeF squares(board.corners.width + 1, board.corners.height + 1), printed = squares * square_mm;
    const double margin_mm = std::max(least_margin_mm, square_mm / 2);
    const bool uses_letter = QLocale().measurementSystem() == QLocale::ImperialUSSystem;
    const QSizeF page = QPageSize::size(uses_letter ? QPageSize::Letter : QPageSize::A4, QPageSize::Millimeter)
                            .transposed()
                            .expandedTo(printed + QSizeF(2 * margin_mm, 2 * margin_mm));
    QSaveFile out(QFile::decodeName(file.c_str()));
    if (!out.open(QIODevice::WriteOnly)) fail(file.string(), ": ", out.errorString().toStdString());
    QPdfWriter pdf(&out);
    pdf.setTitle("Followspot chessboard");
    pdf.setPageLayout({QPageSize(page.transposed(), QPageSize::Millimeter), QPageLayout::Landscape, {}});
    QPainter painter;
    if (!painter.begin(&pdf)) fail(file.string(), ": cannot be written");
    const double dots_per_mm = pdf.resolution() / mm_per_inch, side = square_mm * dots_per_mm;
    const QSizeF start = (page - printed) * (dots_per_mm / 2);
    for (int row = 0; row <= board.corners.height; ++row) {
        for (int column = row % 2; column <= board.corners.width; column += 2)
            painter.fillRect(QRectF(start.width() + column * side, start.height() + row * side, side, side), Qt::black);
    }
    painter.setFont({painter.font().family(), 8});
    painter.drawText(
        QRectF(0, page.height() * dots_per_mm - start.height(), page.width() * dots_per_mm, start.height()),
        Qt::AlignCenter,
        qtext(board.corners.width, " x ", board.corners.height,
              " inner corners. Print at actual size: a square must be ", square_mm, " mm."));
    if (!painter.end() || !out.commit()) fail(file.string(), ": ", out.errorString().toStdString());
}

}  // namespace followspot
