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

QWidget* make_network_panel(ConsoleModel& console) {
    return column_of(
        {plain_label("Control", "heading"),
         plain_label("A lighting desk can send /followspot/go, /cue/12.5/start, /dimmer and /blackout. Port 0 is off.",
                     "faint"),
         new Form(console, {"network.osc_port", "network.osc_address"}), plain_label("Tracks out", "heading"),
         plain_label("Give HOST:PORT, such as 127.0.0.1:3333.", "faint"),
         new Form(console, {"network.osc_tracks", "network.tuio", "network.send"}),
         advanced(new Form(console, {"kiosk.overlay", "kiosk.watchdog_s"}))});
}

}  // namespace followspot
