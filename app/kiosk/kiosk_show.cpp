#include "app/kiosk/kiosk_show.h"

#include <algorithm>
#include <utility>

#include "show/show_file.h"

namespace followspot {

KioskShow::KioskShow(std::filesystem::path file, Overrides overrides, ShowCopies copies, Notify notify)
    : file_(std::move(file)),
      overrides_(std::move(overrides)),
      notify_(std::move(notify)),
      copies_(std::move(copies)) {}

Show KioskShow::read_file_show() {
    return document_.emplace(file_, overrides_, notify_).saved();
}

void KioskShow::open(const std::function<void(const Show&)>& start, std::size_t turn) {
    on_disk_ = toml_text_or_none(file_);
    std::vector<std::string> texts{on_disk_};
    for (std::string& kept : copies_.texts()) {
        if (!kept.empty() && std::ranges::count(texts, kept) == 0) texts.push_back(std::move(kept));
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
        running_ = which == 0 ? document_->saved_text() : texts[which];
        return;
    }
    fail(problem);
}

std::optional<Show> KioskShow::poll(const Show& current, TimePoint now) {
    std::optional<Show> edited;
    if (document_) {
        edited = document_->poll(current, now, true);
    } else if (now >= next_poll_) {
        next_poll_ = now + 500ms;
        const std::string content = toml_text_or_none(file_);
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
    running_ = document_->saved_text();
    whole_since_.reset();
    return edited;
}

void KioskShow::runs(TimePoint now, bool is_whole, bool has_drawn) {
    using enum ShowCopies::Kind;
    copies_.keep(taken, running_);
    if (is_whole) {
        copies_.keep(whole, running_);
        if (!whole_since_) whole_since_ = now;
        if (has_drawn && now >= *whole_since_ + 1s) copies_.keep(proven, running_);
    }
    if (now < next_mending_) return;
    next_mending_ = now + 1s;
    copies_.mend();
}

}  // namespace followspot
