#include "sim/sim_camera.h"

#include <algorithm>

#include "world/projections.h"

namespace followspot {
namespace {

constexpr int response_steps = 4096;

/// From -1 to 1, and the same for the same cell.
double speckle(double x, double y) {
    auto bits = static_cast<std::uint32_t>(static_cast<std::int64_t>(std::floor(x)) * 374761393 +
                                           static_cast<std::int64_t>(std::floor(y)) * 668265263);
    bits = (bits ^ bits >> 13) * 1274126177;
    return static_cast<double>((bits ^ bits >> 16) & 0xFFFF) / 32768 - 1;
}

/// Dark boards.
Vec3 floor_colour(Vec3 point) {
    const double board = point.y / 0.14, length = point.x / 1.1 + speckle(board, 7);
    const bool joint = board - std::floor(board) < 0.025 || length - std::floor(length) < 0.003;
    return Vec3{0.17, 0.14, 0.115} *
           ((joint ? 0.7 : 1) + 0.1 * speckle(length, board) + 0.07 * speckle(point.x / 0.05, point.y / 0.004));
}

/// The mean share of light that a print gives back in a square, whose centre and side are in the print's pixels.
Vec3 mean_of(const Frame& print, Vec2 centre, double side_px) {
    const auto span = [&](double middle, int length) {
        const double low = std::clamp(middle - side_px / 2, 0.0, length - 0.01);
        return std::pair(low, std::clamp(middle + side_px / 2, low + 0.01, 1.0 * length));
    };
    const auto [left, right] = span(centre.x, print.size.width);
    const auto [top, bottom] = span(centre.y, print.size.height);
    Vec3 sum;
    for (auto y = static_cast<int>(top); y < bottom && y < print.size.height; ++y) {
        const double height = std::min(bottom, y + 1.0) - std::max(top, 1.0 * y);
        for (auto x = static_cast<int>(left); x < right && x < print.size.width; ++x) {
            const std::uint8_t* pixel = print.row(y) + 3L * x;
            sum = sum + Vec3{linear_light(pixel[0]), linear_light(pixel[1]), linear_light(pixel[2])} *
                            (height * (std::min(right, x + 1.0) - std::max(left, 1.0 * x)));
        }
    }
    return sum * (1 / ((right - left) * (bottom - top)));
}

std::array<float, 3> floats(Vec3 value) {
    return {static_cast<float>(value.x), static_cast<float>(value.y), static_cast<float>(value.z)};
}

}  // namespace

/// A sphere, or a card if it has no radius of its own.
struct SimCamera::Solid : StageObject {
    struct Hit {
        double inside_m;  ///< How far within the outline the ray passes; negative outside.
        Vec3 point, normal;
    };

    Vec3 velocity;

    double reach_m() const { return kind == Kind::card ? (across + along).length() : radius_m; }

    /// `blur_m` is as wide as a pixel.
    Vec3 colour_at(Vec3 point, double blur_m) const {
        constexpr double ink = 0.06;
        if (print.pixels) {
            const auto share = [&](Vec3 side) { return (1 + (point - centre).dot(side) / side.dot(side)) / 2; };
            const Vec3 printed =
                mean_of(print, {share(across) * print.size.width, (1 - share(along)) * print.size.height},
                        blur_m * print.size.width / (2 * across.length()));
            return {colour.x * printed.x, colour.y * printed.y, colour.z * printed.z};
        }
        if (squares.width == 0) return colour;
        double inside = 1, parity = 1;
        for (const auto& [side, count] : {std::pair(across, squares.width), std::pair(along, squares.height)}) {
            const double square_m = 2 * side.length() / (count + 2), sharpness = square_m / blur_m;
            const double place = (point - centre).dot(side.unit()) / square_m + count / 2.0;
            inside *= std::clamp(std::min(place, count - place) * sharpness + 0.5, 0.0, 1.0);
            const double within = std::clamp(place, 0.5, count - 0.5);
            parity *= std::clamp((1 - 2 * std::abs(std::remainder(within - 0.5, 2))) * sharpness, -1.0, 1.0);
        }
        return colour * (1 - (1 - ink) * inside * (1 + parity) / 2);
    }

    Hit meet(Vec3 origin, Vec3 ray) const {
        if (kind == Kind::card) {
            const Vec3 normal = across.cross(along),
                       point = origin + ray * ((centre - origin).dot(normal) / ray.dot(normal));
            const auto margin = [&](Vec3 side) {
                return (side.dot(side) - std::abs((point - centre).dot(side))) / side.length();
            };
            return {std::min(margin(across), margin(along)), point, normal.unit()};
        }
        const Vec3 nearest = origin + ray * (centre - origin).dot(ray);
        const double miss = (nearest - centre).length();
        const Vec3 point = nearest - ray * std::sqrt(std::max(0.0, radius_m * radius_m - miss * miss));
        return {radius_m - miss, point, (point - centre) * (1 / radius_m)};
    }

