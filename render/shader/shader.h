#pragma once

#include <map>
#include <memory>
#include <span>

#include "core/error.h"
#include "gpu/texture_pool.h"
#include "render/shader/shader_file.h"
#include "world/frame.h"

namespace followspot {

class UploadRing;

inline constexpr std::size_t max_shader_objects = 256;

/// TIME wraps here, before a float is too coarse for one frame. It is close to a multiple of 20 pi, so most periodic
/// motion continues with no jump.
inline constexpr Duration shader_time_period = 7100s;

/// In the output, whose top left corner is (0, 0) and bottom right (1, 1). Shaders see it with y upwards.
struct ShaderObject {
    Vec2 position;
    Vec2 velocity;  ///< Per second.
    Vec2 size;
    double age_s = 0;
    int id = 0;
};

/// A texture for a shader's image inputs: display colours with straight alpha. It is stretched to the shader's size.
struct ShaderImage {
    unsigned texture = 0;  ///< None gives transparent black.
    Size size;
    bool top_row_first = true;
};

struct ShaderFrame {
    Duration time{};  ///< Since any fixed moment, such as the start of the show.
    std::span<const ShaderObject> objects;
    ShaderImage input;
    Duration first_time{};    ///< TIME at the shader's first draw. Many initialise their buffers while it is near zero.
    bool one_tile = false;    ///< Even a shader that is drawn for each object is drawn once, for the first.
    bool has_bodies = false;  ///< A body field is bound. Otherwise the first object stands in for it, as an ellipse.
    /// The share of its width and height at which the picture is drawn. The shader still sees the whole size, and its
    /// buffers keep theirs, since it may read them by the pixel.
    double detail = 1;
    UploadRing* uploads = nullptr;  ///< Null outside a show, where an upload may stall.
};

/// Display colours with straight alpha, bottom row first, filtered linearly. It lasts until the shader's next draw.
struct ShaderOutput {
    unsigned texture = 0;
    Size size;
    /// With 1, all objects share the whole picture. Otherwise object i has the tile in column i % columns and row
    /// i / columns, counted from the texture's origin.
    int columns = 1;
    Size tile;  ///< With one column, the part of the texture that was drawn.
};

/// The size at which a costly picture is drawn.
Size reduced(Size size, double detail);

/// As RGBA, top row first. Waits for the GPU.
Frame read_back(const ShaderOutput& picture);

/// The OpenGL objects that contexts cannot share. One serves every shader drawn in the context where it was made.
struct ShaderCanvas {
    ShaderCanvas();

    GlObject source, target, vertices;
};

using ShaderValues = std::map<std::string, Value>;

/// A compiled shader with its buffers and the values of its inputs. Made and destroyed on a thread with a hidden
/// context current; making one blocks until it is ready for any context of the system, and has had a trial draw.
class Shader {
public:
    /// Throws "FILE:LINE: cause". An invalid value is reported to `notify`, and the default is used.
    Shader(const ShaderFile& file, Size size, const ShaderValues& values, const Notify& notify,
           const TexturePool& pool = {});

    /// Preallocates textures for a few shaders of this size, so that creating them stalls no other context.
    static void stock(const TexturePool& pool, Size size);

    /// The same shader with other values. It compiles nothing, keeps the buffers whose size is unchanged, and
    /// may be called while another thread draws this one. Throws if an image cannot be read or a buffer is too large.
    Shader with(const ShaderValues& values, const Notify& notify) const;

    bool reads_bodies() const;

    /// Runs every pass, with one draw call each. Render thread; it never waits or allocates.
    /// Turns off blending, scissoring and sRGB encoding, and changes the framebuffer, viewport, program, vertex array,
    /// texture units, and uniform buffer 7.
    ShaderOutput draw(const ShaderCanvas& canvas, const ShaderFrame& frame) const;

private:
    struct Program;
    struct Buffer;
    struct Bindings;

    void apply_values(const ShaderValues& values, const Notify& notify);
    void set_frame(const ShaderFrame& frame) const;
    void bind_samplers() const;
    ShaderOutput run_passes(const ShaderCanvas& canvas, const ShaderFrame& frame) const;

    std::shared_ptr<Program> program_;
    std::shared_ptr<const Bindings> bindings_;
};

}  // namespace followspot
