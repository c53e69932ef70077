#include "detect/props/tag_family.h"

#include <algorithm>
#include <array>
#include <opencv2/aruco/dictionary.hpp>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

namespace aruco = cv::aruco;

struct Family {
    const char* name;
    aruco::PREDEFINED_DICTIONARY_NAME dictionary;
};

constexpr std::array<Family, 21> families{{
    {"apriltag_36h11", aruco::DICT_APRILTAG_36h11},
    {"apriltag_36h10", aruco::DICT_APRILTAG_36h10},
    {"apriltag_25h9", aruco::DICT_APRILTAG_25h9},
    {"apriltag_16h5", aruco::DICT_APRILTAG_16h5},
    {"4x4_50", aruco::DICT_4X4_50},
    {"4x4_100", aruco::DICT_4X4_100},
    {"4x4_250", aruco::DICT_4X4_250},
    {"4x4_1000", aruco::DICT_4X4_1000},
    {"5x5_50", aruco::DICT_5X5_50},
    {"5x5_100", aruco::DICT_5X5_100},
    {"5x5_250", aruco::DICT_5X5_250},
    {"5x5_1000", aruco::DICT_5X5_1000},
    {"6x6_50", aruco::DICT_6X6_50},
    {"6x6_100", aruco::DICT_6X6_100},
    {"6x6_250", aruco::DICT_6X6_250},
    {"6x6_1000", aruco::DICT_6X6_1000},
    {"7x7_50", aruco::DICT_7X7_50},
    {"7x7_100", aruco::DICT_7X7_100},
    {"7x7_250", aruco::DICT_7X7_250},
    {"7x7_1000", aruco::DICT_7X7_1000},
    {"aruco_original", aruco::DICT_ARUCO_ORIGINAL},
}};

cv::Ptr<aruco::Dictionary> dictionary_of(const std::string& name) {
    const auto* const family = std::ranges::find_if(families, [&](const Family& one) { return name == one.name; });
    if (family != families.end()) return aruco::getPredefinedDictionary(family->dictionary);
    std::string names;
    for (const Family& one : families) names += text(names.empty() ? "" : ", ", one.name);
    fail(excerpt(name), " is not a family of tags. The families are ", names);
}

}  // namespace

std::vector<std::string> tag_families() {
    std::vector<std::string> names(families.size());
    std::ranges::transform(families, names.begin(), &Family::name);
    return names;
}

int tag_count(const std::string& family) {
    return dictionary_of(family)->bytesList.rows;
}

TagCells tag_cells(const std::string& family, int id) {
    const cv::Ptr<aruco::Dictionary> dictionary = dictionary_of(family);
    const int count = dictionary->bytesList.rows, side = dictionary->markerSize + 2;
    if (id < 0 || id >= count) fail(family, " has no tag ", id, ": its tags are numbered from 0 to ", count - 1);
    cv::Mat picture;
    dictionary->drawMarker(id, side, picture);
    TagCells cells{side, std::vector<std::uint8_t>(picture.total())};
    std::transform(picture.data, picture.data + picture.total(), cells.black.begin(), std::logical_not());
    return cells;
}

}  // namespace followspot
