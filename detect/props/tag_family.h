#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace followspot {

/// OpenCV's names for its dictionaries, in lower case and without `DICT_`. The first is the one to recommend.
/// Whatever takes a family throws for any other name, and lists these.
std::vector<std::string> tag_families();

/// A family's tags are numbered from 0 to one less than this.
int tag_count(const std::string& family);

/// A tag's black square, border and all. It needs a white margin of at least one cell.
struct TagCells {
    int side = 0;                     ///< In cells.
    std::vector<std::uint8_t> black;  ///< Row by row from the top left: 1 for black, 0 for white.

    bool is_black(int column, int row) const { return black[row * side + column] != 0; }
};

/// Throws if the family has no such tag.
TagCells tag_cells(const std::string& family, int id);

}  // namespace followspot
