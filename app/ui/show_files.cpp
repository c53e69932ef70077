#include "app/ui/show_files.h"

#include <QDateTime>
#include <QDir>
#include <QMenu>
#include <QSettings>
#include <QUuid>

#include "app/show/show_file.h"
#include "app/show/toml.h"
#include "app/show/user_folders.h"
#include "app/ui/widgets.h"
#include "core/text.h"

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

}  // namespace

fs::path new_calibration_file() {
    return own_folder("calibrations") /
           (QDateTime::currentDateTime().toString("yyyy-MM-dd-HHmmss-zzz").toStdString() + ".toml");
}

ShowFiles::ShowFiles(Desk& desk, QWidget& window, QMenu& menu, Banner& banner)
    : desk_(desk),
      window_(window),
      banner_(banner),
      recovery_(own_folder("recovery") / (QUuid::createUuid().toString(QUuid::Id128).toStdString() + ".toml")),
      alive_(lock_of(recovery_)) {
    menu.addAction("&New", QKeySequence::New, this, [this] { open({}); });
    menu.addAction("&Open...", QKeySequence::Open, this, [this] {
        ask_for_file(&window_, "Open a show", show_filter, desk_.document().file().parent_path(),
                     [this](const std::string& file) { open(file); });
    });
    QMenu* recent = menu.addMenu("Open &recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fill_recent(*recent); });
    menu.addAction("&Save", QKeySequence::Save, this, [this] { save({}); });
    menu.addAction("Save &as...", Qt::CTRL | Qt::SHIFT | Qt::Key_S, this, [this] { save_as({}); });

    desk.on_show(this, [this] {
        const fs::path& file = desk_.document().file();
        window_.setWindowTitle(
            file.empty() ? "Followspot[*]" : qtext(file.stem().string()).replace("[*]", "[*][*]") + "[*] - Followspot");
        window_.setWindowModified(!desk_.document().is_saved(desk_.show()));
    });
    desk.on_snapshot(this, [this] { follow_conflict(); });
    note_recent();
    offer_recovery();
    alive_.tryLock();
    connect(&timer_, &QTimer::timeout, this, [this] { keep_recovery(); });
    timer_.start(1s);
}

ShowFiles::~ShowFiles() = default;

void ShowFiles::when_saved(const std::function<void()>& then) {
    if (desk_.document().is_saved(desk_.show())) return then();
    ask(&window_, "The show has changes that are not saved.",
        {{"&Save", [=, this] { save(then); }}, {"&Discard", then}});
}

void ShowFiles::open(const std::string& file) {
    when_saved([=, this] { desk_.attempt([&] { start_with(file); }); });
}

void ShowFiles::start_with(const std::string& file) {
    desk_.document() = ShowDocument(
        file, {}, [&desk = desk_](Severity severity, const std::string& words) { desk.tell(severity, words); });
    desk_.replace(desk_.document().saved());
    note_recent();
}

void ShowFiles::save(const std::function<void()>& then) {
    const fs::path file = desk_.document().file();
    if (file.empty()) return save_as(then);
    if (!desk_.document().has_outside_edit()) return write(file, then);
    ask(&window_, qtext(file.filename().string(), " has an edit that this show has not taken in."),
        {{"Save &as...", [=, this] { save_as(then); }}, {"&Replace it", [=, this] { write(file, then); }}});
}

void ShowFiles::save_as(const std::function<void()>& then) {
    const fs::path& current = desk_.document().file();
    ask_where_to_save(&window_, "Save the show", show_filter, current.empty() ? "show.toml" : current,
                      [=, this](const std::string& file) { write(file, then); });
}

void ShowFiles::write(const fs::path& file, const std::function<void()>& then) {
    const bool written = desk_.attempt([&] {
        Show show = desk_.show();
        if (std::string& calibration = show.settings.calibration;
            fs::path(calibration).parent_path() == own_folder("calibrations")) {
            const std::string beside = fs::path(whole_path(file)).replace_extension(".calibration.toml");
            save_file(beside, read_toml_text(calibration));
            calibration = beside;
        }
        desk_.document().save_as(show, file);
        desk_.apply(show);
        desk_.tell(Severity::info, "saved " + file.string());
        note_recent();
    });
    if (written && then) then();
}

void ShowFiles::note_recent() {
    constexpr int most = 8;
    if (desk_.document().file().empty()) return;
    QSettings settings;
    QStringList files = settings.value("recent").toStringList();
    files.prepend(qtext(whole_path(desk_.document().file())));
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
    if (std::exchange(conflict_, desk_.document().conflict()) == desk_.document().conflict()) return;
    if (conflict_.empty()) return banner_.hide();
    const auto take_file = [this] {
        desk_.edit("reading the file again",
                   [&](Show& show) { show = with_momentary_of(desk_.document().reload(), show); });
    };
    banner_.offer(qtext("The file was edited, and differs from your unsaved changes in ", conflict_, "."),
                  {{"Take the file's", take_file}, {"Keep mine", {}}});
}

void ShowFiles::keep_recovery() {
    if (keeping_.valid() && keeping_.wait_for(0s) != std::future_status::ready) return;
    if (desk_.document().is_saved(desk_.show())) return discard_recovery();
    if (std::exchange(kept_, desk_.show()) == desk_.show()) return;
    const std::string origin =
        QByteArray::fromStdString(whole_path(desk_.document().file())).toPercentEncoding("/").toStdString();
    keeping_ = std::async(std::launch::async, [this, origin, show = *kept_] {
        desk_.attempt(
            [&] { save_file(recovery_, text(origin_mark, origin, "\n", show_text(show, recovery_.parent_path()))); });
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
            if (origin != whole_path(desk_.document().file()) && !desk_.attempt([&] { start_with(origin); }))
                start_with({});
            desk_.edit("the recovery", [&](Show& show) { show = with_momentary_of(recovered, show); });
            keep_recovery();
            remove();
        };
        banner_.offer(
            "Followspot ended on " + found.lastModified().toString("d MMMM 'at' HH:mm") + " with unsaved changes.",
            {{"Recover them", [=, this] { when_saved([=, this] { desk_.attempt(restore); }); }},
             {"Discard them", remove}});
        return;
    }
}

}  // namespace followspot
