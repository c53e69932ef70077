#pragma once

#include <array>

#include "show/show_document.h"

namespace followspot {

/// A show file with two copies to fall back on: the text that last ran, and the text that last loaded whole. They
/// differ because a running show takes an edit that could not start, such as a model that is missing.
class KioskShow {
public:
    /// With no file it is the demo. The copies are kept in `folder`.
    KioskShow(std::filesystem::path file, Overrides overrides, const std::filesystem::path& folder, Notify notify);

    /// Calls `start` with the file's show, and then with each copy's, until one does not throw. `turn` begins that
    /// round further on. If none starts, throws what the first threw.
    void open(const std::function<void(const Show&)>& start, std::size_t turn = 0);

    /// As ShowDocument's. While a copy runs, it returns the file's show once that has been mended.
    std::optional<Show> poll(const Show& current, TimePoint now);

    /// The show is drawing. Updates the copies once a text has run for a moment, or at once if the run is `ending`.
    /// `is_whole` says that all of the newest text is in effect, with nothing still loading and nothing refused.
    void runs_well(TimePoint now, bool is_whole, bool ending = false);

private:
    Show read_file_show();

    std::filesystem::path file_;
    Overrides overrides_;
    Notify notify_;
    std::array<std::filesystem::path, 2> copies_;
    std::optional<ShowDocument> document_;  ///< None while a copy runs.
    std::string on_disk_;
    std::array<std::string, 2> unsaved_copies_;  ///< For each copy, the text that it should get.
    std::string unproven_;                       ///< An edit that has not yet been in effect whole.
    std::optional<TimePoint> keep_at_;
    TimePoint next_poll_;
};

}  // namespace followspot
