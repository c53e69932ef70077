#pragma once

#include "show/show.h"

namespace followspot {

/// What the console opens with when it is given nothing: the default show, with a video on the carried card. The
/// video is compiled in, and is put into the state folder; where that fails, it is left out.
Show demo_show();

/// Takes that video out, since a user's own stage has no such card.
void leave_demo(Show& show);

}  // namespace followspot
