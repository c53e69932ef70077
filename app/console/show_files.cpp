#include "app/console/show_files.h"

#include <QDateTime>
#include <QDir>
#include <QMenu>
#include <QSettings>
#include <QUuid>

#include "app/console/manual.h"
#include "app/console/prop_edits.h"
#include "app/console/relinking.h"
#include "app/console/widgets.h"
#include "core/text.h"
#include "engine/pack.h"
#include "show/cues.h"
#include "show/live_state.h"
#include "show/props.h"
#include "show/show_file.h"
#include "show/toml.h"
#include "show/user_folders.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

constexpr const char* show_filter = "Shows (*.toml)";
/// The first line of a recovery file is this and the show's file, in percent encoding.
constexpr std::string_view origin_mark = "# Unsaved changes to: ";

fs::path own_folder(const char* name) {
    const fs::path folder = state_folder() / name;
    QDir().mkpath(qtext(folder.string()));
    return folder;
}

QString lock_of(const fs::path& recovery) {
    return qtext(recovery.string(), ".lock");
}

std::string whole_path(const fs::path& file) {
    return file.empty() ? "" : fs::absolute(file).lexically_normal().string();
}

Notify teller(const ConsoleModel& console) {
    return std::bind_front(&ConsoleModel::tell, &console);
}

/// Those that were made since the last save.
void keep_calibrations_beside(const fs::path& show_file, Settings& settings) {
    const auto keep = [&](std::string& calibration, const std::string& device) {
        if (fs::path(calibration).parent_path() != own_folder("calibrations")) return;
        const std::string beside = fs::path(show_file).replace_extension(text(".calibration", device, ".toml"));
        save_file(beside, read_toml_text(calibration));
        calibration = beside;
    };
    for (std::size_t index = 0; index < settings.outputs.size(); ++index)
        keep(settings.outputs[index].calibration, index > 0 ? text("-output-", index + 1) : "");
    for (std::size_t index = 1; index < settings.cameras.size(); ++index)
        keep(settings.cameras[index].calibration, text("-camera-", index + 1));
}

}  // namespace

fs::path new_calibration_file(const std::string& device) {
    return own_folder("calibrations") /
           text(QDateTime::currentDateTime().toString("yyyy-MM-dd-HHmmss-zzz ").toStdString(), device, ".toml");
}

