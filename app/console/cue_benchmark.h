#pragma once

#include "core/error.h"

namespace followspot {

/// Medians, in milliseconds.
struct CueTimings {
    double read_ms = 0;    ///< Parsing the show's text.
    double open_ms = 0;    ///< From there until it runs and the window has been painted.
    double scroll_ms = 0;  ///< A jump to another part of the list, painted.
    double go_ms = 0;      ///< From the key until the output has been given the cue and the window has been painted.
    double edit_ms = 0;    ///< One value changed, likewise.
};

/// Works the real console, off screen, on a made-up show with so many cues. Starts Qt.
CueTimings time_cue_list(std::size_t cues, const Notify& notify);

}  // namespace followspot
