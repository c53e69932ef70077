#pragma once

#include <span>
#include <string>

namespace followspot {

/// One thing that a check of the machine or the rig has found. All is well if it has no remedy.
struct Finding {
    std::string topic, found, remedy;
};

/// A line for each, and another for its remedy.
std::string findings_text(std::span<const Finding> findings);

}  // namespace followspot
