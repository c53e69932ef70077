#include "media/content/typeface.h"

#include <pango/pangocairo.h>
#include <pango/pangofc-fontmap.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/error.h"

namespace followspot {
namespace {

template <auto release>
struct Releaser {
    void operator()(auto* handle) const { release(handle); }
};
template <typename T>
using Owner = std::unique_ptr<T, Releaser<g_object_unref>>;

/// Glyphs are shaped at this size, which is large enough for whole pixels to be a fine measure, and scaled from it.
constexpr int shaping_px = 256;

/// A surface to draw on in white.
struct Canvas {
    Canvas(cairo_format_t format, Size size)
        : surface(cairo_image_surface_create(format, size.width, size.height)), cairo(cairo_create(surface.get())) {
        cairo_set_source_rgb(cairo.get(), 1, 1, 1);
    }

    /// With `channels` as the format has them.
    std::vector<std::uint8_t> pixels(int channels) const {
        cairo_surface_flush(surface.get());
        const long row_bytes = 1L * channels * cairo_image_surface_get_width(surface.get());
        const long rows = cairo_image_surface_get_height(surface.get());
        const long stride = cairo_image_surface_get_stride(surface.get());
        std::vector<std::uint8_t> bytes(row_bytes * rows);
        for (long y = 0; y < rows; ++y)
            std::copy_n(cairo_image_surface_get_data(surface.get()) + y * stride, row_bytes, &bytes[y * row_bytes]);
        return bytes;
    }

    std::unique_ptr<cairo_surface_t, Releaser<cairo_surface_destroy>> surface;
    std::unique_ptr<cairo_t, Releaser<cairo_destroy>> cairo;
};

}  // namespace

struct Typeface::Fonts {
    struct Glyph {
        Owner<PangoFont> font;
        PangoGlyph index = 0;
    };

    Owner<PangoFontMap> map{pango_cairo_font_map_new()};
    Owner<PangoContext> context{pango_font_map_create_context(map.get())};
    std::unique_ptr<PangoFontDescription, Releaser<pango_font_description_free>> description;
    double ascent = 0, line_height = 0;  ///< In ems.
    std::vector<Glyph> glyphs;

    /// In Pango's units, at `shaping_px`.
    double shaped_line_height() const { return line_height * shaping_px * PANGO_SCALE; }

    Owner<PangoLayout> lay_out(std::string_view line, double em_px) const {
        Owner<PangoLayout> layout(pango_layout_new(context.get()));
        pango_font_description_set_absolute_size(description.get(), em_px * PANGO_SCALE);
        pango_layout_set_font_description(layout.get(), description.get());
        pango_layout_set_text(layout.get(), printable_line(line).c_str(), -1);
        return layout;
    }

