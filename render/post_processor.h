#pragma once

#include "render/prepared.h"

namespace followspot {

/// The passes over a whole picture. Each draws into what it is given, with any vertex array bound.
/// Render thread; none allocates or waits.
class PostProcessor {
public:
    PostProcessor();

    /// From linear light to dithered 8 bits, with the search light, the dimmer and gamma.
    void encode(const RenderTarget& canvas, const Master& master, const RenderTarget& into) const;

    /// Replaces a share of the light in one canvas with that in another.
    void mix(const RenderTarget& canvas, double share, const RenderTarget& into) const;

    /// In linear light.
    void test_card(const RenderTarget& into) const;

    void overlay(const Picture& picture, const RenderTarget& into) const;
    void keep_out(const KeepOut& areas, const RenderTarget& into) const;

    /// Fragment work that adds no light.
    void load(float rounds, const RenderTarget& into) const;

private:
    GlObject master_, copy_, test_card_, keep_out_, load_;
};

}  // namespace followspot
