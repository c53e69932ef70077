#pragma once

#include "app/console/console_model.h"
#include "app/console/editors.h"

class QFormLayout;

namespace followspot {

/// Rows of editors that are generated from declarations. It follows the show, and sends each change to the console's
/// model.
class Form : public QWidget {
public:
    /// Finds the controls in whichever show it is given. When their declarations change, so do the rows.
    using Controls = std::function<std::vector<Control>(Show&)>;

    Form(ConsoleModel& console, Controls controls);

    /// Of the settings with these paths.
    Form(ConsoleModel& console, std::initializer_list<const char*> paths);

    /// For when something other than the show decides the controls.
    void follow();

private:
    void rebuild(const std::vector<Control>& controls);

    ConsoleModel& console_;
    Controls controls_;
    QFormLayout* rows_;
    std::string declared_;
    std::vector<Editor> editors_;
};

/// A form layout whose titles line up with those of every other.
QFormLayout* aligned_rows(QWidget* parent = nullptr);
void add_row(QFormLayout* rows, const QString& title, QWidget* editor);

}  // namespace followspot
