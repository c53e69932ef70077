#include "app/kiosk/show_copies.h"

#include <unistd.h>

#include <cstring>
#include <utility>

#include "show/toml.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

/// Only what is written takes up memory.
constexpr off_t slot_bytes = 1 << 26;

struct SlotHeader {
    std::size_t length = 0;
    std::size_t hash = 0;  ///< Tells a text that a kill has cut short.
};

std::string remembered(int memory, std::size_t index) {
    const off_t start = static_cast<off_t>(index) * slot_bytes;
    SlotHeader header;
    if (pread(memory, &header, sizeof header, start) != sizeof header || header.length >= slot_bytes) return {};
    std::string content(header.length, '\0');
    const bool whole = pread(memory, content.data(), content.size(), start + sizeof header) == std::ssize(content);
    return whole && std::hash<std::string>()(content) == header.hash ? content : "";
}

bool remember(int memory, std::size_t index, const std::string& content) {
    const SlotHeader header{content.size(), std::hash<std::string>()(content)};
    const std::string bytes = std::string(reinterpret_cast<const char*>(&header), sizeof header) + content;
    return pwrite(memory, bytes.data(), bytes.size(), static_cast<off_t>(index) * slot_bytes) == std::ssize(bytes);
}

}  // namespace

ShowCopies::ShowCopies(const fs::path& show, const fs::path& folder, int memory, Notify notify)
    : memory_(memory), notify_(std::move(notify)) {
    if (show.empty()) return;
    const std::string name = text(std::hex, std::hash<std::string>()(absolute(show).lexically_normal()));
    files_ = {folder / (name + "-ran.toml"), folder / (name + "-started.toml"), folder / (name + "-proven.toml")};
    for (std::size_t index = 0; index < files_.size(); ++index) {
        texts_[index] = remembered(memory_, index);
        if (texts_[index].empty()) texts_[index] = toml_text_or_none(files_[index]);
        remember(memory_, index, texts_[index]);
    }
}

std::vector<std::string> ShowCopies::texts() const {
    return {texts_.begin(), texts_.end()};
}

void ShowCopies::keep(Kind kind, const std::string& content) {
    const auto index = static_cast<std::size_t>(kind);
    if (files_[index].empty() || std::exchange(texts_[index], content) == content) return;
    remember(memory_, index, content);
    save(index);
}

void ShowCopies::mend() {
    for (std::size_t index = 0; index < files_.size(); ++index) {
        if (!texts_[index].empty() && toml_text_or_none(files_[index]) != texts_[index]) save(index);
    }
}

void ShowCopies::save(std::size_t index) {
    // The outdated copy goes first. That makes room on a full disk, and if there is still none, no show is better than
    // one that lacks a keep-out. The other copies stand in for this one meanwhile.
    std::error_code ignored;
    remove(files_[index], ignored);
    try {
        create_directories(files_[index].parent_path());
        save_file(files_[index], texts_[index]);
    } catch (const std::exception& error) {
        if (!std::exchange(warned_, true))
            notify_(Severity::warning, text(error.what(), "; the last good show may not outlast a power cut"));
    }
}

std::string toml_text_or_none(const fs::path& file) {
    try {
        return read_toml_text(file);
    } catch (const Error&) {
        return {};
    }
}

}  // namespace followspot
