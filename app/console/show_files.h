#pragma once

#include <QLockFile>
#include <QTimer>
#include <future>

#include "app/console/banner.h"
#include "app/console/console_model.h"

class QMenu;

namespace followspot {

/// New, open, save, pack, the examples and the recent files; the prompt for unsaved changes; conflicts with the file;
/// and the copy from which unsaved changes are recovered after a crash.
class ShowFiles : public QObject {
public:
    ShowFiles(ConsoleModel& console, QWidget& window, QMenu& menu, Banner& banner, Banner& missing_files);
    ShowFiles(const ShowFiles&) = delete;
    ShowFiles& operator=(const ShowFiles&) = delete;
    ~ShowFiles() override;

    /// Runs `then` once unsaved changes have been saved or given up; never if the operator cancels.
    void when_saved(const std::function<void()>& then);

    /// Saves the show if its file is not up to date, and then runs `then`.
    void when_on_disk(const std::function<void()>& then);

    /// Reading and saving take time with a long cue list, so another thread does that and the console carries on.
    void open(const std::string& file);

    /// Starts to copy any new unsaved changes to the recovery file. A timer calls it.
    void keep_recovery();

    /// The operator has ended the run, so there is nothing to recover.
    void discard_recovery();

private:
    /// Runs `work` on another thread, and then what it returns on this one. Either may throw.
    void start_job(std::function<std::function<void()>()> work);
    /// If there is a job, has `again` called after it and returns true.
    bool put_off(std::function<void()> again);
    void start_with(ShowDocument document);
    void start_untitled(const Show& show);
    void fill_examples(QMenu& menu);
    void pack();
    void save(const std::function<void()>& then);
    void save_as(const std::function<void()>& then);
    void write(const std::filesystem::path& file, const std::function<void()>& then);
    void report_saved() const;
    void fill_recent(QMenu& menu);
    void note_recent();
    void follow_conflict();
    void offer_recovery();

    ConsoleModel& console_;
    QWidget& window_;
    Banner &banner_, &missing_files_;
    std::string conflict_;
    bool is_busy_ = false;
    std::vector<std::function<void()>> put_off_;
    std::filesystem::path recovery_;
    QLockFile alive_;
    std::optional<std::uint64_t> kept_;  ///< The revision of the show that is in it.
    std::future<void> keeping_;
    QTimer timer_;
};

/// Where a new calibration waits until the show is saved, which puts it beside the show's file.
std::filesystem::path new_calibration_file(const std::string& device = "output 1");

}  // namespace followspot
