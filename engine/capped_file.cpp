#include "engine/capped_file.h"

#include <cerrno>

namespace followspot {

CappedFile::CappedFile(std::filesystem::path file, std::uintmax_t cap_bytes, std::string ending, Notify notify)
    : file_(std::move(file)),
      left_bytes_(cap_bytes),
      ending_(std::move(ending)),
      notify_(std::move(notify)),
      out_(file_, std::ios::binary) {
    if (!out_) fail(file_.string(), ": ", std::generic_category().message(errno));
}

CappedFile::~CappedFile() {
    if (out_.is_open() && !(out_ << ending_).flush()) end_on_full_disk();
}

void CappedFile::write(const std::string& entry) {
    if (!out_.is_open()) return;
    if (entry.size() + ending_.size() > left_bytes_) {
        out_ << ending_;
        stop("it has reached its size cap");
    } else if (!(out_ << entry) || (Clock::now() >= next_flush_ && !flush())) {
        end_on_full_disk();
    } else {
        left_bytes_ -= entry.size();
    }
}

bool CappedFile::flush() {
    next_flush_ = Clock::now() + 250ms;
    if (!out_.flush()) return false;
    const auto bytes = static_cast<std::uintmax_t>(out_.tellp());
    flushed_bytes_ = {flushed_bytes_[1] > 0 ? flushed_bytes_[1] : bytes, bytes};
    return true;
}

/// Goes back to a whole entry, far enough to make room for the ending.
void CappedFile::end_on_full_disk() {
    stop(std::generic_category().message(errno));
    std::error_code error;
    resize_file(file_, flushed_bytes_[ending_.empty() ? 1 : 0], error);
    if (!error && flushed_bytes_[0] > 0) std::ofstream(file_, std::ios::binary | std::ios::app) << ending_;
}

void CappedFile::stop(const std::string& cause) {
    out_.close();
    notify_(Severity::warning, text(file_.string(), " ends here: ", cause));
}

}  // namespace followspot
