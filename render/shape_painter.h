#pragma once

#include "render/body_field.h"
#include "render/prepared.h"

namespace followspot {

/// True if the shape does not follow an object.
inline bool stays_still(LayerShape shape) {
    return shape == LayerShape::output || shape == LayerShape::pin;
}

/// Draws one layer's shapes on the objects of a table. Render thread; once it has drawn bodies it allocates nothing.
class ShapePainter {
public:
    /// The table must outlive it.
    explicit ShapePainter(ObjectTable& table) : objects_(table) {}

    /// Takes up a layer: sets `uniforms`, chooses its objects, and moves their fades on.
    void begin(const PreparedLayer& layer, ObjectFades& fades, Duration elapsed);

    int count() const;
    void upload_uniforms() const;

    /// Uploads the uniforms, and binds all else that a draw with this program needs.
    void use(const GlObject& program) const;

    void draw(const GlObject& program);

    /// Into the body field, which is left bound with the layer's uniforms. With `everywhere` it is extended.
    void draw_bodies(bool everywhere);

    LayerUniforms uniforms;

private:
    ObjectTable& objects_;
    GlObject vertex_array_ = make_vertex_array();
    std::optional<BodyField> bodies_;
    double largest_size_ = 0;  ///< Of the selected objects, in output heights.
};

}  // namespace followspot
