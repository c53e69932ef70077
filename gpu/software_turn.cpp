#include "gpu/software_turn.h"

#include <glad/gl.h>

#include <array>
#include <condition_variable>
#include <mutex>

namespace followspot {

bool is_software_renderer(std::string_view name) {
    return name.starts_with("llvmpipe") || name.starts_with("softpipe");
}

bool draws_in_software() {
    return is_software_renderer(reinterpret_cast<const char*>(glGetString(GL_RENDERER)));
}

struct SoftwareTurn::Line {
    std::mutex mutex;
    std::condition_variable moved;
    unsigned tickets = 0, served = 0;
};

SoftwareTurn::SoftwareTurn(Among among) {
    if (!draws_in_software()) return;
    // The renderer's state is the whole process's.
    static std::array<Line, 2> lines;
    line_ = &lines.at(static_cast<std::size_t>(among));
    std::unique_lock lock(line_->mutex);
    line_->moved.wait(lock, [this, ticket = line_->tickets++] { return line_->served == ticket; });
}

SoftwareTurn::~SoftwareTurn() {
    if (line_ == nullptr) return;
    const std::lock_guard lock(line_->mutex);
    ++line_->served;
    line_->moved.notify_all();
}

}  // namespace followspot
