#include "render/object_table.h"

#include <glad/gl.h>

#include <algorithm>
#include <bitset>
#include <utility>

#include "render/prepared.h"
#include "render/warp/lens_block.h"
#include "world/joint_placer.h"

namespace followspot {
namespace {

constexpr Duration tick = Duration(1s) / ticks_per_s;
constexpr Duration history_length = history_ticks * tick;
constexpr Duration speed_smoothing = 80ms;

// Of Memory and History in objects.glsl.
constexpr std::size_t vec4_bytes = 16, anchors = 1 + max_keypoints;
constexpr std::size_t memory_bytes = (max_keypoints + anchors + 1) * vec4_bytes;

std::array<float, 2> floats_of(Vec2 point) {
    return {static_cast<float>(point.x), static_cast<float>(point.y)};
}

/// The step is short, or the velocity of a swinging limb would be that of a later moment.
class VelocityReading {
public:
    explicit VelocityReading(Duration ahead) : from_(ahead), to_(std::max(ahead, Duration::zero()) + step) {}

    Vec2 of(const Path& path) const { return (to_.of(path) - from_.of(path)) * (1 / to_seconds(step)); }

private:
    static constexpr Duration step = 5ms;

    PathReading from_, to_;
};

}  // namespace

ObjectTable::ObjectTable(Size output, std::size_t projector, const Box& area)
    : output_(output),
      projector_(projector),
      area_(area),
      remember_program_(make_compute_program({objects_glsl(true), glsl("remember.comp")})),
      field_program_(make_compute_program({objects_glsl(true), glsl("field.comp")})),
      empty_slot_(make_buffer(sizeof(DetectionBlock))),
      object_buffer_(make_buffer(max_objects * sizeof(GpuObject))),
      memories_(make_buffer(max_objects * memory_bytes)),
      history_(make_buffer(anchors * max_objects * history_ticks * vec4_bytes, nullptr)),
      fields_(make_texture({field_side, field_side}, GL_R16F, 1, max_objects)) {
    objects_.reserve(max_objects);
}

bool ObjectTable::is_empty() const {
    return std::ranges::none_of(objects_, [](const ScreenObject& object) { return object.opacity > 0; });
}

std::size_t ObjectTable::make_room() {
    auto place = std::ranges::find(objects_, 0U, &ScreenObject::serial);
    if (place == objects_.end() && objects_.size() < max_objects) place = objects_.emplace(place);
    if (place == objects_.end())
        place = std::ranges::max_element(
            objects_, {}, [](const ScreenObject& object) { return object.tracked ? Duration::min() : object.absence; });
    *place = {.serial = ++last_serial_};
    gpu_objects_[place - objects_.begin()] = {.born = 1};
    return place - objects_.begin();
}

/// By its ID where that is free, so that it is the same on every output.
std::uint32_t ObjectTable::free_gel(std::size_t place, std::uint32_t id) const {
    constexpr std::uint32_t usual_gels = 6;
    std::bitset<max_objects> taken;
    for (std::size_t i = 0; i < objects_.size(); ++i) {
        if (i != place && objects_[i].serial != 0) taken[gpu_objects_[i].gel] = true;
    }
    std::uint32_t gel = taken[id % usual_gels] ? 0 : id % usual_gels;
    while (taken[gel]) ++gel;
    return gel;
}

void ObjectTable::follow(std::size_t place, const Track& track, const Affine& map, double aspect,
                         const Placement& placed, Vec2 velocity, Duration elapsed) {
    ScreenObject& object = objects_[place];
    GpuObject& gpu = gpu_objects_[place];
    const Vec2 across = map.per_x * placed.box.width(), down = map.per_y * placed.box.height();
    object.id = gpu.id = track.id;
    if (gpu.born != 0) gpu.gel = free_gel(place, track.id);
    object.class_id = gpu.class_id = track.class_id;
    object.tracked = true;
    object.absence = {};
    object.opacity = gpu.opacity = placed.opacity;
    object.position = map(placed.box.centre());
    object.size = {std::hypot(across.x, down.x), std::hypot(across.y, down.y)};
    object.height_share = std::max(object.size.x * aspect, object.size.y);
    const double kept = gpu.born != 0 ? 0 : std::exp(-ratio(elapsed, speed_smoothing));
    object.velocity = object.velocity * kept + (map.per_x * velocity.x + map.per_y * velocity.y) * (1 - kept);
    object.surface = placed.surface;

    gpu.camera = static_cast<std::int32_t>(track.camera);
    gpu.box = placed.box;
    gpu.velocity = floats_of(velocity);
    const auto [normal, offset_m] = placed.surface.value_or(Surface{{}, 0});
    std::ranges::copy(std::array{normal.x, normal.y, normal.z, offset_m}, gpu.surface.begin());
    std::ranges::transform(placed.corners, gpu.corners.begin(), floats_of);
    gpu.speed = static_cast<float>(std::hypot(object.velocity.x * aspect, object.velocity.y));
    gpu.detection = track.detection;
    gpu.mirrored = across.x * down.y < across.y * down.x ? 1 : 0;
}

void ObjectTable::place_joints(GpuObject& gpu, const Track& track, TimePoint photon, const Prediction& prediction) {
    gpu.joint_count = std::min(track.pose.size(), gpu.joints.size());
    if (gpu.joint_count == 0) return;
    const JointPlacer placer(track, photon, prediction);
    const VelocityReading velocity(photon - track.pose_sighting.seen);
    for (std::size_t i = 0; i < gpu.joint_count; ++i) {
        const JointPlacement joint = placer(track.pose[i]);
        gpu.joints[i] = {static_cast<float>(joint.place.x), static_cast<float>(joint.place.y), joint.confidence};
        gpu.joint_velocities[i] = floats_of(velocity.of(track.pose[i].path));
    }
}

void ObjectTable::place_silhouette(GpuObject& gpu, const Track& track, TimePoint photon, const Prediction& prediction) {
    gpu.silhouette = track.silhouette ? silhouettes_.add(track.id, *track.silhouette) : -1;
    if (gpu.silhouette < 0) return;
    const Silhouette& silhouette = *track.silhouette;
    const SilhouettePlacement placed = place(track, silhouette, photon, prediction);
    const auto moved = [&](const Box& box, double growth = 0) {
        return box_around(box.centre() + placed.shift, box.size() + Vec2{growth, growth});
    };
    const Box area = moved(silhouette.area);
    gpu.detection = -1;
    gpu.drift = floats_of(VelocityReading(photon - silhouette.exposure).of(silhouette.drift));
    gpu.bend_s = static_cast<float>(placed.bend_s);
    gpu.reach = moved(silhouette.bounds, 2 * silhouette.fastest_flow * placed.bend_s);
    gpu.field = {area.x0, area.y0, static_cast<float>(silhouette.size.width),
                 static_cast<float>(silhouette.size.height)};
    gpu.cell_px = area.width() / static_cast<float>(silhouette.size.width);
    gpu.flow_area = moved(silhouette.flow_area);
}

void ObjectTable::name(std::size_t place, const Performer* performer, Duration elapsed) {
    objects_[place].performer = performer != nullptr ? performer_key(performer->name) : 0;
    // The colour outlasts the name by a fade, so that a layer that is leaving does not flash in another.
    std::array<float, 4>& tint = gpu_objects_[place].performer_tint;
    if (performer == nullptr) {
        tint[3] = std::max(0.0F, tint[3] - static_cast<float>(ratio(elapsed, fade_time)));
        return;
    }
    tint = linear_colour(performer->colour);
    tint[3] = 2;
}

void ObjectTable::update(const RenderInput& lit, TimePoint photon, Duration elapsed, const CommonView* view) {
    const WorldState& world = *lit.world;
    uploads_.begin_frame();
    for (std::size_t i = 0; i < objects_.size(); ++i) {
        ScreenObject& object = objects_[i];
        object.age += elapsed;
        object.absence += elapsed;
        object.tracked = false;
        object.opacity = gpu_objects_[i].opacity = 0;
        gpu_objects_[i].detection = gpu_objects_[i].silhouette = -1;
        gpu_objects_[i].born = 0;
        gpu_objects_[i].age_s = static_cast<float>(to_seconds(std::min(object.age, 2 * history_length)));
    }
    silhouettes_.clear();
    const auto take = [&](std::size_t index, const Track& track) {
        const Placement placed = place(track, photon, world.prediction);
        Sightline sightline = world.sightline(track);
        sightline.surface = placed.surface.value_or(sightline.surface);
        // Zones and sizes are those of the projector that lights it, as for its other layers.
        const LightSource source = view != nullptr
                                       ? light_source(*world.venue, *view, sightline.to_venue(placed.box.centre()))
                                       : LightSource{projector_};
        const Size picture =
            view != nullptr && view->is_fitted ? world.venue->projectors[source.projector].size : output_;
        gpu_objects_[index].light_source = Floats(source.position).values;
        const Affine map =
            Affine::near(placed.box.centre(), [&](Vec2 pixel) { return sightline.to_output(pixel, source.projector); });
        const Duration ahead = photon - track.seen;
        const Vec2 step = track.path.at(ahead + Path::step) - track.path.at(ahead);
        follow(index, track, map, 1.0 * picture.width / picture.height, placed, step * (1 / to_seconds(Path::step)),
               elapsed);
        place_joints(gpu_objects_[index], track, photon, world.prediction);
        place_silhouette(gpu_objects_[index], track, photon, world.prediction);
        name(index, world.performer(track), elapsed);
    };
    // Those that have a place keep it, before any is given to a newcomer.
    std::bitset<max_tracks> is_new;
    for (std::size_t i = 0; i < world.tracks.size(); ++i) {
        const auto known = std::ranges::find_if(objects_, [&](const ScreenObject& object) {
            return object.id == world.tracks[i].id && object.serial != 0 && !object.tracked;
        });
        is_new[i] = known == objects_.end();
        if (!is_new[i]) take(known - objects_.begin(), world.tracks[i]);
    }
    for (std::size_t i = 0; i < world.tracks.size(); ++i) {
        if (is_new[i]) take(make_room(), world.tracks[i]);
    }
    for (ScreenObject& object : objects_) {
        if (object.absence > history_length) object = {};
    }
    while (!objects_.empty() && objects_.back().serial == 0) objects_.pop_back();

    const DetectionSlot slot = lit.slot ? *lit.slot : DetectionSlot{empty_slot_.name()};
    sequence_ = slot.sequence;
    warped_ = std::ranges::any_of(world.venue->cameras, &VenueCamera::calibrated);
    view != nullptr ? Warp::use(uploads_, *world.venue, world.framings, *view)
                    : Warp::use(uploads_, *world.venue, world.framings, projector_);
    // Binding the slot anew is what makes another context's writes to it visible here.
    const std::array buffers{slot.buffer, object_buffer_.name(), memories_.name(), history_.name()};
    glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, 0, buffers.size(), buffers.data());
    remember(elapsed);
}

