#include "app/kiosk/kiosk_show.h"

#include <algorithm>
#include <utility>

#include "app/kiosk/link.h"
#include "engine/show_assets.h"
#include "show/show_file.h"

namespace followspot {
namespace {

/// A copy must not light what a newer text keeps dark, even if that text cannot start.
void add_keep_outs(const Show& newer, Show& copy) {
    const std::size_t outputs = std::min(newer.settings.outputs.size(), copy.settings.outputs.size());
    for (std::size_t index = 0; index < outputs; ++index) {
        std::string& own = copy.settings.outputs[index].keep_out;
        const std::vector<std::string> had = items_of(own, ';');
        std::vector<std::string> areas = items_of(newer.settings.outputs[index].keep_out, ';');
        std::ranges::copy_if(had, std::back_inserter(areas),
                             [all = areas](const std::string& area) { return std::ranges::count(all, area) == 0; });
        areas.resize(std::min(areas.size(), max_polygons));
        own.clear();
        for (const std::string& area : areas) own += (own.empty() ? "" : "; ") + area;
    }
}

}  // namespace

KioskShow::KioskShow(std::filesystem::path file, Overrides overrides, ShowCopies copies, Notify notify)
    : file_(std::move(file)),
      overrides_(std::move(overrides)),
      notify_(std::move(notify)),
      copies_(std::move(copies)) {}

Show KioskShow::read_file_show() {
    return document_.emplace(file_, overrides_, notify_).saved();
}

std::optional<Show> KioskShow::parsed(const std::string& content) const {
    try {
        return parse_show(content, file_.parent_path());
    } catch (const Error&) {
        return std::nullopt;
    }
}

Show KioskShow::copy_show(const std::vector<std::string>& texts, std::size_t which) const {
    Show show = parse_show(texts[which], file_.parent_path());
    for (std::size_t newer = which; newer-- > 0;) {
        if (const std::optional<Show> other = parsed(texts[newer])) add_keep_outs(*other, show);
    }
    return with_overrides(show, overrides_);
}

bool KioskShow::lacks_files() const {
    const std::optional<Show> show = parsed(on_disk_);
    return show && !missing_files(*show).empty();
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
            start(which == 0 ? read_file_show() : copy_show(texts, which));
        } catch (const Error& error) {
            if (problem.empty()) problem = error.what();
            continue;
        }
        if (which > 0)
            notify_(Severity::warning, text(problem.empty() ? file_.string() + ": it keeps failing to start" : problem,
                                            "; the last good show runs instead"));
        lacked_files_ = which > 0 && lacks_files();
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
        const bool is_edited = std::exchange(on_disk_, content) != content;
        if (!is_edited && (!lacked_files_ || lacks_files())) return std::nullopt;
        lacked_files_ = false;
        try {
            edited = read_file_show();
            KioskLiveState::of(current.settings).set_in(edited->settings);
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
    if (document_) copies_.keep(taken, running_);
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
