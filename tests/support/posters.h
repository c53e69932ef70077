#pragma once

#include <random>

#include "show/prop_view.h"

namespace followspot::test {

inline constexpr Size poster_stage{480, 270}, poster_size{120, 90};

/// An upright print of coloured rectangles, which its seed decides.
struct Poster {
    unsigned seed = 1;
    int left = 60, top = 70;

    Quad corners() const {
        return corners_of_box({1.0 * left, 1.0 * top},
                              {1.0 * left + poster_size.width, 1.0 * top + poster_size.height});
    }
};

/// Against a plain wall, in an image as `apply_view` gives it.
inline Frame picture_of(const std::vector<Poster>& posters) {
    std::vector<std::uint8_t> pixels(3L * poster_stage.width * poster_stage.height, 70);
    for (const Poster& poster : posters) {
        std::mt19937 random(poster.seed);
        const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
        for (int patch = 0; patch < 160; ++patch) {
            const Size size = patch == 0 ? poster_size : Size{5 + below(20), 5 + below(20)};
            const int left = poster.left + below(poster_size.width - size.width + 1);
            const int top = poster.top + below(poster_size.height - size.height + 1);
            const int level = 20 + below(180);
            const std::array colour{level + below(55), level + below(55), level + below(55)};
            for (int y = top; y < top + size.height; ++y) {
                for (int x = left; x < left + size.width; ++x)
                    std::copy(colour.begin(), colour.end(), &pixels.at(3L * (y * poster_stage.width + x)));
            }
        }
    }
    Frame frame = make_frame(poster_stage, 3, std::move(pixels));
    frame.framing.to_sensor = {{}, {1.0 / poster_stage.width, 0}, {0, 1.0 / poster_stage.height}};
    return frame;
}

inline Prop taught(const std::string& name, const Poster& poster) {
    return {.name = name, .views = {cut_view(picture_of({poster}), poster.corners())}};
}

inline double worst_distance(const Quad& a, const Quad& b) {
    double worst = 0;
    for (std::size_t i = 0; i < a.size(); ++i) worst = std::max(worst, (a[i] - b[i]).length());
    return worst;
}

}  // namespace followspot::test
