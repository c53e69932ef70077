#include "render/painter.h"

#include <glad/gl.h>

#include <algorithm>

#include "gpu/software_turn.h"
#include "render/blend.h"
#include "render/fader.h"
#include "render/layer_painter.h"
#include "render/warp/pattern_painter.h"

namespace followspot {
namespace {

constexpr std::array<float, 4> black{0, 0, 0, 1};

}  // namespace

struct Painter::Parts {
    Parts(Size size, HangGuard& guard, std::size_t projector, const Box& area, std::shared_ptr<SharedStates> states)
        : canvas(size, GL_RGBA16F),
          spare(size, GL_RGBA16F),
          table(picture_size(size, area), projector, area),
          shared(states ? std::make_unique<SharedSimulation>(std::move(states), projector) : nullptr),
          layers(size, table, post, guard, shared.get()),
          edges(size) {}

    void draw_looks(const Prepared& prepared, TimePoint photon, Duration elapsed, const RenderState& state);

    RenderTarget canvas, spare;  ///< In linear light.
    GlObject vertex_array = make_vertex_array();
    ObjectTable table;
    Fader fader;
    PostProcessor post{!draws_in_software()};
    std::unique_ptr<SharedSimulation> shared;  ///< May be null.
    LayerPainter layers;
    EdgeBlend edges;
    PatternPainter patterns;
    RenderTarget dot{{1, 1}};
};

Painter::Painter(Size size, LookLoader& looks, std::size_t projector, const Box& area,
                 std::shared_ptr<SharedStates> shared)
    : looks_(looks),
      projector_(projector),
      area_(area),
      target_(size),
      parts_(std::make_unique<Parts>(size, looks.guard(), projector, area, std::move(shared))) {
    // In software it would add seconds to a first start, and frames are not promised there.
    if (!draws_in_software()) warm_up();
    parts_->post.fill(black, parts_->canvas);
    parts_->post.fill(black, target_);
    finish_gl(Clock::now());
}

Painter::~Painter() = default;

/// Drivers finish compiling at the first draw, which must not be the moment of a cue or of an entrance.
void Painter::warm_up() {
    const GlObject slot = make_buffer(sizeof(DetectionBlock));
    const auto world = std::make_shared<WorldState>();
    world->framings.front().to_sensor = {{0.5, 0.5}, {0.01, 0}, {0, 0.01}};
    world->tracks.push_back({.size = {8, 8}, .fade_out = TimePoint() + 1h});
    auto largest = std::make_shared<Silhouette>();
    *largest = {.bounds = {-4, -4, 4, 4}, .area = {-4, -4, 4, 4}, .size = {Silhouette::max_side, Silhouette::max_side}};
    largest->distances.resize(static_cast<std::size_t>(Silhouette::max_side) * Silhouette::max_side);
    largest->flow_area = largest->area;
    for (std::uint32_t id = 1; id <= max_silhouettes; ++id) {
        world->tracks.push_back(world->tracks.front());
        world->tracks.back().id = id;
        world->tracks.back().silhouette = largest;
    }
    const RenderInput lit{world, std::make_shared<const DetectionSlot>(DetectionSlot{slot.name(), 1})};
    const CommonView view;
    TimePoint photon = TimePoint() + 1s;
    const auto begin_frame = [&] {
        photon += simulation_step;
        parts_->table.update(lit, photon, {});
        if (parts_->shared) parts_->shared->begin_frame(lit, photon, view);
    };
    begin_frame();
    parts_->layers.warm_up(parts_->canvas, [&] {
        parts_->layers.end_frame();
        finish_gl(Clock::now());
        begin_frame();
    });
    if (parts_->shared) parts_->shared->forget_objects();
    parts_->table.clear();
    parts_->post.test_card(parts_->spare, area_);
    parts_->post.mix(parts_->spare, 0.5, parts_->canvas);
    parts_->post.encode(parts_->canvas, {}, target_);
    Venue blended = make_venue();
    blended.beams[projector_] = {Beam::Overlap::by_area};
    parts_->post.encode(parts_->canvas, {}, target_, parts_->edges.draw(blended, {}, projector_, parts_->table));
    parts_->post.keep_out({make_buffer(sizeof(Box)), 1}, target_);
    parts_->post.load(1, 1, target_);
}

void Painter::Parts::draw_looks(const Prepared& prepared, TimePoint photon, Duration elapsed,
                                const RenderState& state) {
    const Master& master = state.master;
    double drawn = 0;
    for (const Fader::Share& share : fader.advance(prepared, table.is_empty(), master.freeze ? 0s : elapsed)) {
        for (const PreparedLayer& layer : share.look->layers) {
            if (layer.media.video)
                layer.media.video->advance(photon, elapsed, layer.media.controls, share.weight, state.clocks);
        }
        // Behind a blackout or the test card nothing is drawn, so either gives relief from a look that is too heavy.
        if (master.freeze || master.blackout || master.test_card) continue;
        if (drawn == 0)
            layers.begin_frame(state.detail, state.cue_start
                                                 ? std::optional(std::max(photon - *state.cue_start, Duration()))
                                                 : std::nullopt);
        layers.draw(*share.look, elapsed, drawn == 0 ? canvas : spare);
        if (drawn > 0) post.mix(spare, share.weight / (drawn + share.weight), canvas);
        drawn += share.weight;
    }
    layers.end_frame();
}

void Painter::draw(const RenderInput& lit, TimePoint photon, const RenderState& state, bool keep_looks) {
    if (!keep_looks || prepared_ == nullptr) prepared_ = &looks_.newest();
    const Prepared& prepared = *prepared_;
    const Master& master = state.master;
    is_resting_ = master.blackout || master.freeze || master.test_card || state.pattern.kind != Pattern::Kind::none;
    const Duration elapsed = std::max(photon - last_photon_.value_or(photon), Duration::zero());
    last_photon_ = photon;
    looks_.guard().frame_begins();
    glBindVertexArray(parts_->vertex_array.name());
    parts_->post.rebind_shaders(parts_->spare);

    parts_->table.update(lit, photon, elapsed);
    if (parts_->shared) parts_->shared->begin_frame(lit, photon, state.common_view);
    const bool calibrating = state.pattern.kind != Pattern::Kind::none;
    if (!calibrating) parts_->draw_looks(prepared, photon, elapsed, state);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, 0);
    if (master.blackout) {
        parts_->post.fill(black, target_);
        return;
    }

