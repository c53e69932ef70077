#pragma once

#include <vector>

#include "render/assets/screen_object.h"
#include "render/glsl.h"
#include "render/render_state.h"
#include "render/silhouette_textures.h"
#include "render/warp/warp.h"

namespace followspot {

/// The objects on stage, each in a place of its own for as long as it lasts, with what the GPU remembers of them:
/// pose, outline, and the way that they came. Render thread; after it is made it allocates nothing and never waits.
class ObjectTable {
public:
    /// `output` is the size of the whole picture, of which `area` is drawn.
    explicit ObjectTable(Size output, std::size_t projector = 0, const Box& area = {0, 0, 1, 1});

    /// Moves everything to where it is at `photon`, and binds what the layers' shaders read. With a `view` that
    /// takes the projector's place, and each object is where its shadow falls.
    void update(const RenderInput& lit, TimePoint photon, Duration elapsed, const CommonView* view = nullptr);

    /// Binds the outlines of the masks and silhouettes to texture units 1, 3 and 4. They are only worked out and
    /// uploaded while a layer asks for them. The world of the last `update` must still live.
    void use_masks();

    /// Forgets everything.
    void clear() {
        objects_.clear();
        silhouettes_.clear();
        masked_sequence_ = 0;
    }

    /// Each `update` begins a frame of it.
    UploadRing& uploads() { return uploads_; }

    Size picture() const { return output_; }

    std::span<const ScreenObject> objects() const { return objects_; }
    bool is_empty() const;

    /// False if straight lines in the cameras' images are straight in the output.
    bool is_warped() const { return warped_; }

private:
    /// As in objects.glsl.
    struct GpuObject {
        Box box;
        std::array<float, 4> surface;
        std::array<float, 4> light_source;
        std::array<float, 4> performer_tint;
        std::array<std::array<float, 2>, 4> corners;
        float speed, age_s, opacity;
        std::int32_t detection;
        std::uint32_t id;
        std::int32_t class_id;
        std::uint32_t born, mirrored;
        std::uint32_t joint_count;
        std::int32_t silhouette;
        float bend_s, cell_px;
        std::uint32_t gel;
        std::int32_t camera;
        alignas(16) Box reach;
        Box flow_area;
        std::array<float, 4> field;
        std::array<float, 2> velocity, drift;
        alignas(16) std::array<std::array<float, 4>, max_keypoints> joints;
        std::array<std::array<float, 2>, max_keypoints> joint_velocities;
    };
    struct Moment {
        std::array<float, 2> output_px;
        std::uint32_t tick;
        float since_tick;
        alignas(16) float elapsed_ticks;
        alignas(16) std::array<float, 4> window;
    };

    std::size_t make_room();
    std::uint32_t free_gel(std::size_t place, std::uint32_t id) const;
    void follow(std::size_t place, const Track& track, const Affine& map, double aspect, const Placement& placed,
                Vec2 velocity, Duration elapsed);
    static void place_joints(GpuObject& gpu, const Track& track, TimePoint photon, const Prediction& prediction);
    void place_silhouette(GpuObject& gpu, const Track& track, TimePoint photon, const Prediction& prediction);
    void name(std::size_t place, const Performer* performer, Duration elapsed);
    void remember(Duration elapsed);

    Size output_;
    std::size_t projector_;
    Box area_;
    std::vector<ScreenObject> objects_;
    std::vector<GpuObject> gpu_objects_{max_objects};
    std::uint64_t last_serial_ = 0;
    Duration clock_{};
    std::uint32_t sequence_ = 0, masked_sequence_ = 0;
    bool warped_ = false;

    UploadRing uploads_;
    SilhouetteTextures silhouettes_;
    GlObject remember_program_, field_program_;
    GlObject empty_slot_, object_buffer_, memories_, history_, fields_;
};

}  // namespace followspot
