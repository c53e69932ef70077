#pragma once

#include <QPointF>
#include <QSizeF>
#include <filesystem>
#include <span>

#include "world/prop.h"

class QPainter;

namespace followspot {

/// One sheet of paper. Its tags' centres are from its top left corner.
struct TagPage {
    QSizeF size_mm;
    std::vector<PropTag> tags;
};

/// Lays tags out upright in rows, each with its white margin and its caption. One that is too large for the paper gets
/// a larger page of its own.
std::vector<TagPage> lay_out_tags(const std::string& family, std::span<const PropTag> tags, QSizeF paper_mm);

/// Around the painter's origin. `side` is that of the black square, in the painter's units.
void paint_tag(QPainter& painter, const std::string& family, int id, double side);

/// For a painter whose unit is the millimetre.
void paint_tag_page(QPainter& painter, const std::string& family, const TagPage& page);

/// At true size. Throws, naming the file, or for a tag that does not exist.
void write_tag_pdf(const std::filesystem::path& file, const std::string& family, std::span<const PropTag> tags);

}  // namespace followspot