ShowFiles::ShowFiles(ConsoleModel& console, QWidget& window, QMenu& menu, Banner& banner, Banner& missing_files)
    : console_(console),
      window_(window),
      banner_(banner),
      missing_files_(missing_files),
      recovery_(own_folder("recovery") / (QUuid::createUuid().toString(QUuid::Id128).toStdString() + ".toml")),
      alive_(lock_of(recovery_)) {
    menu.addAction("&New", QKeySequence::New, this, [this] { open({}); });
    menu.addAction("&Open...", QKeySequence::Open, this, [this] {
        ask_for_file(&window_, "Open a show", show_filter, console_.document().file().parent_path(),
                     [this](const std::string& file) { open(file); });
    });
    QMenu* recent = menu.addMenu("Open &recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fill_recent(*recent); });
    QMenu* examples = menu.addMenu("&Examples");
    connect(examples, &QMenu::aboutToShow, this, [this, examples] { fill_examples(*examples); });
    menu.addSeparator();
    menu.addAction("&Save", QKeySequence::Save, this, [this] { save({}); });
    menu.addAction("Save &as...", Qt::CTRL | Qt::SHIFT | Qt::Key_S, this, [this] { save_as({}); });
    menu.addAction("&Pack...", this, [this] { when_on_disk([this] { pack(); }); });
    menu.addAction("&Find missing files...", this, [this] { find_missing_files(console_, missing_files_); });

    console.on_show(this, [this] {
        const fs::path& file = console_.document().file();
        window_.setWindowTitle(
            file.empty() ? "Followspot[*]" : qtext(file.stem().string()).replace("[*]", "[*][*]") + "[*] - Followspot");
        window_.setWindowModified(!console_.document().is_saved(console_.show()));
    });
    console.on_snapshot(this, [this] { follow_conflict(); });
    note_recent();
    offer_recovery();
    check_for_missing_files(console, missing_files_);
    alive_.tryLock();
    connect(&timer_, &QTimer::timeout, this, [this] { keep_recovery(); });
    timer_.start(250ms);
}

ShowFiles::~ShowFiles() = default;

void ShowFiles::start_job(std::function<std::function<void()>()> work) {
    is_busy_ = true;
    in_background(this, [this, &console = console_, work = std::move(work)]() -> std::function<void()> {
        std::function<void()> finish = [] {};
        console.attempt([&] { finish = work(); });
        return [this, finish] {
            is_busy_ = false;
            console_.attempt(finish);
            for (const std::function<void()>& again : std::exchange(put_off_, {})) again();
        };
    });
}

bool ShowFiles::put_off(std::function<void()> again) {
    if (is_busy_) put_off_.push_back(std::move(again));
    return is_busy_;
}

void ShowFiles::when_saved(const std::function<void()>& then) {
    if (put_off([=, this] { when_saved(then); })) return;
    if (console_.document().is_saved(console_.show())) return then();
    ask(&window_, "The show has changes that are not saved.",
        {{"&Save", [=, this] { save(then); }}, {"&Discard", then}});
}

void ShowFiles::when_on_disk(const std::function<void()>& then) {
    if (put_off([=, this] { when_on_disk(then); })) return;
    const ShowDocument& document = console_.document();
    !document.file().empty() && document.is_saved(console_.show()) && !document.has_outside_edit() ? then()
                                                                                                   : save(then);
}

void ShowFiles::open(const std::string& file) {
    when_saved([=, this] {
        if (put_off([=, this] { open(file); })) return;
        if (file.empty()) return void(console_.attempt([&] { start_untitled(empty_show()); }));
        start_job([this, file, tell = teller(console_), revision = console_.revision()]() -> std::function<void()> {
            const auto read = std::make_shared<ShowDocument>(file, Overrides(), tell);
            return [=, this] {
                if (console_.in_show_mode()) fail(file, " was not opened, because show mode is on");
                // What was edited meanwhile must not be lost unasked.
                if (console_.revision() != revision) return open(file);
                start_with(std::move(*read));
            };
        });
    });
}

void ShowFiles::start_with(ShowDocument document) {
    console_.document() = std::move(document);
    console_.replace(console_.document().saved());
    note_recent();
    check_for_missing_files(console_, missing_files_);
}

void ShowFiles::start_untitled(const Show& show) {
    start_with(ShowDocument({}, {}, teller(console_), show));
}

void ShowFiles::fill_examples(QMenu& menu) {
    menu.clear();
    console_.attempt([&] {
        for (const QFileInfo& example :
             QDir(qtext((documents_folder() / "examples").string())).entryInfoList({"*.toml"})) {
            // As a show with no file, so that saving it asks where.
            menu.addAction(without_mnemonics(example.completeBaseName()), this,
                           [this, file = example.filePath().toStdString()] {
                               when_saved([=, this] { console_.attempt([&] { start_untitled(read_show(file)); }); });
                           });
        }
    });
}

void ShowFiles::pack() {
    const fs::path file = whole_path(console_.document().file());
    const auto copy = [&console = console_, file](const std::string& folder) -> std::function<void()> {
        const Notify tell = teller(console);
        tell(Severity::info, "packing the show into " + folder);
        console.attempt([&] { tell(Severity::info, "packed the show as " + pack_show(file, folder, tell).string()); });
        return {};
    };
    std::string name = file.stem().string();
    std::ranges::replace(name, '.', ' ');
    ask_where_to_save(&window_, "Name a new folder for the packed show", "Folders (*)",
                      file.parent_path() / (name + " packed"),
                      [=, this](const std::string& folder) { in_background(this, [=] { return copy(folder); }); });
}

void ShowFiles::save(const std::function<void()>& then) {
    if (put_off([=, this] { save(then); })) return;
    const fs::path file = console_.document().file();
    if (file.empty()) return save_as(then);
    if (!console_.document().has_outside_edit()) return write(file, then);
    ask(&window_,
        qtext(file.filename().string(), " was changed by another program, and those changes are not in this show."),
        {{"Save &as...", [=, this] { save_as(then); }}, {"&Replace it", [=, this] { write(file, then); }}});
}

void ShowFiles::save_as(const std::function<void()>& then) {
    const fs::path& current = console_.document().file();
    ask_where_to_save(&window_, "Save the show", show_filter, current.empty() ? "show.toml" : current,
                      [=, this](const std::string& file) { write(file, then); });
}

void ShowFiles::write(const fs::path& file, const std::function<void()>& then) {
    if (put_off([=, this] { write(file, then); })) return;
    console_.attempt([&] {
        Show show = console_.show();
        keep_calibrations_beside(whole_path(file), show.settings);
        keep_props_beside(file, whole_path(file) != whole_path(console_.document().file()), show.settings);
        if (show.settings != console_.show().settings) console_.apply(show);
        start_job([=, this, show = std::move(show), old = console_.document(),
                   revision = console_.revision()]() -> std::function<void()> {
            const auto draft = std::make_shared<ShowDocument>(old.draft(show, file));
            return [=, this] {
                console_.document().save_draft(std::move(*draft));
                console_.announce();
                report_saved();
                note_recent();
                // What follows may end the show, so an edit that was made meanwhile is saved too.
                if (then) console_.revision() == revision ? then() : save(then);
            };
        });
    });
}

void ShowFiles::report_saved() const {
    const ShowDocument& document = console_.document();
    const Settings& settings = document.saved().settings;
    console_.tell(Severity::info, "saved " + document.file().string());
    std::string flags;
    for (const auto& flag : document.overrides()) flags += " " + find_setting(flag.first)->flag;
    if (!flags.empty())
        console_.tell(Severity::warning, "the show was saved without what these flags have set:" + flags);
    for (const std::string& name : items_of(settings.props)) {
        const fs::path file = prop_path(settings.props_folder, name);
        if (std::error_code error; !exists(file, error))
            console_.tell(Severity::warning, text("the show was saved without the file of the prop ", excerpt(name),
                                                  "; put it at ", file.string()));
    }
}

void ShowFiles::note_recent() {
    constexpr int most = 8;
    if (console_.document().file().empty()) return;
    QSettings settings;
    QStringList files = settings.value("recent").toStringList();
    files.prepend(qtext(whole_path(console_.document().file())));
    files.removeDuplicates();
    settings.setValue("recent", files.mid(0, most));
}

void ShowFiles::fill_recent(QMenu& menu) {
    menu.clear();
    for (const QString& file : QSettings().value("recent").toStringList())
        menu.addAction(without_mnemonics(file), this, [this, file] { open(file.toStdString()); });
    if (menu.isEmpty()) menu.addAction("None yet")->setEnabled(false);
}

void ShowFiles::follow_conflict() {
    if (std::exchange(conflict_, console_.document().conflict()) == console_.document().conflict()) return;
    if (conflict_.empty()) return banner_.hide();
    const auto take_file = [this] {
        console_.edit("reading the file again",
                      [&](Show& show) { show = with_live_state_of(console_.document().reload(), show); });
    };
    banner_.offer(qtext("The file was edited, and differs from your unsaved changes in ", conflict_, "."),
                  {{"Use the file's values", take_file}, {"Keep mine", {}}});
}

void ShowFiles::keep_recovery() {
    if (keeping_.valid() && keeping_.wait_for(0s) != std::future_status::ready) return;
    if (console_.document().is_saved(console_.show())) return discard_recovery();
    if (std::exchange(kept_, console_.revision()) == console_.revision()) return;
    const std::string origin =
        QByteArray::fromStdString(whole_path(console_.document().file())).toPercentEncoding("/").toStdString();
    keeping_ = std::async(std::launch::async, [this, origin, show = console_.shared_show()] {
        console_.attempt(
            [&] { save_file(recovery_, text(origin_mark, origin, "\n", show_text(*show, recovery_.parent_path()))); });
    });
}

void ShowFiles::discard_recovery() {
    if (keeping_.valid()) keeping_.get();
    if (!std::exchange(kept_, std::nullopt)) return;
    for (const char* ending : {"", ".bak"}) QFile::remove(qtext(recovery_.string(), ending));
}

void ShowFiles::offer_recovery() {
    for (const QFileInfo& found :
         QDir(qtext(recovery_.parent_path().string())).entryInfoList({"*.toml"}, QDir::Files, QDir::Time)) {
        const fs::path file = found.filePath().toStdString();
        QLockFile owner(lock_of(file));
        owner.setStaleLockTime(0);
        if (!owner.tryLock()) continue;
        const auto remove = [file] {
            for (const char* ending : {"", ".bak"}) QFile::remove(qtext(file.string(), ending));
        };
        const auto restore = [=, this] {
            const std::string content = read_toml_text(file), first = content.substr(0, content.find('\n'));
            const Show recovered = read_show(file);
            const std::string origin =
                QByteArray::fromStdString(first.substr(origin_mark.size())).percentDecoded().toStdString();
            if (origin != whole_path(console_.document().file()) &&
                !console_.attempt([&] { start_with(ShowDocument(origin, {}, teller(console_), empty_show())); }))
                start_untitled(empty_show());
            console_.edit("the recovery", [&](Show& show) { show = with_live_state_of(recovered, show); });
            keep_recovery();
            remove();
        };
        banner_.offer(
            "Followspot ended on " + found.lastModified().toString("d MMMM 'at' HH:mm") + " with unsaved changes.",
            {{"Recover them", [=, this] { when_saved([=, this] { console_.attempt(restore); }); }},
             {"Discard them", remove}});
        return;
    }
}

}  // namespace followspot
