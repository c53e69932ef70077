#pragma once

#include <optional>
#include <vector>

#include "detect/props/shape_features.h"

namespace followspot {

/// Finds a prop anywhere in a frame, at half to twice the size of one of its views. It never changes, so any thread
/// may use it.
class ShapeSearch {
public:
    /// Throws if a view has nothing that can be followed.
    explicit ShapeSearch(const std::vector<PropView>& views);

    /// Nothing unless a place is very like a view: to miss the prop costs less than to light something else.
    std::optional<PropMatch> find(const Frame& frame, const ProjectedLight& light) const;

private:
    struct View {
        Vec2 size;
        bool is_mono = false;
        Descriptor descriptor;
        int level = 0;    ///< Of the pyramid, at which the prop as it was taught has the template's size.
        cv::Mat pattern;  ///< Its cell features at that level, with no mean and a length of 1.
    };

    struct Candidate {
        const View* view = nullptr;
        Region box;
        float score = 0;
    };

    std::vector<Candidate> scan(const Frame& frame, const ProjectedLight& light) const;

    std::vector<View> views_;
};

}  // namespace followspot
