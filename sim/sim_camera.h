#pragma once

#include <atomic>
#include <random>
#include <span>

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
    Duration time{};  ///< For how long a row gathers light.
    /// Automatic gain lengthens that up to here, and the camera slows down if it must, as webcams do in a dim room.
    Duration longest_time{};
    Duration readout{};      ///< The rolling shutter: the last row is exposed this much after the first.
    double persistence = 0;  ///< The share of a frame that noise reduction carries into the next.
};

/// A projected picture, which lights the stage until the next one does.
struct Lighting {
    Frame picture;
    Duration from;  ///< Counted from the middle of the middle row's exposure.
    std::size_t output = 0;
};

/// Photographs the stage by casting a ray through each pixel. Props shade the floor and one another from the projector.
class SimCamera {
public:
    SimCamera(const PinholeModel& lens, const PinholeModel& projector, const Exposure& exposure);

    /// The light of a further output adds to the first's, if the camera can see any of it.
    void add_projector(const PinholeModel& projector, std::size_t output);

    /// `projected` is the picture that lights the stage, and may have no pixels.
    Frame shoot(const std::vector<StageObject>& props, const Frame& projected);

    /// Through the shutter. `props_after` counts as `lighting` does, which is in order.
    Frame shoot(const std::function<std::vector<StageObject>(Duration)>& props_after,
                std::span<const Lighting> lighting);

    /// As it is now.
    Duration exposure_time() const;

    /// Any thread. False if the gain cannot be held.
    bool lock_gain(bool locked);

private:
    struct Solid;
    struct Pixel {
        std::array<float, 3> ray, floor_colour;
        std::array<float, 2> floor_in_projector;
        int row;
    };
    struct Row {
        double after_s = 0;                                    ///< The middle row.
        std::vector<std::pair<const Frame*, float>> pictures;  ///< With their shares of its exposure.
    };
    using Colour = std::array<float, 3>;

    Vec2 in_projector(Vec3 point) const;
    void time_rows(std::span<const Lighting> lighting);
    Colour beam_at(int row, Vec2 place) const;
    Colour lit(const Colour& colour, const Colour& beam, float shading) const;
    template <typename Visit>
    void each_pixel_near(Vec3 centre, double radius_m, Visit visit);
    void cast_shadow(const Solid& solid);
    void draw(const Solid& solid, const std::vector<Solid>& all);
    void gather(const std::vector<Solid>& solids, std::span<const Lighting> lighting);
    void defocus();
    void persist();
    void follow_brightness();
    Frame develop();

    PinholeModel lens_, projector_;
    Exposure exposure_;
    std::size_t output_ = 0;
    std::vector<SimCamera> further_;  ///< The same camera in a dark room, under each further projector.
    std::vector<Pixel> pixels_;
    double first_gain_ = exposure_.gain;
    std::vector<Row> rows_;
    std::vector<Colour> light_, last_light_;
    std::vector<std::uint8_t> response_;
    std::vector<std::int8_t> noise_;
    std::minstd_rand random_;
    std::shared_ptr<std::atomic<bool>> locked_ = std::make_shared<std::atomic<bool>>();
};

}  // namespace followspot
