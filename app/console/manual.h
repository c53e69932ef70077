#pragma once

#include <filesystem>

class QWidget;

namespace followspot {

/// The folder that holds `docs` and `examples`: the installed one, or the source tree round a build. Throws if there
/// is neither.
std::filesystem::path documents_folder();

/// A window with a page of the manual, such as "docs/console.md#keys". Its links lead to the others. Throws as above.
QWidget* make_manual_window(QWidget* parent, const std::string& page);

}  // namespace followspot
