#pragma once

#include "render/prepared.h"

namespace followspot {

/// Fills in `uniforms.selected` with the objects that a layer lights now, and moves their fades on. For the shape
/// between they are in the order of the layer's performers, and otherwise of their entrances. Returns the longest side
/// of any, in output heights. Allocates nothing.
double select_objects(const PreparedLayer& layer, std::span<const ScreenObject> objects, ObjectFades& fades,
                      Duration elapsed, LayerUniforms& uniforms);

/// Puts the most visible of the selected objects first.
void lead_with_strongest(std::span<const ScreenObject> objects, LayerUniforms& uniforms);

/// Leaves one shape, which stays still and takes its tint from the first object. If the layer has a filter, it is only
/// as visible as that object.
void keep_one_shape(const PreparedLayer& layer, std::span<const ScreenObject> objects, LayerUniforms& uniforms);

/// The object that an entry of `selected` stands for.
inline const ScreenObject& object_of(std::uint32_t entry, std::span<const ScreenObject> objects) {
    return objects[entry & 0xffff];
}

}  // namespace followspot