    if (calibrating) {
        target_.bind();
        parts_->patterns.draw(state.pattern, target_.size);
    } else {
        if (master.test_card) parts_->post.test_card(parts_->spare, area_);
        parts_->post.encode(master.test_card ? parts_->spare : parts_->canvas, master, target_,
                            parts_->edges.draw(*lit.world->venue, state.walls, projector_, parts_->table));
        if (prepared.overlay) parts_->post.overlay(*prepared.overlay, target_);
    }
    if (load_rounds_ > 0) parts_->post.load(load_rounds_, state.detail, target_);
    if (prepared.keep_out) parts_->post.keep_out(*prepared.keep_out, target_);
}

bool Painter::has_new_cue() const {
    return prepared_ != nullptr && looks_.current_id() != prepared_->current_id();
}

bool Painter::may_get_busier() const {
    return is_resting_ || has_new_cue() ||
           (prepared_ != nullptr && prepared_->idle != nullptr && parts_->table.is_empty());
}

void Painter::claim_gpu() const {
    glClearNamedFramebufferfv(parts_->dot.framebuffer.name(), GL_COLOR, 0, black.data());
    glFlush();
}

void Painter::finished() const {
    looks_.guard().frame_ends();
    if (parts_->shared) parts_->shared->finished();
}

void Painter::show(Size window) const {
    glBlitNamedFramebuffer(target_.framebuffer.name(), 0, 0, 0, target_.size.width, target_.size.height, 0, 0,
                           window.width, window.height, GL_COLOR_BUFFER_BIT,
                           window == target_.size ? GL_NEAREST : GL_LINEAR);
}

void Painter::touch_window() {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
}

Frame Painter::read_picture() const {
    Frame picture = followspot::read_picture(target_, 3);
    finished();
    return picture;
}

}  // namespace followspot
