#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

namespace followspot {

/// `total_bytes` is zero while it is not known. It may throw, to cancel the download.
using Progress = std::function<void(std::int64_t bytes, std::int64_t total_bytes)>;

/// Fetches an HTTP or HTTPS address into a file, following redirects but never from HTTPS to HTTP.
/// Throws with the cause, and may leave part of the file.
void download(const std::string& url, const std::filesystem::path& file, std::int64_t limit_bytes,
              const Progress& progress);

}  // namespace followspot
