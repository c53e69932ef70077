#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace followspot {

/// The fastest kernel for each kind of layer, kept on disk. Losing it costs only time, so it never throws: a file
/// that is damaged reads as empty, and one from another GPU, driver or set of kernels has another name.
class TuningCache {
public:
    /// `owner` describes everything that the choices depend on. With no folder nothing is kept.
    TuningCache(const std::filesystem::path& folder, const std::string& owner);

    std::optional<std::string> find(const std::string& layer) const;
    void put(const std::string& layer, const std::string& choice);

    /// Writes the file, if anything is new.
    void save() const;

private:
    std::filesystem::path file_;
    std::map<std::string, std::string, std::less<>> choices_;
    bool changed_ = false;
};

}  // namespace followspot
