#pragma once

#include "show/look.h"
#include "show/settings.h"
#include "world/performer.h"

namespace followspot {

/// All that a show file holds. The files that it names are as the program opens them, not relative to the show.
struct Show {
    Settings settings;
    std::vector<Look> looks = built_in_looks();  ///< Never empty, and no two have one name.
    std::vector<Performer> performers;           ///< The cast list. No two have one name; see show/cast.h.

    bool operator==(const Show&) const = default;

    /// The look that `master.look` names.
    std::size_t current_look() const;

    /// Whatever its letter case. Throws if no look has the name.
    std::size_t place_of(std::string_view name) const;

    /// Makes the look at this place current, or the nearest that there is.
    void go_to_cue(long index);
};

/// The inputs of the shader in a file, or none if they are not known yet.
using ShaderInputs = std::function<std::vector<Parameter>(const std::string& file)>;

/// One thing in a show that can be set. It points into the show, and lives as long as the show's looks keep their
/// places.
struct Control {
    Parameter parameter;
    Value value;
    /// Checks the value first, and throws if it is wrong.
    std::function<void(const Value&)> assign;
};

/// `path` is GROUP.KEY, cameras.N.KEY, outputs.N.KEY, performers.NAME.KEY, looks.NAME.KEY, or looks.NAME.LAYER.KEY,
/// with numbers counted from 1 and a layer's KEY its own or its content's. Throws for any other, with the nearest name.
Control control_at(Show& show, std::string_view path, const ShaderInputs& inputs = {});

/// The parts of that, for those who hold the look or the layer.
Control look_control(Show& show, Look& look, std::string_view key);
Control layer_control(Layer& layer, std::string_view key, const ShaderInputs& inputs = {});
Control content_control(Layer& layer, const Parameter& parameter);
std::vector<Parameter> parameters_of(const Layer& layer, const ShaderInputs& inputs);

/// Takes what has changed from `base` to `theirs` into `mine`. Returns the names of what had changed there too,
/// leaving out live state. The cue follows its look through a change of name.
std::string merge(const Show& base, const Show& theirs, Show& mine);

template <typename Named>
std::vector<std::string> names_of(const Named& things) {
    std::vector<std::string> names;
    names.reserve(things.size());
    for (const auto& thing : things) names.push_back(thing.name);
    return names;
}

}  // namespace followspot
