// The panels that are no more than a form of settings.

#include "app/console/form.h"
#include "app/console/panels.h"
#include "app/console/widgets.h"

namespace followspot {

QWidget* make_tracking_panel(ConsoleModel& console) {
    return column_of(
        {plain_label("Prediction", "heading"), new Form(console, {"track.predict", "track.margin_ms"}),
         plain_label("Lost objects", "heading"), new Form(console, {"track.hold_s", "master.search_light"}),
         plain_label("Off the floor", "heading"),
         new Form(console, {"depth.mode", "depth.height_m", "depth.upright_m"}),
         advanced(
             new Form(console, {"track.steady", "track.agile", "track.drop_ghosts", "depth.heights", "depth.sizes"}))});
}

}  // namespace followspot
