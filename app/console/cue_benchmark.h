#pragma once

#include "core/error.h"

namespace followspot {

struct Timing {
    double ms = 0;
    double cpu_ms = 0;  ///< Of the console's thread alone, so a busy machine hardly changes it.
};

/// Medians. Each but `read` is a time for which the console cannot take a key, and ends with the window painted.
struct CueTimings {
    Timing read;      ///< Parsing the show's text, which File > Open leaves to another thread.
    Timing open;      ///< The rest of File > Open.
    Timing scroll;    ///< A jump to another part of the list.
    Timing go;        ///< From the key until the output has been given the cue.
    Timing edit;      ///< One value changed.
    Timing undo;      ///< That taken back.
    Timing autosave;  ///< The console's part in keeping the recovery file.
    Timing save;      ///< Its part in File > Save.
};

/// Works the real console, off screen, on a made-up show with so many cues. Starts Qt.
CueTimings time_cue_list(std::size_t cues, const Notify& notify);

}  // namespace followspot