    int number_of(PangoFont* font, PangoGlyph index) {
        const auto found = std::ranges::find_if(
            glyphs, [&](const Glyph& glyph) { return glyph.index == index && glyph.font.get() == font; });
        if (found != glyphs.end()) return static_cast<int>(found - glyphs.begin());
        glyphs.push_back({Owner<PangoFont>(g_object_ref(font)), index});
        return static_cast<int>(glyphs.size()) - 1;
    }
};

std::string printable_line(std::string_view words) {
    const std::string bytes(words);
    const std::unique_ptr<char, Releaser<g_free>> valid(g_utf8_make_valid(bytes.c_str(), std::ssize(bytes)));
    std::string line;
    for (const char* letter = valid.get(); *letter != '\0'; letter = g_utf8_next_char(letter)) {
        const GUnicodeType type = g_unichar_type(g_utf8_get_char(letter));
        const bool is_blank =
            type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
        if (*letter != '\r')
            line += is_blank ? std::string_view(" ") : std::string_view(letter, g_utf8_next_char(letter));
    }
    return line;
}

Typeface::Typeface(const std::string& name) : fonts_(std::make_unique<Fonts>()) {
    const std::unique_ptr<FcPattern, Releaser<FcPatternDestroy>> wanted(
        FcNameParse(reinterpret_cast<const FcChar8*>(printable_line(name).c_str())));
    if (!wanted) fail("'", name, "' is not the name of a font");
    FcPatternAddString(wanted.get(), FC_FAMILY, reinterpret_cast<const FcChar8*>("sans-serif"));
    fonts_->description.reset(pango_fc_font_description_from_pattern(wanted.get(), FALSE));
    pango_font_description_set_absolute_size(fonts_->description.get(), shaping_px * PANGO_SCALE);

    // A projector's pixels have no stripes of colour, and labels are drawn at every size.
    const std::unique_ptr<cairo_font_options_t, Releaser<cairo_font_options_destroy>> options(
        cairo_font_options_create());
    cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
    pango_cairo_context_set_font_options(fonts_->context.get(), options.get());

    const Owner<PangoFont> font(pango_context_load_font(fonts_->context.get(), fonts_->description.get()));
    if (!font) fail("no font is installed: install fonts-dejavu-core");
    const std::unique_ptr<PangoFontMetrics, Releaser<pango_font_metrics_unref>> metrics(
        pango_font_get_metrics(font.get(), nullptr));
    constexpr double em = 1.0 * shaping_px * PANGO_SCALE, least_height = 0.1;
    fonts_->ascent = pango_font_metrics_get_ascent(metrics.get()) / em;
    fonts_->line_height = std::max(fonts_->ascent + pango_font_metrics_get_descent(metrics.get()) / em, least_height);
}

Typeface::~Typeface() = default;

Frame Typeface::draw(std::string_view words, int line_px, Align align) {
    line_px = std::clamp(line_px, 1, max_image_side);
    const double em_px = line_px / fonts_->line_height;
    struct SetLine {
        Owner<PangoLayout> layout;
        int width = 0;
    };
    std::vector<SetLine> lines;
    Size size{1, line_px};
    for (const auto letters : std::views::split(words, '\n') | std::views::take(max_image_side / line_px)) {
        const std::string_view line(letters.begin(), letters.end());
        SetLine& set = lines.emplace_back(SetLine{fonts_->lay_out(line.substr(0, max_image_side), em_px)});
        pango_layout_get_pixel_size(set.layout.get(), &set.width, nullptr);
        set.width = std::clamp(set.width, 0, max_image_side);
        size = {std::max(size.width, set.width), static_cast<int>(lines.size()) * line_px};
    }
    const Canvas canvas(CAIRO_FORMAT_A8, size);
    for (double baseline = std::round(fonts_->ascent * em_px); const SetLine& line : lines) {
        const int left = align == Align::centre ? (size.width - line.width) / 2 : 0;
        cairo_move_to(canvas.cairo.get(), left, baseline);
        pango_cairo_show_layout_line(canvas.cairo.get(), pango_layout_get_line_readonly(line.layout.get(), 0));
        baseline += line_px;
    }
    return make_frame(size, 1, canvas.pixels(1));
}

std::vector<PlacedGlyph> Typeface::shape(std::string_view line) {
    const Owner<PangoLayout> layout = fonts_->lay_out(line, shaping_px);
    const double unit = 1 / fonts_->shaped_line_height(), baseline = fonts_->ascent / fonts_->line_height;
    std::vector<PlacedGlyph> placed;
    for (const GSList* link = pango_layout_get_line_readonly(layout.get(), 0)->runs; link != nullptr;
         link = link->next) {
        const auto& run = *static_cast<const PangoGlyphItem*>(link->data);
        for (int i = 0; i < run.glyphs->num_glyphs && run.item->analysis.font != nullptr; ++i) {
            const PangoGlyphInfo& glyph = run.glyphs->glyphs[i];
            placed.push_back({fonts_->number_of(run.item->analysis.font, glyph.glyph),
                              static_cast<std::size_t>(run.item->offset + run.glyphs->log_clusters[i]),
                              glyph.geometry.width * unit,
                              {glyph.geometry.x_offset * unit, baseline + glyph.geometry.y_offset * unit}});
        }
    }
    return placed;
}

GlyphPicture Typeface::draw_glyph(int glyph, int line_px, Size size, int border_px) {
    const auto& [font, index] = fonts_->glyphs.at(glyph);
    PangoRectangle ink{};
    pango_font_get_glyph_extents(font.get(), index, &ink, nullptr);
    if (ink.width <= 0 || ink.height <= 0) return {};
    const double px_per_unit =
        std::min({line_px / fonts_->shaped_line_height(), (size.width - 2.0 * border_px) / ink.width,
                  (size.height - 2.0 * border_px) / ink.height});
    const Vec2 origin_px{border_px - ink.x * px_per_unit, border_px - ink.y * px_per_unit};

    const Canvas canvas(CAIRO_FORMAT_ARGB32, size);
    cairo_translate(canvas.cairo.get(), origin_px.x, origin_px.y);
    cairo_scale(canvas.cairo.get(), px_per_unit * PANGO_SCALE, px_per_unit * PANGO_SCALE);
    PangoGlyphInfo alone{.glyph = index};
    int cluster = 0;
    PangoGlyphString string{.num_glyphs = 1, .glyphs = &alone, .log_clusters = &cluster};
    pango_cairo_show_glyph_string(canvas.cairo.get(), font.get(), &string);

    std::vector<std::uint8_t> pixels = canvas.pixels(4);
    for (std::size_t i = 0; i < pixels.size(); i += 4) std::swap(pixels[i], pixels[i + 2]);
    const double lines_per_px = 1 / (px_per_unit * fonts_->shaped_line_height());
    const Vec2 sides = Vec2{1.0 * size.width, 1.0 * size.height} * lines_per_px;
    return {make_frame(size, 4, std::move(pixels)), box_around(sides * 0.5 - origin_px * lines_per_px, sides)};
}

}  // namespace followspot
