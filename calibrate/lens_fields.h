#pragma once

// The syntax of other programs' lens files. What the fields mean is lens_import.cpp's job.

#include <string>
#include <vector>

namespace followspot {

/// A named value, list or matrix. Names are reduced to lower-case letters and digits.
struct LensField {
    std::vector<std::string> sections;  ///< Those that it lies in, the outermost first. A list's member has its index.
    std::string name;
    std::string spelling;            ///< The name as the file has it.
    std::vector<std::string> words;  ///< Row by row. A very long list is cut short.
};

/// The fields of YAML, JSON, XML or ROS's INI, in the order of the text. Throws with the line.
std::vector<LensField> parse_lens_fields(const std::string& content);

}  // namespace followspot
