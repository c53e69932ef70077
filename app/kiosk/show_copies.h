#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include "core/error.h"

namespace followspot {

/// The texts that a show file has had, to fall back on. They are kept in a folder, which outlasts a power cut, and in
/// the supervisor's memory, which needs no disk.
class ShowCopies {
public:
    /// The best to fall back on comes first.
    enum class Kind {
        taken,  ///< The running show took it, though it may name something that is missing.
        whole,  ///< All of it was in effect,
        proven  ///< and then went on drawing for a moment.
    };

    /// `memory` is a descriptor of a file in memory, or negative.
    ShowCopies(const std::filesystem::path& show, const std::filesystem::path& folder, int memory, Notify notify);

    /// In the order of `Kind`, with empty ones for those that there are not.
    std::vector<std::string> texts() const;

    /// Never throws.
    void keep(Kind kind, const std::string& content);

    /// Saves again what has not been saved or has vanished.
    void mend();

private:
    void save(std::size_t index);

    std::array<std::filesystem::path, 3> files_;
    std::array<std::string, 3> texts_;
    int memory_;
    Notify notify_;
    bool warned_ = false;
};

/// Empty if the file cannot be read.
std::string toml_text_or_none(const std::filesystem::path& file);

}  // namespace followspot
