#include "track/appearance_reader.h"

#include <algorithm>
#include <utility>

#include "world/projections.h"

namespace followspot {
namespace {

using Patch = LightResponse::Patch;

constexpr int columns = 6, rows_per_band = 3, samples_per_band = columns * rows_per_band;
/// The middle of a box is mostly the object, and its sides and ends are mostly what lies behind.
constexpr double sampled_width = 0.4;
constexpr double sampled_height = 0.7;

/// Added before a logarithm is taken, so that the noise in black cloth does not count as a colour.
constexpr float black = 0.01F;
constexpr float nearly_white = 0.95F;

/// What one band of a box shows.
struct Band {
    std::array<Patch, samples_per_band> samples;
    int count = 0;

    bool is_hidden() const { return 2 * count < samples_per_band; }
};

LinearRgb linear_rgb(const std::uint8_t* pixel, int channels) {
    if (pixel == nullptr) return {};
    const int step = channels == 1 ? 0 : 1;
    return {linear_light(pixel[0]), linear_light(pixel[step]), linear_light(pixel[2L * step])};
}

float largest_difference(const LinearRgb& a, const LinearRgb& b) {
    return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])});
}

/// The boxes that may hide part of this one. Feet that are lower in the image are nearer.
std::vector<Box> boxes_before(const Detection& own, std::span<const Detection> detections) {
    constexpr float level_share = 0.03F;
    std::vector<Box> boxes;
    for (const Detection& other : detections) {
        if (&other != &own && other.score > 0 && other.class_id == own.class_id && iou(other.box, own.box) > 0 &&
            other.box.y1 > own.box.y1 - level_share * own.box.height())
            boxes.push_back(box_around(other.box.centre(), {0.8 * other.box.width(), other.box.height()}));
    }
    return boxes;
}

Band sample_band(const Frame& frame, const Box& box, int index, std::span<const Box> hiding, const Frame& picture,
                 const Affine& to_picture) {
    Band band;
    for (int row = 0; row < rows_per_band; ++row) {
        const double down = (index * rows_per_band + row + 0.5) / (Appearance::bands * rows_per_band) - 0.5;
        for (int column = 0; column < columns; ++column) {
            const double across = (column + 0.5) / columns - 0.5;
            const Vec2 point =
                box.centre() + Vec2{across * sampled_width * box.width(), down * sampled_height * box.height()};
            const std::uint8_t* pixel = pixel_at(frame, {point.x / frame.size.width, point.y / frame.size.height});
            if (pixel == nullptr || std::ranges::any_of(hiding, [&](const Box& one) { return one.contains(point); }))
                continue;
            band.samples[band.count++] = {linear_rgb(pixel, frame.channels),
                                          linear_rgb(pixel_at(picture, to_picture(point)), picture.channels)};
        }
    }
    return band;
}

/// The median of each channel, which passes over a strap, or the floor between two legs.
template <typename Value>
LinearRgb median_of(const Band& band, Value value) {
    std::array<std::array<float, samples_per_band>, 3> values{};
    for (int i = 0; i < band.count; ++i) {
        const LinearRgb one = value(band.samples[i]);
        for (int channel = 0; channel < 3; ++channel) values[channel][i] = one[channel];
    }
    LinearRgb result{};
    std::ranges::transform(values, result.begin(), [&](auto& channel) {
        std::nth_element(channel.begin(), channel.begin() + band.count / 2, channel.begin() + band.count);
        return channel[band.count / 2];
    });
    return result;
}

