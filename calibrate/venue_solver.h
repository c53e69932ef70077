#pragma once

// All cameras and projectors of a venue in one frame of reference, from what each camera saw of each projector.

#include "calibrate/gray_code.h"
#include "calibrate/result.h"
#include "calibrate/venue_lenses.h"

namespace followspot {

struct SharedView {
    std::size_t camera = 0, projector = 0;
    Matches matches;
};

struct VenueFit {
    VenueLenses lenses;
    double error_px = 0;  ///< RMS in projector pixels, over the floor's matches that the fit was not given.
    std::vector<std::string> advice;
};

/// Bundle adjustment, in which a match lies on the floor or else only has its two rays meet. The frame of reference is
/// that of `with_scale`, with a length that is a guess. `known_cameras` has an entry for each camera: its lens, if that
/// was measured. Throws a Refusal if the devices do not all hang together through the views, or if nothing fits.
VenueFit solve_venue(std::span<const SharedView> views, std::span<const std::optional<PinholeModel>> known_cameras,
                     std::size_t projectors);

/// Finds one device anew from its own views, and leaves the others as they are.
VenueFit solve_device(std::span<const SharedView> views, VenueLenses lenses, Device moved);

}  // namespace followspot
