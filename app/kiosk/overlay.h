#pragma once

#include "engine/engine.h"
#include "media/content/typeface.h"

namespace followspot {

/// The kiosk's statistics as an RGBA picture, sized to be read on an output of this size. `fps_now` is the rate of
/// the last moments; the rest is since the engine started.
Frame draw_overlay(Typeface& face, const EngineStatus& status, double fps_now, Size output);

}  // namespace followspot
