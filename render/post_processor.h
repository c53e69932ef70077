#pragma once

#include "render/prepared.h"

namespace followspot {

/// The full-screen passes. Each draws into `target`, and needs a vertex array to be bound.
/// Render thread; none allocates or waits.
class PostProcessor {
public:
    /// A GPU with few raster units spends 0.3 ms on any pass over 1080p, and hardly any on a compute pass. In software
    /// it is the other way round. So `fill` and `encode` can be either.
    explicit PostProcessor(bool uses_compute);

    void fill(const std::array<float, 4>& colour, const RenderTarget& target) const;

    /// From linear light to dithered 8 bits, with the search light, the dimmer and gamma. With `blended` it
    /// gives only this projector's share, and `EdgeBlend` must have drawn that.
    void encode(const RenderTarget& canvas, const Master& master, const RenderTarget& target,
                bool blended = false) const;

    /// Interpolates in linear light from `target` to `canvas`.
    void mix(const RenderTarget& canvas, double weight, const RenderTarget& target) const;

    /// Spreads the bottom left `part` of a layer over a target of the source's size, with the blending that is set.
    /// With `inverse` it leaves out the coverage that is bound to texture unit 2.
    void enlarge(const RenderTarget& source, Size part, bool inverse, const RenderTarget& target) const;

    /// In linear light. The card fills the whole picture, of which the target shows an area.
    void test_card(const RenderTarget& target, const Box& area) const;

    void overlay(const ImageTexture& image, const RenderTarget& target) const;
    void keep_out(const KeepOut& areas, const RenderTarget& target) const;

    /// Draws nothing, and must come first in a frame. When another context has deleted a program, Mesa's software
    /// renderer unbinds this one's shaders without noting that, and crashes unless the next draw changes program.
    void rebind_shaders(const RenderTarget& target) const;

    /// Synthetic fragment load for the benchmarks. It adds no light, and has as many pixels as a costly layer.
    void load(float rounds, double detail, const RenderTarget& target) const;

private:
    bool uses_compute_;
    GlObject fill_, master_, blended_master_, copy_, enlarge_, test_card_, keep_out_, load_;
};

}  // namespace followspot
