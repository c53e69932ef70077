#include "app/console/cue_painter.h"

#include "gpu/software_gl.h"
#include "gpu/software_turn.h"
#include "render/painter.h"

namespace followspot {

struct CuePainter::Parts {
    // The output's loader reports what is wrong with a cue.
    Parts(Size size, std::size_t projector, const Box& area)
        : loader({.output = size, .notify = [](Severity, const std::string&) {}, .area = area}),
          painter(size, loader, projector, area) {}

    std::unique_ptr<GlSystem> gl = make_software_gl();
    std::unique_ptr<GlContext> context = gl->make_hidden_context();
    CurrentContext current{*context};
    LookLoader loader;
    Painter painter;
};

CuePainter::CuePainter(Size size, std::size_t projector, const Box& area)
    : parts_(std::make_unique<Parts>(size, projector, area)) {}

CuePainter::~CuePainter() = default;

LookLoader& CuePainter::loader() {
    return parts_->loader;
}

void CuePainter::load() {
    const SoftwareTurn turn(SoftwareTurn::Among::previews);
    parts_->loader.step(Clock::now());
}

Frame CuePainter::draw(const RenderInput& lit, TimePoint photon) {
    const SoftwareTurn turn(SoftwareTurn::Among::previews);
    parts_->painter.draw(lit, photon);
    return parts_->painter.read_picture();
}

}  // namespace followspot
