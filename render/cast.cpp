#include "render/cast.h"

#include <glad/gl.h>

#include <algorithm>
#include <bitset>
#include <utility>

namespace followspot {
namespace {

constexpr Duration tick = Duration(1s) / ticks_per_s;
constexpr Duration history_length = history_ticks * tick;
constexpr Duration speed_smoothing = 80ms;

// Of Memory and History in cast.glsl.
constexpr std::size_t vec4_bytes = 16, anchors = 1 + max_keypoints;
constexpr std::size_t memory_bytes = (max_keypoints + anchors + 1) * vec4_bytes;

}  // namespace

Cast::Cast(Size output)
    : output_(output),
      remember_program_(make_compute_program({cast_glsl(true), glsl("remember.comp")})),
      field_program_(make_compute_program({cast_glsl(true), glsl("field.comp")})),
      moment_buffer_(make_buffer(sizeof(Moment))),
      actor_buffer_(make_buffer(max_actors * sizeof(Actor))),
      memories_(make_buffer(max_actors * memory_bytes)),
      history_(make_buffer(anchors * max_actors * history_ticks * vec4_bytes, nullptr)),
      fields_(make_texture({field_side, field_side}, GL_R16F, 1, max_actors)) {
    figures_.reserve(max_actors);
}

bool Cast::is_empty() const {
    return std::ranges::none_of(figures_, [](const Figure& figure) { return figure.opacity > 0; });
}

std::size_t Cast::make_room() {
    auto place = std::ranges::find(figures_, 0U, &Figure::serial);
    if (place == figures_.end() && figures_.size() < max_actors) place = figures_.emplace(place);
    if (place == figures_.end())
        place = std::ranges::max_element(
            figures_, {}, [](const Figure& figure) { return figure.tracked ? Duration::min() : figure.absence; });
    *place = {.serial = ++last_serial_};
    actors_[place - figures_.begin()] = {.born = 1};
    return place - figures_.begin();
}

void Cast::follow(std::size_t place, const Track& track, const Affine& map, const Placement& placed, Vec2 velocity,
                  Duration elapsed) {
    Figure& figure = figures_[place];
    Actor& actor = actors_[place];
    const double aspect = 1.0 * output_.width / output_.height;
    const Vec2 across = map.per_x * placed.box.width(), down = map.per_y * placed.box.height();
    figure.id = actor.id = track.id;
    figure.class_id = actor.class_id = track.class_id;
    figure.tracked = true;
    figure.absence = {};
    figure.opacity = actor.opacity = placed.opacity;
    figure.position = map(placed.box.centre());
    figure.size = {std::hypot(across.x, down.x), std::hypot(across.y, down.y)};
    figure.height_share = std::max(figure.size.x * aspect, figure.size.y);
    const double kept = actor.born != 0 ? 0 : std::exp(-ratio(elapsed, speed_smoothing));
    figure.velocity = figure.velocity * kept + (map.per_x * velocity.x + map.per_y * velocity.y) * (1 - kept);

    actor.box = placed.box;
    actor.surface = track.surface;
    std::ranges::transform(placed.corners, actor.corners.begin(), [](Vec2 corner) {
        return std::array{static_cast<float>(corner.x), static_cast<float>(corner.y)};
    });
    actor.speed = static_cast<float>(std::hypot(figure.velocity.x * aspect, figure.velocity.y));
    actor.detection = track.detection;
    actor.mirrored = across.x * down.y < across.y * down.x ? 1 : 0;
    actor.keypoint_shifts = track.keypoint_shifts;
}

void Cast::update(const InteropRing::Slot& slot, TimePoint photon, Duration elapsed, const Aim& aim) {
    for (std::size_t i = 0; i < figures_.size(); ++i) {
        Figure& figure = figures_[i];
        figure.age += elapsed;
        figure.absence += elapsed;
        figure.tracked = false;
        figure.opacity = actors_[i].opacity = 0;
        actors_[i].detection = -1;
        actors_[i].born = 0;
        actors_[i].age_s = static_cast<float>(to_seconds(std::min(figure.age, 2 * history_length)));
    }
    const auto take = [&](std::size_t index, const Track& track) {
        const Placement placed = place(track, photon, aim.prediction);
        const Affine map = Affine::near(placed.box.centre(), [&](Vec2 pixel) {
            return to_output(aim.calibration, slot.tracks.framing, pixel, track.surface);
        });
        const Duration ahead = photon - track.seen;
        const Vec2 step = track.path.at(ahead + Path::step) - track.path.at(ahead);
        follow(index, track, map, placed, step * (1 / to_seconds(Path::step)), elapsed);
    };
    // Those that have a place keep it, before any is given to a newcomer.
    std::bitset<max_tracks> is_new;
    for (std::size_t i = 0; i < slot.tracks.count; ++i) {
        const auto known = std::ranges::find_if(figures_, [&](const Figure& figure) {
            return figure.id == slot.tracks.items[i].id && figure.serial != 0 && !figure.tracked;
        });
        is_new[i] = known == figures_.end();
        if (!is_new[i]) take(known - figures_.begin(), slot.tracks.items[i]);
    }
    for (std::size_t i = 0; i < slot.tracks.count; ++i) {
        if (is_new[i]) take(make_room(), slot.tracks.items[i]);
    }
    for (Figure& figure : figures_) {
        if (figure.absence > history_length) figure = {};
    }
    while (!figures_.empty() && figures_.back().serial == 0) figures_.pop_back();

    sequence_ = slot.tracks.sequence;
    warped_ = aim.calibration.has_value();
    warp_.use(aim.calibration, slot.tracks.framing);
    // Binding the slot anew is what makes another context's writes to it visible here.
    const std::array buffers{slot.buffer, actor_buffer_.name(), memories_.name(), history_.name()};
    glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, 0, buffers.size(), buffers.data());
    remember(elapsed);
}

void Cast::remember(Duration elapsed) {
    clock_ += elapsed;
    const Moment moment{{static_cast<float>(output_.width), static_cast<float>(output_.height)},
                        static_cast<std::uint32_t>(clock_ / tick),
                        static_cast<float>(ratio(clock_ % tick, tick)),
                        static_cast<float>(ratio(elapsed, tick))};
    glNamedBufferSubData(moment_buffer_.name(), 0, sizeof moment, &moment);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, moment_buffer_.name());
    if (figures_.empty()) return;
    glNamedBufferSubData(actor_buffer_.name(), 0, static_cast<GLsizeiptr>(figures_.size() * sizeof(Actor)),
                         actors_.data());
    glUseProgram(remember_program_.name());
    glDispatchCompute(static_cast<GLuint>(figures_.size()), 1, 1);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

void Cast::use_masks() {
    if (!figures_.empty() && std::exchange(masked_sequence_, sequence_) != sequence_) {
        glBindImageTexture(0, fields_.name(), 0, GL_TRUE, 0, GL_WRITE_ONLY, GL_R16F);
        glUseProgram(field_program_.name());
        glDispatchCompute(static_cast<GLuint>(figures_.size()), 1, 1);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT);
    }
    glBindTextureUnit(1, fields_.name());
}

}  // namespace followspot
