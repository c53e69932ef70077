#pragma once

// Move-only owners of OpenGL objects. Each needs a context of its system current when it is made and destroyed.

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "core/time.h"
#include "world/frame.h"

namespace followspot {

class GlObject {
public:
    using Deleter = std::function<void(unsigned)>;

    GlObject() = default;
    GlObject(unsigned name, Deleter deleter) : name_(name), deleter_(std::move(deleter)) {}
    GlObject(GlObject&& other) noexcept : name_(std::exchange(other.name_, 0)), deleter_(std::move(other.deleter_)) {}
    GlObject& operator=(GlObject&& other) noexcept {
        std::swap(name_, other.name_);
        std::swap(deleter_, other.deleter_);
        return *this;
    }
    ~GlObject() {
        if (name_ != 0) deleter_(name_);
    }

    unsigned name() const { return name_; }

private:
    unsigned name_ = 0;
    Deleter deleter_;
};

/// Filled with zeros.
GlObject make_buffer(std::size_t bytes);
/// A copy of `data`; with none, its content is undefined.
GlObject make_buffer(std::size_t bytes, const void* data);
GlObject make_vertex_array();
GlObject make_framebuffer();

/// Filtered linearly and clamped to its edges, with undefined content. With `layers` it is an array.
GlObject make_texture(Size size, unsigned format, int levels = 1, int layers = 0);

/// How many levels a texture needs to come down to one pixel.
int mipmap_levels(Size size);

/// Each stage is the concatenation of its parts, after our `#version` line. Throws with the compiler's message.
GlObject make_program(std::initializer_list<std::string_view> vertex, std::initializer_list<std::string_view> fragment);

GlObject make_compute_program(std::initializer_list<std::string_view> parts);

/// Runs the current compute program, whose work groups have this size, on every cell of a grid. Later work can read
/// what it wrote in the ways that `barriers` name.
void dispatch_groups(Size grid, Size group, unsigned barriers);

/// A picture to draw into, of 8-bit RGBA unless it is given another format.
struct RenderTarget {
    explicit RenderTarget(Size size);
    RenderTarget(Size size, unsigned texel_format);

    /// Makes it what is drawn into, all of it.
    void bind() const;

    Size size;
    unsigned format;
    GlObject texture;
    GlObject framebuffer;
};

/// Sends the current context's work to the GPU and returns when it has ended. Polls a fence, and sleeps unless the
/// time is near `expected`, where the driver's own wait would spin throughout.
void finish_gl(TimePoint expected);

/// Mono or RGB, top row first. Waits for the GPU, so it is not for a running show.
Frame read_picture(const RenderTarget& target, int channels);

}  // namespace followspot
