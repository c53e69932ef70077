#include "app/console/prop_edits.h"

#include <QUuid>

#include "app/console/widgets.h"
#include "core/text.h"
#include "engine/observer_table.h"
#include "show/prop_file.h"
#include "show/props.h"
#include "show/user_folders.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

constexpr double mm_per_m = 1000;

fs::path drafts_folder() {
    return state_folder() / "props";
}

/// Each change has a folder of its own, so undo only has to name the one before. Links keep that small, and are safe
/// because saving replaces a file and never writes into it.
void draft_with(const Prop& prop, Settings& settings) {
    const fs::path draft = drafts_folder() / QUuid::createUuid().toString(QUuid::Id128).toStdString();
    save_prop(draft, prop);
    Settings unlinked = settings;
    remove_prop_name(unlinked, prop.name);
    for (const std::string& name : items_of(settings.props_folder.empty() ? "" : unlinked.props)) {
        std::error_code error;
        const fs::path file = canonical(prop_path(settings.props_folder, name), error);
        if (create_hard_link(file, prop_path(draft, name), error); !error) remove_prop_name(unlinked, name);
    }
    copy_props_to(draft, unlinked);
    settings.props_folder = draft;
}

}  // namespace

std::string new_prop_name(const ConsoleModel& console, const QString& typed) {
    if (typed.trimmed().isEmpty()) fail("type a name for the prop");
    Settings tried = console.show().settings;
    return add_prop_name(tried, typed.toStdString());
}

bool put_prop(ConsoleModel& console, const Prop& prop) {
    const bool is_new = !has_prop(console.show().settings, prop.name);
    const auto is_its_name = [&](const std::string& name) { return lower_case(name) == lower_case(prop.name); };
    bool is_shared = false;
    for (const ObserverReport& observer : console.snapshot().camera().observers)
        is_shared =
            is_shared || (!follows_props(observer.name) && std::ranges::any_of(*observer.class_names, is_its_name));
    const bool accepted = console.edit("the prop " + prop.name, [&](Show& show) {
        Settings& settings = show.settings;
        if (is_new) add_prop_name(settings, prop.name);
        draft_with(prop, settings);
    });
    if (accepted && is_new && is_shared)
        console.tell(Severity::warning,
                     text("the model also has a class ", excerpt(prop.name),
                          ", so what it finds is lit like the prop; teach the prop under another name"));
    return accepted;
}

void keep_props_beside(const fs::path& file, bool is_other_file, Settings& settings) {
    const bool is_draft = fs::path(settings.props_folder).parent_path() == drafts_folder();
    if (items_of(settings.props).empty()) {
        if (is_draft || is_other_file) settings.props_folder.clear();
    } else if (is_draft || is_other_file) {
        copy_props_to(fs::absolute(file).lexically_normal().replace_extension(".props"), settings);
    }
}

QString sentence(const std::string& cause) {
    return cause.empty() ? QString() : qtext(cause).left(1).toUpper() + qtext(cause, '.').mid(1);
}

QDoubleSpinBox* length_box(const QString& name, double length_m, bool may_be_unknown) {
    auto* box = new Steady<QDoubleSpinBox>;
    box->setObjectName(name);
    box->setAccessibleName(name);
    box->setDecimals(1);
    box->setSuffix(" mm");
    box->setRange(may_be_unknown ? 0 : smallest_prop_m * mm_per_m, largest_prop_m * mm_per_m);
    if (may_be_unknown) box->setSpecialValueText("Not known");
    box->setButtonSymbols(QAbstractSpinBox::NoButtons);
    box->setValue(length_m * mm_per_m);
    return box;
}

double metres_in(const QDoubleSpinBox& box) {
    return box.value() / mm_per_m;
}

Vec2 size_in(const QDoubleSpinBox& width, const QDoubleSpinBox& height) {
    const Vec2 size_m{metres_in(width), metres_in(height)};
    if (size_m != Vec2() && std::min(size_m.x, size_m.y) < smallest_prop_m)
        fail("give both the width and the height in millimetres, or set both to 0");
    return size_m;
}

}  // namespace followspot
