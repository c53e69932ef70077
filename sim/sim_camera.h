#pragma once

#include <atomic>
#include <random>

#include "sim/scene.h"
#include "world/frame.h"

namespace followspot {

struct Exposure {
    double ambient = 0.3;  ///< The room's light, where the projector's white is 1.
    double gain = 1;
    double noise = 2;  ///< In 8-bit steps.
    bool mono = false;
    bool auto_gain = false;  ///< The gain drifts until the image's mean is a middle grey.
    bool lockable = true;
    int defocus = 0;  ///< Further rounds of blur.
};

/// Photographs the stage by casting a ray through each pixel. Props shade the floor and one another from the projector.
class SimCamera {
public:
    SimCamera(const PinholeModel& lens, const PinholeModel& projector, const Exposure& exposure);

    /// `projected` is the picture that lights the stage, and may have no pixels.
    Frame shoot(const std::vector<StageObject>& props, const Frame& projected);

    /// Any thread. False if the gain cannot be held.
    bool lock_gain(bool locked);

private:
    struct Solid;
    struct Pixel {
        std::array<float, 3> ray, floor_colour;
        std::array<float, 2> floor_in_projector;
    };
    using Colour = std::array<float, 3>;

    Vec2 in_projector(Vec3 point) const;
    Colour lit(const Colour& colour, const std::uint8_t* beam, float shading) const;
    template <typename Visit>
    void each_pixel_near(Vec3 centre, double radius_m, Visit visit);
    void cast_shadow(const Solid& solid);
    void draw(const Solid& solid, const std::vector<Solid>& all, const Frame& projected);
    void defocus();
    void follow_brightness();
    Frame develop();

    PinholeModel lens_, projector_;
    Exposure exposure_;
    std::vector<Pixel> pixels_;
    std::vector<Colour> light_;
    std::vector<std::uint8_t> response_;
    std::vector<std::int8_t> noise_;
    std::minstd_rand random_;
    std::shared_ptr<std::atomic<bool>> locked_ = std::make_shared<std::atomic<bool>>();
};

}  // namespace followspot
