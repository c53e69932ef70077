#include "app/console/thumbnails.h"

#include <algorithm>
#include <utility>

#include "app/console/cue_painter.h"
#include "app/console/widgets.h"
#include "render/look_loader.h"
#include "show/effect.h"
#include "sim/synthetic_dancers.h"

namespace followspot {
namespace {

/// The made-up dancers have no names and are in no zone, so each layer lights both.
Look for_anyone(const Look& look) {
    Look plain{.name = "thumbnail", .fade_s = 0, .background = look.background, .layers = look.layers};
    for (Layer& layer : plain.layers) {
        layer.classes = layer.performers = layer.zone = "";
        layer.min_size = layer.max_size = 0;
    }
    return plain;
}

QString key_of(const Look& look) {
    std::string key = value_text(std::vector(look.background.begin(), look.background.end()));
    for (const Layer& layer : look.layers) {
        for (const Member<Layer>& member : layer_fields()) key += "\n" + value_text(member.get(layer));
        for (const auto& [name, value] : layer.parameters) key += "\n" + name + "=" + value_text(value);
    }
    return QString::fromStdString(key);
}

}  // namespace

QImage Thumbnails::of(const Look& look) {
    // More than fit on a screen. When a slider is dragged or a long list is scrolled, the oldest are no longer wanted.
    constexpr std::size_t most_waiting = 100;
    const Look plain = for_anyone(look);
    const QString key = key_of(plain);
    if (const QImage* known = drawn_[key]) {
        // What is still in sight goes before what was asked for once.
        waiting_.with([&](std::deque<Job>& jobs) {
            if (const auto job = std::ranges::find(jobs, key, &Job::key); job != jobs.end())
                std::rotate(job, job + 1, jobs.end());
        });
        return *known;
    }
    QImage black(size.width, size.height, QImage::Format_RGB32);
    black.fill(Qt::black);
    if (!enabled_) return black;
    drawn_.insert(key, new QImage(black));
    waiting_.with([&](std::deque<Job>& jobs) {
        jobs.push_back({key, plain});
        if (jobs.size() <= most_waiting) return;
        drawn_.remove(jobs.front().key);
        jobs.pop_front();
    });
    if (thread_) return black;
    thread_.emplace("thumbnails", Worker::Urgency::background, [this](const Worker::Repeat& repeat) {
        std::optional<CuePainter> painter;
        TimePoint photon = Clock::now();
        repeat([&] { step(painter, photon); });
    });
    return black;
}

QImage Thumbnails::of(Layer layer) {
    if (effect_named(layer.content).reads_file())
        layer = {.shape = "output", .content = layer.content, .file = layer.file, .parameters = layer.parameters};
    layer.enabled = true;
    return of(Look{.layers = {std::move(layer)}});
}

void Thumbnails::collect() {
    for (const Job& job : done_.with([](std::deque<Job>& jobs) { return std::exchange(jobs, {}); })) {
        drawn_.insert(job.key, new QImage(qimage_of(job.picture).convertToFormat(QImage::Format_RGB32)));
        ++revision_;
    }
}

void Thumbnails::step(std::optional<CuePainter>& painter, TimePoint& photon) {
    // Long enough for trails and sparks to have spread.
    constexpr int frames = 10;
    constexpr Size camera{640, 360};
    constexpr Duration interval = 100ms, patience = 30s;
    std::this_thread::sleep_for(20ms);
    std::optional<Job> job = waiting_.with([](std::deque<Job>& jobs) {
        std::optional<Job> newest;
        if (jobs.empty()) return newest;
        newest = std::move(jobs.back());
        jobs.pop_back();
        return newest;
    });
    if (!job) return;
    if (!painter) painter.emplace(size);
    LookLoader& loader = painter->loader();
    loader.offer({.looks = {job->look}, .class_names = {"person"}});
    for (const TimePoint end = Clock::now() + patience; loader.is_loading() && Clock::now() < end;) {
        painter->load();
        std::this_thread::sleep_for(2ms);
    }
    static const SyntheticDancers dancers(2, camera);
    const auto world = std::make_shared<WorldState>();
    // What the last look left behind has gone by then.
    photon += 1min;
    painter->draw({}, photon);
    for (int frame = 0; frame < frames; ++frame) {
        photon += interval;
        dancers.track(to_seconds(frame * interval), photon, *world);
        dancers.outline(to_seconds(frame * interval), *world);
        // They dance on the spot, and many looks show only what moves. So they are carried in from the left, in an arc.
        const double to_go = 1 - (frame + 1.0) / frames;
        Affine& placing = world->framings.front().to_sensor;
        placing = {{0.27 - 0.6 * to_go, 0.15 + 0.5 * to_go * (1 - 2 * to_go)},
                   Vec2{0.7 / camera.width, 0},
                   Vec2{0, 0.7 / camera.height}};
        job->picture = painter->draw({world}, photon);
        painter->load();
    }
    // A clip that is no longer shown need not stay open.
    loader.offer({.looks = {{.name = "none"}}});
    painter->load();
    done_.with([&](std::deque<Job>& jobs) { jobs.push_back(std::move(*job)); });
}

}  // namespace followspot
