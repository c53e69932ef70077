#pragma once

#include "app/console/console_model.h"
#include "app/console/editors.h"

class QFormLayout;

namespace followspot {

/// Rows of editors that are generated from declarations. It follows the show, hides the rows that do nothing at
/// present, and sends each change to the console's model.
class Form : public QWidget {
public:
    /// When the declarations that it finds change, so do the rows.
    using Controls = ConsoleModel::Controls;
    using MakeEditor = std::function<Editor(const Parameter&, const std::function<void(const Value&)>& send)>;

    Form(ConsoleModel& console, Controls controls, MakeEditor make = make_editor);

    /// Of the settings with these paths.
    Form(ConsoleModel& console, std::initializer_list<const char*> paths);

    /// For when something other than the show decides the controls.
    void follow();

    /// Its controls are those of the selected layer, which decides which of them are shown.
    bool is_of_layer = false;

private:
    void rebuild(const std::vector<Control>& controls);
    void send(const Parameter& parameter, const Value& value);

    ConsoleModel& console_;
    Controls controls_;
    MakeEditor make_;
    QFormLayout* rows_;
    std::string declared_;
    std::vector<Editor> editors_;
};

/// A form layout whose titles line up with those of every other.
QFormLayout* aligned_rows(QWidget* parent = nullptr);
void add_row(QFormLayout* rows, const QString& title, QWidget* editor);

/// Folds settings that few need away under the heading Advanced.
QWidget* advanced(QWidget* content);

}  // namespace followspot
