#include "app/console/tag_sheet.h"

#include <QFile>
#include <QLocale>
#include <QPainter>
#include <QPainterPath>
#include <QPdfWriter>
#include <QSaveFile>

#include "app/console/widgets.h"
#include "detect/props/tag_family.h"

namespace followspot {
namespace {

constexpr double mm_per_m = 1000, mm_per_inch = 25.4;
constexpr double edge_mm = 10;  ///< That a printer may leave blank.
constexpr double caption_mm = 6, narrowest_caption_mm = 46, footer_mm = 12, ruler_mm = 100;

double with_margin_mm(const std::string& family, const PropTag& tag) {
    const int cells = tag_cells(family, tag.id).side;
    return tag.side_m * mm_per_m * (cells + 2) / cells;
}

/// A font has whole sizes, and a millimetre is too coarse for one.
void write(QPainter& painter, const QRectF& area_mm, const QString& words) {
    constexpr double fineness = 10;
    constexpr int letter_size = 26;
    QFont font = painter.font();
    font.setPixelSize(letter_size);
    painter.save();
    painter.setFont(font);
    painter.setPen(Qt::black);
    painter.scale(1 / fineness, 1 / fineness);
    painter.drawText(QRectF(area_mm.topLeft() * fineness, area_mm.size() * fineness), Qt::AlignCenter, words);
    painter.restore();
}

/// Shows where to cut. A whole frame would be taken for the tag's own edge by OpenCV's reader.
void mark_corners(QPainter& painter, double side_mm) {
    constexpr double inner = 0.85;
    painter.setPen(QPen(Qt::gray, 0.1));
    for (const QPointF way : {QPointF(-1, -1), QPointF(1, -1), QPointF(1, 1), QPointF(-1, 1)}) {
        const QPointF corner = way * (side_mm / 2);
        painter.drawLine(corner, QPointF(corner.x() * inner, corner.y()));
        painter.drawLine(corner, QPointF(corner.x(), corner.y() * inner));
    }
}

}  // namespace

std::vector<TagPage> lay_out_tags(const std::string& family, std::span<const PropTag> tags, QSizeF paper_mm) {
    const QSizeF unused_mm(2 * edge_mm, 2 * edge_mm + footer_mm);
    std::vector<TagPage> pages;
    QRectF row;  // What the last row has so far, within the edges.
    for (const PropTag& tag : tags) {
        const double side_mm = with_margin_mm(family, tag);
        const QSizeF needed(std::max(side_mm, narrowest_caption_mm), side_mm + caption_mm);
        const QSizeF room = pages.empty() ? QSizeF(0, 0) : pages.back().size_mm - unused_mm;
        if (row.right() + needed.width() > room.width()) row = {0, row.bottom(), 0, 0};
        if (row.top() + needed.height() > room.height() || needed.width() > room.width()) {
            pages.push_back({paper_mm.expandedTo(needed + unused_mm)});
            row = {};
        }
        const Vec2 centre_mm{edge_mm + row.right() + needed.width() / 2, edge_mm + row.top() + side_mm / 2};
        pages.back().tags.push_back({tag.id, tag.side_m, centre_mm * (1 / mm_per_m)});
        row.setSize({row.width() + needed.width(), std::max(row.height(), needed.height())});
    }
    return pages;
}

void paint_tag(QPainter& painter, const std::string& family, int id, double side) {
    const TagCells cells = tag_cells(family, id);
    // One outline, since a viewer leaves hairlines between squares that are filled one by one.
    QRegion black;
    for (int row = 0; row < cells.side; ++row) {
        for (int column = 0; column < cells.side; ++column) {
            if (cells.is_black(column, row)) black += QRect(column, row, 1, 1);
        }
    }
    QPainterPath path;
    path.addRegion(black);
    const double cell = side / cells.side;
    painter.fillPath(QTransform(cell, 0, 0, cell, -side / 2, -side / 2).map(path.simplified()), Qt::black);
}

void paint_tag_page(QPainter& painter, const std::string& family, const TagPage& page) {
    for (const PropTag& tag : page.tags) {
        const double cut_mm = with_margin_mm(family, tag);
        painter.save();
        painter.translate(tag.centre_m.x * mm_per_m, tag.centre_m.y * mm_per_m);
        paint_tag(painter, family, tag.id, tag.side_m * mm_per_m);
        mark_corners(painter, cut_mm);
        write(painter, {-narrowest_caption_mm / 2, cut_mm / 2, narrowest_caption_mm, caption_mm},
              qtext(family, " no. ", tag.id, ", ", tag.side_m * mm_per_m, " mm"));
        painter.restore();
    }
    const QPointF start((page.size_mm.width() - ruler_mm) / 2, page.size_mm.height() - edge_mm - caption_mm);
    painter.fillRect(QRectF(start, QSizeF(ruler_mm, 0.5)), Qt::black);
    write(painter, {0, start.y(), page.size_mm.width(), caption_mm},
          qtext("Print at actual size: this line must be ", ruler_mm,
                " mm long. Keep the white margin around each tag."));
}

void write_tag_pdf(const std::filesystem::path& file, const std::string& family, std::span<const PropTag> tags) {
    const bool uses_letter = QLocale().measurementSystem() == QLocale::ImperialUSSystem;
    const std::vector<TagPage> pages = lay_out_tags(
        family, tags, QPageSize::size(uses_letter ? QPageSize::Letter : QPageSize::A4, QPageSize::Millimeter));
    if (pages.empty()) fail("there are no tags to print");
    QSaveFile out(QFile::decodeName(file.c_str()));
    if (!out.open(QIODevice::WriteOnly)) fail(file.string(), ": ", out.errorString().toStdString());
    QPdfWriter pdf(&out);
    pdf.setTitle("Followspot tags");
    QPainter painter;
    for (const TagPage& page : pages) {
        pdf.setPageLayout({QPageSize(page.size_mm, QPageSize::Millimeter), QPageLayout::Portrait, {}});
        if (!(painter.isActive() ? pdf.newPage() : painter.begin(&pdf))) fail(file.string(), ": cannot be written");
        const double dots_per_mm = pdf.resolution() / mm_per_inch;
        painter.setTransform(QTransform::fromScale(dots_per_mm, dots_per_mm));
        paint_tag_page(painter, family, page);
    }
    if (!painter.end() || !out.commit()) fail(file.string(), ": ", out.errorString().toStdString());
}

}  // namespace followspot
