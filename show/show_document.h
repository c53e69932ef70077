#pragma once

#include <filesystem>
#include <optional>

#include "core/error.h"
#include "core/time.h"
#include "show/show.h"

namespace followspot {

/// Settings by path, as flags give them. They hold over the file's, and are not saved into it.
using Overrides = std::vector<std::pair<std::string, Value>>;

/// Throws, naming the flag, for a look that the show lacks.
Show with_overrides(Show show, const Overrides& overrides);

/// Keeps a show in step with its file, so that neither unsaved changes nor an edit on disk are lost silently.
class ShowDocument {
public:
    /// With no file it is `untitled`. Throws as `read_show` does.
    ShowDocument(std::filesystem::path file, Overrides overrides, Notify notify, const Show& untitled = {});

    const std::filesystem::path& file() const { return file_; }

    /// The flags that still hold over the file.
    const Overrides& overrides() const { return overrides_; }

    /// As it was last read or saved.
    const std::string& saved_text() const { return text_; }

    /// As it was last read or saved, with the overrides.
    const Show& saved() const { return saved_; }
    bool is_saved(const Show& current) const;

    /// Has the next save keep this cue and dimmer as those that the show opens with. Saving otherwise leaves them.
    void open_with(const Show& current) { opening_ = current; }

    /// Looks at the file a few times a second. After an edit there, returns `current` with that edit. A broken edit
    /// gives a warning and nothing. So does one that changes something that `current` has changed otherwise, which is
    /// then a conflict, unless `disk_wins`.
    std::optional<Show> poll(const Show& current, TimePoint now, bool disk_wins);

    /// What the file and the unsaved changes disagree on; empty if there is no conflict.
    const std::string& conflict() const { return conflict_; }

    /// Ends a conflict in favour of the file.
    Show reload();

    /// Whether the file has an edit that has not been taken in.
    bool has_outside_edit() const;

    /// Throws if it has, unless `overwrite`; that edit is then in the backup.
    void save(const Show& current, bool overwrite = false);
    void save_as(const Show& current, const std::filesystem::path& file);

    /// The two halves of `save_as`. The first is slow for a long show and writes nothing, so another thread can do it
    /// on a copy. The second writes the file, and then becomes the draft.
    ShowDocument draft(const Show& current, const std::filesystem::path& file) const;
    void save_draft(ShowDocument draft);

private:
    void adopt(std::string content);
    Show parsed(const std::string& content) const;

    std::filesystem::path file_;
    Overrides overrides_;
    Notify notify_;
    std::string text_;       ///< Of `saved_`.
    std::string last_seen_;  ///< On disk.
    bool settled_ = true;    ///< That text has been dealt with.
    Show in_file_, saved_;
    std::optional<Show> opening_;
    std::string conflict_;
    TimePoint next_poll_;
};

}  // namespace followspot
