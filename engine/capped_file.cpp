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
    if (out_.is_open() && !(out_ << ending_).flush()) stop(std::generic_category().message(errno));
}

void CappedFile::write(const std::string& entry) {
    if (!out_.is_open()) return;
    if (entry.size() + ending_.size() > left_bytes_) {
        out_ << ending_;
        stop("it has reached its size cap");
    } else if (!(out_ << entry)) {
        stop(std::generic_category().message(errno));
    } else {
        left_bytes_ -= entry.size();
    }
}

void CappedFile::stop(const std::string& cause) {
    out_.close();
    notify_(Severity::warning, text(file_.string(), " ends here: ", cause));
}

}  // namespace followspot
