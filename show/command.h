#pragma once

// What the console, the show's file, the kiosk and every input ask of a running show.

#include "show/show.h"
#include "world/calibration.h"

namespace followspot {

/// `path` is one that `control_at` takes.
struct SetValue {
    std::string path;
    Value value;
};

/// Fires the cue at this place, or the nearest that there is, with its wait and its follow.
struct GoToCue {
    long index = 0;
};

/// GO so many times, or back if it is negative.
struct StepCues {
    long steps = 1;
};

/// Makes the cue at this place the one that GO fires.
struct SetPlayhead {
    std::size_t place = 0;
};

/// Fades to black, and stops any wait or follow. The next cue brings the light back, as does the end of a blackout.
struct FadeOut {};

/// Changes what differs between the two, and leaves whatever else has changed since `before`.
struct EditShow {
    Show before, after;
};

/// Another show, at its own cue and dimmer, with no lock and nobody named. A blackout, a freeze and the test card
/// hold.
struct OpenShow {
    Show show;
};

/// Lights only this object, and finds it again if it returns under a new identity. Zero lights all.
struct LockTo {
    std::uint32_t id = 0;
};

/// Says that this track is that performer of the cast, whose appearance is then learned anew. Whoever had the name
/// loses it, and a performer that the track was taken for is released.
struct AssignPerformer {
    std::string name;
    std::uint32_t id = 0;
};

/// Takes the name from its track and forgets the appearance, so that it does not come back by itself.
struct ReleasePerformer {
    std::string name;
};

/// Each takes the other's track and appearance, whether they are on stage or not.
struct SwapPerformers {
    std::string first, second;
};

/// Aims one output through this in place of the show's calibration, until it is given nothing.
struct TryCalibration {
    std::optional<Calibration> calibration;
    std::size_t output = 0;
};

struct ShowHealth {
    double fps = 0;
    double min_fps = 0;   ///< In the last minute.
    std::string problem;  ///< "PART: CAUSE"; empty if all is well.
    std::string cue_number, cue_name;
    std::string next_number, next_name;  ///< Empty at the end of the list.
};

/// `answer` is called on the control thread, after the commands before this one have been carried out.
struct AskHealth {
    std::function<void(const ShowHealth&)> answer;
};

/// Whole messages, for the MIDI output.
struct SendMidi {
    std::string bytes;
};

using Command = std::variant<SetValue, GoToCue, StepCues, SetPlayhead, FadeOut, EditShow, OpenShow, LockTo,
                             AssignPerformer, ReleasePerformer, SwapPerformers, TryCalibration, AskHealth, SendMidi>;

}  // namespace followspot
