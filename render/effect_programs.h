#pragma once

#include <vector>

#include "gpu/gl_objects.h"
#include "show/effect.h"

namespace followspot {

/// An effect that fills the output from the common view is a mesh with this many cells along each side, which follows
/// the lenses to well under a pixel.
inline constexpr int view_cells = 24;

/// The vertex and fragment stages of an effect's file. Throws, naming the file.
GlObject make_effect_program(const Effect& effect, bool from_common_view = false);

/// Runs the current compute program on every cell of a grid, and lets later work read what it wrote.
void dispatch_over(Size grid);

/// The programs of all `effects`. Each is compiled when it is first asked for, so ask for all before a show.
class EffectPrograms {
public:
    const GlObject& drawing(const Effect& effect, bool from_common_view = false);

    /// For one part of a simulated effect's state: a grid, in the order of `Effect::passes`, or `particles_part`.
    const GlObject& stepping(const Effect& effect, int part);

    static constexpr int particles_part = 3;

private:
    std::vector<std::array<GlObject, 2>> drawing_{effects().size()};
    std::vector<std::array<GlObject, particles_part + 1>> stepping_{effects().size()};
};

}  // namespace followspot
