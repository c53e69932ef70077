#pragma once

#include "app/kiosk/show_copies.h"
#include "show/show_document.h"

namespace followspot {

/// A show file, with earlier texts of it to fall back on.
class KioskShow {
public:
    /// With no file it is the demo.
    KioskShow(std::filesystem::path file, Overrides overrides, ShowCopies copies, Notify notify);

    /// Calls `start` with the file's show, and then with each copy's, until one does not throw. `turn` begins that
    /// round further on. If none starts, throws what the first threw.
    void open(const std::function<void(const Show&)>& start, std::size_t turn = 0);

    /// As ShowDocument's. While a copy runs, it returns the file's show once that has been mended, or what it lacked is
    /// there.
    std::optional<Show> poll(const Show& current, TimePoint now);

    /// What `open` or `poll` gave is running. `is_whole` says that all of it is in effect, with nothing still loading
    /// and nothing refused, and `has_drawn` that frames were drawn since the last call.
    void runs(TimePoint now, bool is_whole, bool has_drawn);

private:
    Show read_file_show();
    std::optional<Show> parsed(const std::string& content) const;
    /// `texts` are in the order in which they are tried.
    Show copy_show(const std::vector<std::string>& texts, std::size_t which) const;
    bool lacks_files() const;

    std::filesystem::path file_;
    Overrides overrides_;
    Notify notify_;
    ShowCopies copies_;
    std::optional<ShowDocument> document_;  ///< None while a copy runs.
    std::string on_disk_;                   ///< As it was when a copy began to run, or last failed to replace it.
    bool lacked_files_ = false;             ///< That text named some that were missing.
    std::string running_;
    std::optional<TimePoint> whole_since_;
    TimePoint next_mending_;
    TimePoint next_poll_;
};

}  // namespace followspot
