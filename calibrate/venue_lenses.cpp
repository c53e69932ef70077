#include "calibrate/venue_lenses.h"

#include "calibrate/fitting.h"

namespace followspot {

std::string Device::name() const {
    return text(is_camera ? "camera " : "output ", index + 1);
}

std::array<Vec2, 2> measuring_marks(Size first, Size last) {
    const auto mark = [](Size size, double across) {
        return Vec2{std::floor(across * size.width) + 0.5, std::floor(size.height / 2.0) + 0.5};
    };
    return {mark(first, 0.25), mark(last, 0.75)};
}

std::array<Vec3, 2> marks_on_floor(const VenueLenses& lenses) {
    const PinholeModel &first = lenses.projectors.front(), &last = lenses.projectors.back();
    const std::array<Vec2, 2> marks = measuring_marks(first.size, last.size);
    return {first.at_height(marks[0], 0), last.at_height(marks[1], 0)};
}

VenueLenses with_scale(VenueLenses lenses, double length_m) {
    const auto [first, second] = marks_on_floor(lenses);
    const Vec3 along = second - first, turn{0, 0, -std::atan2(along.y, along.x)};
    for (std::vector<PinholeModel>* list : {&lenses.cameras, &lenses.projectors}) {
        for (PinholeModel& lens : *list) {
            lens = rotated(lens, turn);
            lens.position = rotated(lens.position - first, turn) * (length_m / along.length());
        }
    }
    return lenses;
}

}  // namespace followspot
