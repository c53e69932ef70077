#pragma once

#include <filesystem>

#include "calibrate/solvers.h"

namespace followspot {

/// The board at true size, on the usual paper if it fits there with a white margin, and otherwise on a page of its own
/// size. Throws, naming the file.
void write_chessboard_pdf(const std::filesystem::path& file, const Chessboard& board);

}  // namespace followspot
