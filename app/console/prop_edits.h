#pragma once

// What the dialogs and the panel of the props share.

#include <QDoubleSpinBox>

#include "app/console/console_model.h"
#include "world/prop.h"

namespace followspot {

/// Teaches a new prop by its corners or its box, or adds a view to `known`. `then` runs once it is in the show.
void open_teach_dialog(ConsoleModel& console, QWidget* parent, const std::optional<Prop>& known = {},
                       const std::function<void()>& then = {});

/// Makes a new prop of tags, or changes `known`.
void open_tag_prop_dialog(ConsoleModel& console, QWidget* parent, const std::optional<Prop>& known = {});

void open_print_tags_dialog(ConsoleModel& console, QWidget* parent);

/// The name as the prop will have it. Throws with advice if a new prop cannot have it.
std::string new_prop_name(const ConsoleModel& console, const QString& typed);

/// Puts the prop into the show as a step that can be undone, in place of any with its name. The show's saved files stay
/// as they are: the props wait in a folder of their own until the show is saved. If that fails, says why.
bool put_prop(ConsoleModel& console, const Prop& prop);

/// For saving a show as `file`: copies its props to the folder beside it, unless they are where the show has had them.
void keep_props_beside(const std::filesystem::path& file, bool is_other_file, Settings& settings);

/// The cause of a failure, with a capital and a full stop.
QString sentence(const std::string& cause);

/// In millimetres. With `may_be_unknown`, zero says that the length is not known.
QDoubleSpinBox* length_box(const QString& name, double length_m, bool may_be_unknown = false);
double metres_in(const QDoubleSpinBox& box);

/// Zero if neither is known. Throws if only one is.
Vec2 size_in(const QDoubleSpinBox& width, const QDoubleSpinBox& height);

}  // namespace followspot