    static std::vector<Solid> of(const std::vector<StageObject>& props) {
        std::vector<Solid> solids;
        for (const StageObject& prop : props) {
            const auto add = [&](Vec3 offset, double radius, double shade) {
                const Vec3 cloth = offset.z < 0 ? prop.leg_colour.value_or(prop.colour) : prop.colour;
                solids.push_back({{Kind::ball, prop.centre + offset, cloth * shade, radius}});
            };
            if (prop.kind != Kind::figure) {
                solids.push_back({prop});
                continue;
            }
            add({0, 0, 0.72}, 0.1, 0.7);
            for (const double height : {0.1, 0.35}) add({0, 0, height}, 0.18, 1);
            for (const double side : {-1, 1}) {
                add(prop.across * (0.8 * side) + Vec3{0, 0, 0.45}, 0.11, 1);
                add(prop.across * (1.2 * side) - prop.along * (0.6 * side), 0.07, 1);
                for (const double down : {0.25, 0.5, 0.8})
                    add(prop.across * (0.5 * side) + prop.along * (side * down) - Vec3{0, 0, down}, 0.1, 0.8);
            }
        }
        return solids;
    }

    /// Each keeps its course during the readout, but for one that has just appeared or been put elsewhere.
    static void find_velocities(std::vector<Solid>& solids, const std::vector<Solid>& later, Duration step) {
        constexpr double fastest_m_per_s = 50;
        for (std::size_t i = 0; later.size() == solids.size() && i < solids.size(); ++i) {
            const Vec3 velocity = (later[i].centre - solids[i].centre) * (1 / to_seconds(step));
            if (velocity.length() < fastest_m_per_s) solids[i].velocity = velocity;
        }
    }
};

SimCamera::SimCamera(const PinholeModel& lens, const PinholeModel& projector, const Exposure& exposure)
    : lens_(lens), projector_(projector), exposure_(exposure) {
    for (int y = 0; y < lens.size.height; ++y) {
        for (int x = 0; x < lens.size.width; ++x) {
            const Vec3 ray = lens.ray({x + 0.5, y + 0.5}), point = lens.position - ray * (lens.position.z / ray.z);
            const Vec2 place = ray.z < 0 ? in_projector(point) : Vec2{-1, -1};
            pixels_.push_back({floats(ray),
                               floats(floor_colour(point)),
                               {static_cast<float>(place.x), static_cast<float>(place.y)},
                               y});
        }
    }
    light_.resize(pixels_.size());
    for (int step = 0; step < response_steps; ++step)
        response_.push_back(
            static_cast<std::uint8_t>(std::lround(255 * std::pow(step / (response_steps - 1.0), 1 / 2.2))));
    std::normal_distribution<double> normal;
    noise_.resize(1 << 16);
    std::ranges::generate(noise_,
                          [&] { return static_cast<std::int8_t>(std::lround(exposure.noise * normal(random_))); });
}

Vec2 SimCamera::in_projector(Vec3 point) const {
    const Vec2 pixel = projector_.project(point);
    return {pixel.x / projector_.size.width, pixel.y / projector_.size.height};
}

Duration SimCamera::exposure_time() const {
    return std::clamp(scaled(exposure_.time, exposure_.gain / first_gain_), exposure_.time,
                      std::max(exposure_.time, exposure_.longest_time));
}

void SimCamera::time_rows(std::span<const Lighting> lighting) {
    const Duration time = std::max<Duration>(exposure_time(), 1ns);
    rows_.resize(lens_.size.height);
    for (int y = 0; y < lens_.size.height; ++y) {
        const Duration middle = scaled(exposure_.readout, (y + 0.5) / lens_.size.height - 0.5),
                       opens = middle - time / 2, closes = opens + time;
        Row& row = rows_[y];
        row.after_s = to_seconds(middle);
        row.pictures.clear();
        for (std::size_t i = 0; i < lighting.size(); ++i) {
            const Duration until = i + 1 < lighting.size() ? std::min(lighting[i + 1].from, closes) : closes;
            if (const Duration lit = until - std::max(lighting[i].from, opens); lit > Duration::zero())
                row.pictures.emplace_back(&lighting[i].picture, ratio(lit, time));
        }
    }
}

SimCamera::Colour SimCamera::beam_at(int row, Vec2 place) const {
    Colour beam{};
    for (const auto& [picture, share] : rows_[row].pictures) {
        const std::uint8_t* pixel = pixel_at(*picture, place);
        if (pixel == nullptr || (pixel[0] | pixel[1] | pixel[2]) == 0) continue;
        for (int i = 0; i < 3; ++i) beam[i] += share * linear_light(pixel[i]);
    }
    return beam;
}

SimCamera::Colour SimCamera::lit(const Colour& colour, const Colour& beam, float shading) const {
    Colour result{};
    for (int i = 0; i < 3; ++i) result[i] = colour[i] * shading * (static_cast<float>(exposure_.ambient) + beam[i]);
    return result;
}

/// Calls `visit(ray, pixel, light)` for the pixels that may see a sphere.
template <typename Visit>
void SimCamera::each_pixel_near(Vec3 centre, double radius_m, Visit visit) {
    const double depth = (centre - lens_.position).dot(lens_.forward);
    const double distance = (centre - lens_.position).length();
    if (!lens_.fisheye && (depth <= radius_m || distance > 1.5 * depth)) return;
    const Vec2 middle = lens_.project(centre);
    // Toward its edge a fisheye stretches things up to twofold.
    const double reach = radius_m * lens_.focal.x * (lens_.fisheye ? 2 / distance : 1.15 / depth) + 2;
    const auto bound = [](double value, int length) { return static_cast<int>(std::clamp<double>(value, 0, length)); };
    for (int y = bound(middle.y - reach, lens_.size.height); y < bound(middle.y + reach, lens_.size.height); ++y) {
        for (int x = bound(middle.x - reach, lens_.size.width); x < bound(middle.x + reach, lens_.size.width); ++x) {
            const Pixel& pixel = pixels_[y * lens_.size.width + x];
            visit(Vec3{pixel.ray[0], pixel.ray[1], pixel.ray[2]}, pixel, light_[y * lens_.size.width + x]);
        }
    }
}

void SimCamera::cast_shadow(const Solid& solid) {
    const Vec3 source = projector_.position;
    const double growth = source.z / (source.z - solid.centre.z);
    // Light that comes from the side draws a shadow out.
    const double slant = (source - solid.centre).length() / (source.z - solid.centre.z);
    const double reach_m = solid.reach_m() + solid.velocity.length() * to_seconds(exposure_.readout) / 2;
    each_pixel_near(source + (solid.centre - source) * growth, reach_m * growth * std::sqrt(slant),
                    [&](Vec3 ray, const Pixel& pixel, Colour& light) {
                        const Colour unlit = lit(pixel.floor_colour, {}, 1);
                        if (light == unlit) return;
                        const Vec3 floor = lens_.position - ray * (lens_.position.z / ray.z),
                                   moved = solid.velocity * rows_[pixel.row].after_s;
                        if (solid.meet(source - moved, (floor - source).unit()).inside_m > 0) light = unlit;
                    });
}

void SimCamera::draw(const Solid& solid, const std::vector<Solid>& all) {
    const double pixel_m = (solid.centre - lens_.position).length() / lens_.focal.x;
    const double reach_m = solid.reach_m() + solid.velocity.length() * to_seconds(exposure_.readout) / 2;
    each_pixel_near(solid.centre, reach_m, [&](Vec3 ray, const Pixel& pixel, Colour& light) {
        const Vec3 moved = solid.velocity * rows_[pixel.row].after_s;
        const Solid::Hit hit = solid.meet(lens_.position - moved, ray);
        const auto cover = static_cast<float>(std::min(1.0, hit.inside_m / pixel_m + 0.5));
        if (!(cover > 0)) return;
        const Vec3 beam = (hit.point - projector_.position).unit();
        const double facing =
            solid.kind == StageObject::Kind::card ? std::abs(hit.normal.dot(beam)) : -hit.normal.dot(beam);
        const bool shaded = std::ranges::any_of(all, [&](const Solid& other) {
            return (solid.centre - other.centre).dot(projector_.forward) > 0 &&
                   other.meet(projector_.position, beam).inside_m > 0;
        });
        const Colour own = lit(floats(solid.colour_at(hit.point, 1.5 * pixel_m)),
                               shaded || facing < 0 ? Colour() : beam_at(pixel.row, in_projector(hit.point + moved)),
                               static_cast<float>(0.4 + 0.6 * std::max(0.0, facing)));
        for (int i = 0; i < 3; ++i) light[i] += cover * (own[i] - light[i]);
    });
}

void SimCamera::gather(const std::vector<Solid>& solids, std::span<const Lighting> lighting) {
    const auto own = std::ranges::equal_range(lighting, output_, {}, &Lighting::output);
    time_rows({own.begin(), own.end()});
    std::ranges::transform(pixels_, light_.begin(), [&](const Pixel& pixel) {
        return lit(pixel.floor_colour, beam_at(pixel.row, {pixel.floor_in_projector[0], pixel.floor_in_projector[1]}),
                   1);
    });
    for (const Solid& solid : solids) cast_shadow(solid);
    for (const Solid& solid : solids) draw(solid, solids);
}

void SimCamera::add_projector(const PinholeModel& projector, std::size_t output) {
    Exposure dark = exposure_;
    dark.ambient = 0;
    SimCamera other(lens_, projector, dark);
    other.output_ = output;
    const auto is_lit = [](const Pixel& pixel) {
        return Box{0, 0, 1, 1}.contains({pixel.floor_in_projector[0], pixel.floor_in_projector[1]});
    };
    if (std::ranges::any_of(other.pixels_, is_lit)) further_.push_back(std::move(other));
}

void SimCamera::defocus() {
    for (const int step : {1, lens_.size.width}) {
        const std::vector<Colour> sharp = light_;
        for (int index = step; index + step < std::ssize(sharp); ++index) {
            for (int i = 0; i < 3; ++i)
                light_[index][i] = (sharp[index - step][i] + 2 * sharp[index][i] + sharp[index + step][i]) / 4;
        }
    }
}

void SimCamera::persist() {
    const auto kept = static_cast<float>(exposure_.persistence);
    for (std::size_t index = 0; index < last_light_.size(); ++index) {
        for (int i = 0; i < 3; ++i) light_[index][i] += kept * (last_light_[index][i] - light_[index][i]);
    }
    last_light_ = light_;
}

void SimCamera::follow_brightness() {
    constexpr double middle_grey = 0.25, pace = 0.3, most_gain = 40;
    double sum = 1e-9;
    for (const Colour& light : light_) sum += std::min(1.0, light[1] * exposure_.gain);
    const double mean = sum / static_cast<double>(light_.size());
    exposure_.gain = std::min(most_gain, exposure_.gain * std::pow(middle_grey / mean, pace));
}

bool SimCamera::lock_gain(bool locked) {
    *locked_ = locked && exposure_.lockable;
    return exposure_.lockable;
}

/// Blur, gain, the sensor's response and its noise.
Frame SimCamera::develop() {
    constexpr float own_share = 0.6F, neighbour_share = 0.1F;
    const int channels = exposure_.mono ? 1 : 3, width = lens_.size.width, count = width * lens_.size.height;
    const auto scale = static_cast<float>(exposure_.gain * (response_steps - 1));
    std::vector<std::uint8_t> values(static_cast<std::size_t>(count) * channels);
    std::uint16_t grain = 0;
    for (int index = 0; index < count; ++index) {
        if (index % width == 0) grain = static_cast<std::uint16_t>(random_());
        const Colour &left = light_[std::max(index - 1, 0)], &right = light_[std::min(index + 1, count - 1)];
        const Colour &above = light_[index < width ? index : index - width],
                     &below = light_[index + width < count ? index + width : index];
        for (int channel = 0; channel < channels; ++channel) {
            const int i = exposure_.mono ? 1 : channel;
            const float blurred =
                own_share * light_[index][i] + neighbour_share * (left[i] + right[i] + above[i] + below[i]);
            values[index * channels + channel] = static_cast<std::uint8_t>(std::clamp(
                response_[std::min(static_cast<int>(blurred * scale), response_steps - 1)] + noise_[grain++], 0, 255));
        }
    }
    return make_frame(lens_.size, channels, std::move(values));
}

Frame SimCamera::shoot(const std::vector<StageObject>& props, const Frame& projected) {
    return shoot([&](Duration) { return props; }, std::array{Lighting{projected, Duration::min()}});
}

Frame SimCamera::shoot(const std::function<std::vector<StageObject>(Duration)>& props_after,
                       std::span<const Lighting> lighting) {
    constexpr Duration moment = 500us;
    std::vector<Solid> solids = Solid::of(props_after({}));
    if (exposure_.readout > Duration::zero()) Solid::find_velocities(solids, Solid::of(props_after(moment)), moment);
    // The back of a print is blank.
    for (Solid& solid : solids) {
        if (solid.across.cross(solid.along).dot(lens_.position - solid.centre) < 0) solid.print = {};
    }
    std::ranges::sort(solids, std::greater(),
                      [&](const Solid& solid) { return (solid.centre - lens_.position).dot(lens_.forward); });
    gather(solids, lighting);
    for (SimCamera& other : further_) {
        other.gather(solids, lighting);
        for (std::size_t index = 0; index < light_.size(); ++index) {
            for (int i = 0; i < 3; ++i) light_[index][i] += other.light_[index][i];
        }
    }
    for (int round = 0; round < exposure_.defocus; ++round) defocus();
    if (exposure_.persistence > 0) persist();
    Frame frame = develop();
    if (exposure_.auto_gain && !*locked_) follow_brightness();
    return frame;
}

}  // namespace followspot
