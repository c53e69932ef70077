#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "world/frame.h"

namespace followspot {

/// Draws text in an installed font, and takes letters that it lacks from others. Letters are set left to right, with
/// no joining. Any one thread but the render thread.
class Typeface {
public:
    /// `name` is a family, with a style if wanted: "monospace", "DejaVu Serif:bold". The nearest font is used.
    /// Throws if the machine has no font at all.
    explicit Typeface(const std::string& name = "sans-serif");
    Typeface(const Typeface&) = delete;
    Typeface& operator=(const Typeface&) = delete;
    ~Typeface();

    enum class Align { left, centre };

    /// UTF-8 text as one channel of coverage, top row first, with no padding. Each line takes `line_px` rows whatever
    /// its letters, and the width is that of the longest, at least 1. What lies past `max_image_side` is cut off.
    Frame draw(std::string_view words, int line_px, Align align = Align::left);

private:
    struct Fonts;
    std::unique_ptr<Fonts> fonts_;
};

}  // namespace followspot
