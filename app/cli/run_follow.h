#pragma once

#include "show/show_document.h"

namespace followspot {

struct FollowOptions {
    std::filesystem::path footage;
    std::vector<std::string> models;
    std::filesystem::path show, relight;        ///< Either gives the looks and the settings, which flags override.
    std::vector<std::string> names;             ///< NAME=ID.
    std::vector<double> teach_quad, teach_box;  ///< Eight numbers or none, and four or none.
    std::filesystem::path masks, save, save_prop;
    int every = 1;
    double ahead_ms = 0;
    bool json = false;
};

/// Prints a line for each frame. Throws on failure.
void run_follow(const FollowOptions& options, const Overrides& overrides, const Notify& notify);

}  // namespace followspot
