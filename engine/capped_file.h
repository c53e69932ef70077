#pragma once

#include <array>
#include <filesystem>
#include <fstream>
#include <string>

#include "core/error.h"
#include "core/time.h"

namespace followspot {

/// A log that ends with a message, and not the show, when it reaches its cap or the disk is full.
class CappedFile {
public:
    /// Throws if the file cannot be made. `ending` is written last, so that a capped file is still well formed.
    CappedFile(std::filesystem::path file, std::uintmax_t cap_bytes, std::string ending, Notify notify);
    CappedFile(const CappedFile&) = delete;
    CappedFile& operator=(const CappedFile&) = delete;
    ~CappedFile();

    /// It reaches the disk with the first entry that comes a moment later, so little is lost if the program is killed.
    void write(const std::string& entry);

private:
    bool flush();
    void end_on_full_disk();
    void stop(const std::string& cause);

    std::filesystem::path file_;
    std::uintmax_t left_bytes_;
    std::string ending_;
    Notify notify_;
    std::ofstream out_;
    TimePoint next_flush_;
    std::array<std::uintmax_t, 2> flushed_bytes_{};  ///< At the last two flushes, each the end of an entry.
};

}  // namespace followspot
