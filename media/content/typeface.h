#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "world/frame.h"

namespace followspot {

/// Lengths are in line heights, from the left end of the line's top edge.
struct PlacedGlyph {
    int glyph = 0;         ///< For `Typeface::draw_glyph`.
    std::size_t byte = 0;  ///< Where in the text the letters that it shows begin.
    double advance = 0;
    Vec2 offset;  ///< Of its origin from the pen, which moves along the top edge.
};

struct GlyphPicture {
    Frame picture;  ///< Premultiplied RGBA, white unless the font has colours. It has no pixels if there is no ink.
    Box area;       ///< What the picture covers, from the glyph's origin, in line heights.
};

/// Sets text with Pango: letters join and run from right to left where their script does, and those that the font
/// lacks come from others. Text is UTF-8, and never markup. Any one thread but the render thread.
class Typeface {
public:
    /// `name` is a family, with a style if wanted: "monospace", "DejaVu Serif:bold". The nearest font is used.
    /// Throws if the machine has no font at all.
    explicit Typeface(const std::string& name = "sans-serif");
    Typeface(const Typeface&) = delete;
    Typeface& operator=(const Typeface&) = delete;
    ~Typeface();

    enum class Align { left, centre };

    /// One channel of coverage, top row first, with no padding. Each line takes `line_px` rows whatever its letters,
    /// and the width is that of the longest, at least 1. What lies past `max_image_side` is cut off.
    Frame draw(std::string_view words, int line_px, Align align = Align::left);

    /// One line as glyphs, from left to right. Glyphs are numbered in the order in which this typeface first meets
    /// them.
    std::vector<PlacedGlyph> shape(std::string_view line);

    /// With a clear border, and at `line_px` unless it must be smaller to fit.
    GlyphPicture draw_glyph(int glyph, int line_px, Size size, int border_px);

private:
    struct Fonts;
    std::unique_ptr<Fonts> fonts_;
};

/// With the replacement character for each byte that is no UTF-8, and a space for each line end and control character.
std::string printable_line(std::string_view words);

}  // namespace followspot
