#pragma once

#include <gtest/gtest.h>

#include "gpu/gl_context.h"
#include "gpu/interop_ring.h"
#include "render/painter.h"
#include "tests/support/files.h"
#include "tests/support/pictures.h"

namespace followspot::test {

using Numbers = std::vector<double>;
using Rgb = std::array<int, 3>;

Rgb colour_at(const Frame& picture, Vec2 point);

/// How many pixels of an area have any light.
int lit_pixels(const Frame& picture, Box area = {0, 0, max_image_side, max_image_side});

bool same_pixels(const Frame& one, const Frame& other);

/// Saves a picture in the folder that FOLLOWSPOT_GALLERY names, if it is set.
void exhibit(const std::string& name, const Frame& picture);

/// A painter and its loader on one thread and a made-up clock, with objects put where a test wants them.
/// The camera's pixels are the output's.
class RenderFixture : public testing::Test {
protected:
    static constexpr Size size{320, 200};
    static constexpr Duration period = 20ms;

    /// A white layer with a sharp edge.
    static Layer white(Layer layer = {});

    void show(std::vector<Layer> layers);
    void load() { looks->load(look_set, now); }

    /// Adds an object that is fully lit, and keeps its velocity.
    Track& add(Vec2 centre, Vec2 box_size, Vec2 velocity = {});

    /// Gives an object one of COCO's joints, as seen now. It keeps its velocity as far as a path goes.
    void set_joint(Track& track, std::size_t index, Vec2 place, float confidence = 1, Vec2 velocity = {}) const;

    /// Draws a frame after one period.
    Frame next();
    /// The last of the frames that are drawn in this time.
    Frame after(Duration time);

    /// Draws until a picture is as wanted, while the loader follows its files.
    bool comes_to(const std::function<bool(const Frame&)>& wanted);

    /// As at a new start of the program.
    void restart(const std::filesystem::path& state_folder = {});

    std::string said() const { return messages.all.copy(); }

    RenderFixture() { restart(); }

    Scratch scratch;
    Messages messages;
    std::unique_ptr<GlSystem> gl = make_headless_gl();
    std::unique_ptr<GlContext> context = gl->make_output(size);
    CurrentContext current{*context};
    InteropRing ring;
    std::optional<LookLoader> looks;
    std::optional<Painter> painter;
    LookSet look_set;
    RenderState state;
    std::unique_ptr<DetectionBlock> block = std::make_unique<DetectionBlock>();
    std::shared_ptr<WorldState> world = std::make_shared<WorldState>();
    RenderInput lit;  ///< As it was last drawn.
    TimePoint now = TimePoint() + 1h;
    std::function<void()> move;  ///< Called before each frame; by default objects go straight on.

private:
    void draw();
};

}  // namespace followspot::test