/// `before` is the light that was on it a frame ago: neither the time nor the place of our light is known exactly.
void describe(const Band& band, const Patch& typical, const LinearRgb& before, const LightResponse& response, bool mono,
              std::span<Appearance::Feature> features) {
    const LinearRgb gain = response.gain(typical.thrown), earlier = response.gain(before);
    LinearRgb unevenness{};
    const LinearRgb unlit = median_of(band, [&](const Patch& sample) {
        LinearRgb result = response.gain(sample.thrown);
        for (int i = 0; i < 3; ++i) {
            unevenness[i] += std::abs(result[i] - gain[i]) / (result[i] + gain[i]) / static_cast<float>(band.count);
            result[i] = sample.seen[i] / result[i];
        }
        return result;
    });
    LinearRgb logs{}, errors = response.error(typical.thrown);
    for (int i = 0; i < 3; ++i) {
        logs[i] = std::log(unlit[i] + black);
        // Where our light has driven the sensor to white, the cloth could be anything brighter.
        const float clipping = typical.seen[i] > nearly_white ? std::log(gain[i]) : 0;
        errors[i] += unevenness[i] + std::abs(std::log(gain[i] / earlier[i])) + clipping;
    }
    features[0] = {(logs[0] + logs[1] + logs[2]) / 3,
                   (errors[0] * errors[0] + errors[1] * errors[1] + errors[2] * errors[2]) / 3};
    if (mono) return;
    // Cloth that catches less of the beam does so in every channel, so most of the error is not in its colour.
    constexpr float correlation = 0.8F;
    const auto over_green = [&](int i) -> Appearance::Feature {
        return {logs[i] - logs[1],
                errors[i] * errors[i] + errors[1] * errors[1] - 2 * correlation * errors[i] * errors[1]};
    };
    features[1] = over_green(0);
    features[2] = over_green(2);
}

/// A stream from an infrared camera often has three equal channels.
bool is_mono(const Frame& frame) {
    constexpr int probes = 16, coding_error = 2;
    for (int i = 0; frame.channels > 1 && i < probes * probes; ++i) {
        const int row = i / probes, column = i % probes;
        const std::uint8_t* pixel = pixel_at(frame, Vec2{column + 0.5, row + 0.5} * (1.0 / probes));
        if (std::max(std::abs(pixel[0] - pixel[1]), std::abs(pixel[2] - pixel[1])) > coding_error) return false;
    }
    return true;
}

}  // namespace

/// Compares each band under a light that holds still with the same band under the one that did so before.
void AppearanceReader::learn_response(Sighting& sighting, const Patches& before, TimePoint exposure) {
    constexpr float still = 0.03F, changed = 0.15F;
    constexpr Duration memory = 1s;
    for (int band = 0; band < Appearance::bands; ++band) {
        const std::optional<Patch>& patch = sighting.patches[band];
        if (!patch || std::ranges::max(patch->seen) > nearly_white) continue;
        // A new object has had no light of its own yet.
        if (before[band] ? largest_difference(patch->thrown, before[band]->thrown) > still
                         : std::ranges::max(patch->thrown) > still)
            continue;
        auto& [steady, since] = sighting.steady[band];
        if (steady && exposure - since < memory && largest_difference(patch->thrown, steady->thrown) > changed)
            response_.add(*steady, *patch);
        sighting.steady[band] = {patch, exposure};
    }
}

std::vector<Appearance> AppearanceReader::read(const Frame& frame, std::span<const Detection> detections,
                                               const ThrownLight& light) {
    constexpr float same_object_overlap = 0.3F;
    if (!picture_of(frame).pixels) return {};
    if (!same_view(std::exchange(view_, without_pixels(frame)), frame)) last_.clear();
    response_.refine();
    const bool mono = is_mono(frame);
    std::vector<Appearance> appearances(detections.size());
    std::vector<Sighting> sightings;
    for (std::size_t index = 0; index < detections.size(); ++index) {
        const Box& box = detections[index].box;
        if (detections[index].score <= 0) continue;
        const auto nearest =
            std::ranges::max_element(last_, {}, [&](const Sighting& old) { return iou(old.box, box); });
        Sighting& sighting = sightings.emplace_back(
            nearest != last_.end() && iou(nearest->box, box) > same_object_overlap ? *nearest : Sighting());
        sighting.box = box;
        const Patches before = std::exchange(sighting.patches, {});
        const std::vector<Box> hiding = boxes_before(detections[index], detections);
        const Affine to_picture = light.picture.pixels ? light.to_picture(box) : Affine();
        for (int row = 0; row < Appearance::bands; ++row) {
            const Band band = sample_band(frame, box, row, hiding, light.picture, to_picture);
            if (band.is_hidden()) continue;
            const Patch typical{median_of(band, [](const Patch& sample) { return sample.seen; }),
                                median_of(band, [](const Patch& sample) { return sample.thrown; })};
            describe(band, typical, before[row].value_or(typical).thrown, response_, mono,
                     std::span(appearances[index].features).subspan(std::size_t{Appearance::features_per_band} * row));
            sighting.patches[row] = typical;
        }
        learn_response(sighting, before, frame.exposure);
    }
    last_ = std::move(sightings);
    return appearances;
}

}  // namespace followspot
