#include "app/kiosk/kiosk_show.h"

#include <algorithm>
#include <utility>

#include "show/show_file.h"
#include "show/toml.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

/// Empty if it cannot be read.
std::string text_of(const fs::path& file) {
    try {
        return read_toml_text(file);
    } catch (const Error&) {
        return {};
    }
}

}  // namespace

KioskShow::KioskShow(fs::path file, Overrides overrides, const fs::path& folder, Notify notify)
    : file_(std::move(file)), overrides_(std::move(overrides)), notify_(std::move(notify)) {
    if (file_.empty()) return;
    const std::string name = text(std::hex, std::hash<std::string>()(absolute(file_).lexically_normal()));
    copies_ = {folder / (name + "-ran.toml"), folder / (name + "-started.toml")};
}

Show KioskShow::read_file_show() {
    return document_.emplace(file_, overrides_, notify_).saved();
}

void KioskShow::open(const std::function<void(const Show&)>& start, std::size_t turn) {
    on_disk_ = text_of(file_);
    std::vector<std::string> texts{on_disk_};
    for (const fs::path& copy : copies_) {
        if (std::string kept = text_of(copy); !kept.empty() && std::ranges::count(texts, kept) == 0)
            texts.push_back(std::move(kept));
    }
    std::string problem;
    for (std::size_t tried = 0; tried < texts.size(); ++tried) {
        const std::size_t which = (turn + tried) % texts.size();
        try {
            document_.reset();
            start(which == 0 ? read_file_show()
                             : with_overrides(parse_show(texts[which], file_.parent_path()), overrides_));
        } catch (const Error& error) {
            if (problem.empty()) problem = error.what();
            continue;
        }
        if (which > 0)
            notify_(Severity::warning, text(problem.empty() ? file_.string() + ": it keeps failing to start" : problem,
                                            "; the last good show runs instead"));
        unsaved_copies_.fill(texts[which]);
        unproven_.clear();
        return;
    }
    fail(problem);
}

std::optional<Show> KioskShow::poll(const Show& current, TimePoint now) {
    std::optional<Show> edited;
    if (document_) {
        edited = document_->poll(current, now, true);
        if (edited) on_disk_ = text_of(file_);
    } else if (now >= next_poll_) {
        next_poll_ = now + 500ms;
        const std::string content = text_of(file_);
        if (std::exchange(on_disk_, content) == content) return std::nullopt;
        try {
            edited = read_file_show();
            edited->settings.blackout = current.settings.blackout;
            notify_(Severity::info, text(file_.string(), " is valid again, and is now running"));
        } catch (const Error& error) {
            notify_(Severity::warning, text(error.what(), "; the last good show keeps running"));
        }
    }
    if (!edited) return std::nullopt;
    unsaved_copies_[0] = unproven_ = on_disk_;
    keep_at_.reset();
    return edited;
}

void KioskShow::runs_well(TimePoint now, bool is_whole, bool ending) {
    if (!keep_at_) keep_at_ = now + 1s;
    if (now < *keep_at_ && !ending) return;
    if (is_whole && now >= *keep_at_ && !unproven_.empty()) unsaved_copies_[1] = std::exchange(unproven_, {});
    for (std::size_t which = 0; which < copies_.size(); ++which) {
        const std::string content = std::exchange(unsaved_copies_[which], {});
        if (content.empty() || content == text_of(copies_[which])) continue;
        try {
            create_directories(copies_[which].parent_path());
            save_file(copies_[which], content);
        } catch (const std::exception& error) {
            notify_(Severity::warning, text(error.what(), "; no fallback copy of this show was saved"));
        }
    }
}

}  // namespace followspot
