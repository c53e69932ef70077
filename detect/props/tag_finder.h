#pragma once

#include <span>

#include "detect/props/tag_family.h"
#include "world/prop.h"

namespace followspot {

class TagReader;

struct FoundTag {
    int id = 0;
    /// Of its black square, in OpenCV's order: clockwise on the paper, from the top left of its `TagCells`.
    Quad corners;
};

/// Finds the tags of one family in one camera's frames. Reads no clock and has no thread, so the same frames give the
/// same answers.
class TagFinder {
public:
    /// Throws if there is no such family.
    explicit TagFinder(const std::string& family);
    TagFinder(TagFinder&&) noexcept;
    TagFinder& operator=(TagFinder&&) noexcept;
    ~TagFinder();

    /// By rising number; a tag that was printed twice is there twice. The first frame of a view is searched in full.
    /// In later frames, a new tag that is very small or oblique may take up to a second to be noticed.
    std::vector<FoundTag> find(const Frame& frame);

private:
    struct Known {
        FoundTag tag;
        std::uint64_t frame = 0;  ///< In which it was last seen.
    };

    std::unique_ptr<TagReader> reader_;
    Frame view_;  ///< The last frame, without its pixels.
    std::vector<Known> known_;
    std::uint64_t frames_ = 0;
};

/// A prop's corners, clockwise from its top left, from those of its tags that were found. Nothing if there is none.
std::optional<Quad> prop_corners(const Prop& prop, std::span<const FoundTag> found);

/// Where the corners of a tag's black square are on its prop, in metres.
Quad corners_on_prop(const PropTag& tag);

}  // namespace followspot
