#include "tests/render/render_fixture.h"

#include <cstdlib>

#include "media/still.h"

namespace followspot::test {

Rgb colour_at(const Frame& picture, Vec2 point) {
    const std::uint8_t* pixel = pixel_at(picture, {point.x / picture.size.width, point.y / picture.size.height});
    return {pixel[0], pixel[1], pixel[2]};
}

int lit_pixels(const Frame& picture, Box area) {
    int count = 0;
    for (int y = 0; y < picture.size.height; ++y) {
        for (int x = 0; x < picture.size.width; ++x) {
            const Vec2 middle{x + 0.5, y + 0.5};
            if (area.contains(middle) && brightness_at(picture, middle) > 0) ++count;
        }
    }
    return count;
}

bool same_pixels(const Frame& one, const Frame& other) {
    return std::equal(one.row(0), one.row(one.size.height), other.row(0), other.row(other.size.height));
}

void exhibit(const std::string& name, const Frame& picture) {
    if (const char* folder = std::getenv("FOLLOWSPOT_GALLERY"))
        write_png(std::filesystem::path(folder) / (name + ".png"), picture);
}

Layer RenderFixture::white(Layer layer) {
    layer.feather = 0;
    layer.parameters.try_emplace("colour", Numbers{1, 1, 1, 1});
    return layer;
}

void RenderFixture::restart(const std::filesystem::path& state_folder) {
    world->tracks.reserve(max_tracks);  // So that what `add` returns stays in place.
    painter.reset();
    looks.emplace(LoaderOptions{size, messages.notify(), state_folder});
    painter.emplace(size, *looks);
    world->framings[0].to_sensor = {{}, {1.0 / size.width, 0}, {0, 1.0 / size.height}};
}

void RenderFixture::show(std::vector<Layer> layers) {
    look_set.looks = {{.name = "trial", .layers = std::move(layers)}};
    load();
}

Track& RenderFixture::add(Vec2 centre, Vec2 box_size, Vec2 velocity) {
    const auto index = static_cast<int>(world->tracks.size());
    block->count = index + 1;
    block->items[index].box = box_around(centre, box_size);
    Track& track = world->tracks.emplace_back() = {
        .id = index + 1U, .detection = index, .size = box_size, .seen = now, .fade_in = now - 1s, .fade_out = now + 1h};
    for (int i = 0; i < std::ssize(track.path.points); ++i)
        track.path.points[i] = centre + velocity * to_seconds(i * Path::step);
    return track;
}

void RenderFixture::set_joint(Track& track, std::size_t index, Vec2 place, float confidence, Vec2 velocity) const {
    track.pose.resize(17);
    track.pose_sighting = {now, now + 1h, track.path};
    Joint& joint = track.pose[index];
    joint.confidence = confidence;
    for (int i = 0; i < std::ssize(joint.path.points); ++i)
        joint.path.points[i] = place + velocity * to_seconds(i * Path::step);
}

void RenderFixture::draw() {
    now += period;
    for (Track& track : world->tracks) {
        const Vec2 step = track.path.at(now - track.seen) - track.path.points[0];
        for (Vec2& point : track.path.points) point = point + step;
        track.seen = now;
    }
    if (move) move();
    lit = {world, ring.fill(*block, nullptr)};
    looks->step(now);
    painter->draw(lit, now, state);
}

Frame RenderFixture::next() {
    return after(period);
}

Frame RenderFixture::after(Duration time) {
    for (const TimePoint end = now + time; now < end;) draw();
    return painter->read_picture();
}

bool RenderFixture::comes_to(const std::function<bool(const Frame&)>& wanted) {
    return eventually([&] { return wanted(next()); });
}

}  // namespace followspot::test