void ObjectTable::remember(Duration elapsed) {
    clock_ += elapsed;
    const Moment moment{{static_cast<float>(output_.width), static_cast<float>(output_.height)},
                        static_cast<std::uint32_t>(clock_ / tick),
                        static_cast<float>(ratio(clock_ % tick, tick)),
                        static_cast<float>(ratio(elapsed, tick)),
                        {1 / area_.width(), 1 / area_.height(), (1 - area_.x0 - area_.x1) / area_.width(),
                         (area_.y0 + area_.y1 - 1) / area_.height()}};
    uploads_.bind_uniforms(0, bytes_of(moment));
    if (objects_.empty()) return;
    uploads_.copy_to(object_buffer_, std::as_bytes(std::span(gpu_objects_).first(objects_.size())));
    glUseProgram(remember_program_.name());
    glDispatchCompute(static_cast<GLuint>(objects_.size()), 1, 1);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

void ObjectTable::use_masks() {
    if (!objects_.empty() && std::exchange(masked_sequence_, sequence_) != sequence_) {
        glBindImageTexture(0, fields_.name(), 0, GL_TRUE, 0, GL_WRITE_ONLY, GL_R16F);
        glUseProgram(field_program_.name());
        glDispatchCompute(static_cast<GLuint>(objects_.size()), 1, 1);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT);
    }
    glBindTextureUnit(1, fields_.name());
    silhouettes_.use(uploads_);
}

}  // namespace followspot
