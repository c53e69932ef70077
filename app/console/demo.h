#pragma once

#include "show/show.h"

namespace followspot {

/// What the console opens with when it is given nothing: the default show, with the stage looks first and two more that
/// play a video. The video is compiled in, and is put into the state folder; where that fails, those are left out.
Show demo_show();

/// Takes that video out, since a user's own stage has no such card. Cues that were not edited become the default ones.
void leave_demo(Show& show);

}  // namespace followspot
