#include "show/show_document.h"

#include <algorithm>
#include <utility>

#include "show/live_state.h"
#include "show/show_file.h"
#include "show/toml.h"

namespace followspot {
namespace {

/// The text, or why there is none, behind a byte that no text starts with.
std::string text_on_disk(const std::filesystem::path& file) {
    try {
        return read_toml_text(file);
    } catch (const Error& error) {
        return '\0' + std::string(error.what());
    }
}

}  // namespace

Show with_overrides(Show show, const Overrides& overrides) {
    for (const auto& override : overrides)
        about(find_setting(override.first)->flag, [&] { control_at(show, override.first).assign(override.second); });
    return show;
}

ShowDocument::ShowDocument(std::filesystem::path file, Overrides overrides, Notify notify, const Show& untitled)
    : file_(std::move(file)), overrides_(std::move(overrides)), notify_(std::move(notify)) {
    if (file_.empty()) {
        in_file_ = untitled;
        saved_ = with_overrides(untitled, overrides_);
    } else {
        adopt(read_toml_text(file_));
    }
}

Show ShowDocument::parsed(const std::string& content) const {
    if (content.starts_with('\0')) fail(content.substr(1));
    return about(file_.string(), [&] { return parse_show(content, file_.parent_path()); });
}

void ShowDocument::adopt(std::string content) {
    Show in_file = parsed(content);
    saved_ = with_overrides(in_file, overrides_);
    in_file_ = std::move(in_file);
    text_ = last_seen_ = std::move(content);
    settled_ = true;
    conflict_.clear();
}

bool ShowDocument::is_saved(const Show& current) const {
    const auto edited_settings = [](const Show& show) { return without_live_state({show.settings, {}}).settings; };
    return !opening_ && current.looks == saved_.looks && current.performers == saved_.performers &&
           edited_settings(current) == edited_settings(saved_);
}

std::optional<Show> ShowDocument::poll(const Show& current, TimePoint now, bool disk_wins) {
    constexpr Duration interval = 150ms;
    if (file_.empty() || now < next_poll_) return std::nullopt;
    next_poll_ = now + interval;
    // An editor may write in several steps, so a text counts once it has been seen twice.
    if (const std::string content = text_on_disk(file_); content != last_seen_) {
        last_seen_ = content;
        settled_ = false;
        return std::nullopt;
    }
    if (std::exchange(settled_, true)) return std::nullopt;
    try {
        Show merged = current;
        conflict_ = merge(saved_, with_overrides(parsed(last_seen_), overrides_), merged);
        if (!conflict_.empty() && !disk_wins)
            fail(file_.string(), ": the file and your unsaved changes differ in ", conflict_);
        const std::string replaced = conflict_.empty() ? "" : ", which replaces the live values of " + conflict_;
        adopt(last_seen_);
        notify_(Severity::info, text(file_.string(), ": loaded the changes", replaced));
        return merged;
    } catch (const Error& error) {
        notify_(Severity::warning, text(error.what(), "; the show goes on as it was"));
        return std::nullopt;
    }
}

Show ShowDocument::reload() {
    adopt(read_toml_text(file_));
    return saved_;
}

bool ShowDocument::has_outside_edit() const {
    std::error_code unreadable;
    return !file_.empty() && exists(file_, unreadable) && text_on_disk(file_) != text_;
}

void ShowDocument::save(const Show& current, bool overwrite) {
    if (!overwrite && has_outside_edit())
        fail(file_.string(), ": it has been edited since it was read, so it was not saved");
    save_as(current, file_);
}

void ShowDocument::save_as(const Show& current, const std::filesystem::path& file) {
    save_draft(draft(current, file));
}

void ShowDocument::save_draft(ShowDocument draft) {
    save_file(draft.file_, draft.text_);
    *this = std::move(draft);
}

ShowDocument ShowDocument::draft(const Show& current, const std::filesystem::path& file) const {
    Show stored = with_live_state_of(current, in_file_);
    Show saved = with_live_state_of(current, saved_);
    // A show that opens with its first cue goes on doing so, whichever that now is.
    if (in_file_.settings.look.empty()) stored.settings.look.clear();
    if (saved_.settings.look.empty()) saved.settings.look.clear();
    for (Show* show : {&stored, &saved}) {
        if (!opening_) break;
        show->settings.look = cue_among(current.looks, *opening_);
        show->settings.dimmer = opening_->settings.dimmer;
    }
    Overrides kept;
    for (const auto& override : overrides_) {
        const SettingDeclaration& setting = *find_setting(override.first);
        if (!is_live(setting.name)) {
            if (setting.get(current.settings) != setting.get(saved_.settings)) continue;
            setting.store(stored.settings, setting.get(in_file_.settings));
        }
        kept.push_back(override);
    }
    std::string content = about(file.string(), [&] { return show_text(stored, file.parent_path(), text_); });
    // What could not be opened again must not replace what can.
    about(file.string() + " was not saved", [&] { parse_show(content, file.parent_path()); });
    // A flag's look may have been renamed since, and must still be found when the file is read again.
    for (auto& [path, value] : kept) value = find_setting(path)->get(saved.settings);
    ShowDocument next({}, {}, notify_);
    next.file_ = file;
    next.overrides_ = std::move(kept);
    next.in_file_ = std::move(stored);
    next.saved_ = std::move(saved);
    next.text_ = next.last_seen_ = std::move(content);
    return next;
}

}  // namespace followspot
