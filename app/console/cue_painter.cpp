#include "app/console/cue_painter.h"

#include "gpu/software_gl.h"
#include "gpu/software_turn.h"
#include "render/painter.h"

namespace followspot {

struct CuePainter::Parts {
    // The output's loader reports what is wrong with a cue.
    explicit Parts(Size size) : loader({size, [](Severity, const std::string&) {}}), painter(size, loader) {}

    std::unique_ptr<GlSystem> gl = make_software_gl();
    std::unique_ptr<GlContext> context = gl->make_hidden_context();
    CurrentContext current{*context};
    LookLoader loader;
    Painter painter;
};

CuePainter::CuePainter(Size size) : size_(size), parts_(std::make_unique<Parts>(size)) {}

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
