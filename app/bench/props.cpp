#include <ctime>
#include <opencv2/aruco.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/tracking.hpp>
#include <opencv2/video/tracking.hpp>

#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "app/bench/prop_clip.h"
#include "detect/props/flat_tracker.h"
#include "detect/props/shape_tracker.h"
#include "detect/props/tag_finder.h"

namespace followspot {
namespace {

using Shot = PropClip::Shot;
/// How far the answer's corners are from the true ones on average, in pixels. Nothing if there was no answer.
using Miss = std::optional<double>;

struct Method {
    std::string prop, name;
    std::function<Miss(const Shot&)> run;
    int every = 1;  ///< Searches are too slow to run on each frame.
    std::vector<double> times_ms, misses_px;
};

constexpr int search_every = 12;

/// Of all threads. Unlike the time on the wall it does not depend on what else the machine does.
double processor_ms() {
    return 1000.0 * std::clock() / CLOCKS_PER_SEC;
}

double distance(const Quad& a, const Quad& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]).length();
    return sum / a.size();
}

/// OpenCV has a pixel's centre at whole numbers.
Quad quad_of(const std::vector<cv::Point2f>& points) {
    Quad quad;
    std::ranges::transform(points, quad.begin(), [](cv::Point2f point) { return Vec2{point.x + 0.5, point.y + 0.5}; });
    return quad;
}

cv::Rect rect_of(const Quad& upright) {
    return {cv::Point(cvRound(upright[0].x), cvRound(upright[0].y)),
            cv::Point(cvRound(upright[2].x), cvRound(upright[2].y))};
}

cv::Mat grey(const cv::Mat& image) {
    cv::Mat result;
    cv::cvtColor(image, result, cv::COLOR_RGB2GRAY);
    return result;
}

/// A tracker of ours as it follows, as it follows under our own light, and as it searches.
void add_ours(std::vector<Method>& methods, Prop::Kind kind, const Shot& first) {
    const bool is_flat = kind == Prop::Kind::flat;
    const Quad Shot::* truth = is_flat ? &Shot::poster : &Shot::hat;
    const Prop prop{.name = is_flat ? "flat" : "shape", .kind = kind, .views = {{first.frame, first.*truth}}};
    const auto add = [&](const char* name, int every, auto run) {
        const std::shared_ptr<PropTracker> tracker = is_flat ? make_flat_tracker(prop) : make_shape_tracker(prop);
        tracker->resume(first.frame, first.*truth);
        tracker->follow(first.frame, {});
        const auto miss = [=](const Shot& shot) {
            const std::optional<PropMatch> match = run(*tracker, shot);
            return match ? Miss(distance(match->corners, shot.*truth)) : std::nullopt;
        };
        methods.push_back({prop.name, name, miss, every});
    };
    add("follow", 1, [](PropTracker& tracker, const Shot& shot) { return tracker.follow(shot.frame, {}); });
    add("follow_lit", 1, [](PropTracker& tracker, const Shot& shot) { return tracker.follow(shot.lit, shot.light); });
    add("search", search_every, [](PropTracker& tracker, const Shot& shot) { return tracker.search(shot.frame, {}); });
}

/// It filters all of the picture that it is given, so to be fair it gets only the poster's surroundings.
Method ecc(const Shot& first) {
    const cv::Rect taught = rect_of(first.poster);
    const auto shift = [](cv::Point by) { return cv::Matx33f(1, 0, by.x, 0, 1, by.y, 0, 0, 1); };
    const auto corners = [size = cv::Size2f(taught.size())](const cv::Matx33f& homography) {
        const float right = size.width - 0.5F, bottom = size.height - 0.5F;
        std::vector<cv::Point2f> points{{-0.5, -0.5}, {right, -0.5}, {right, bottom}, {-0.5, bottom}};
        cv::perspectiveTransform(points, points, homography);
        return points;
    };
    const auto run = [=, pattern = grey(first.image(taught)), last = shift(taught.tl())](const Shot& shot) mutable {
        const cv::Point margin(32, 32);
        const cv::Rect bounds = cv::boundingRect(corners(last));
        const cv::Rect near = cv::Rect(bounds.tl() - margin, bounds.br() + margin) & cv::Rect({}, shot.image.size());
        cv::Mat warp(shift(-near.tl()) * last);
        try {
            cv::findTransformECC(pattern, grey(shot.image(near)), warp, cv::MOTION_HOMOGRAPHY);
        } catch (const cv::Exception&) {
            return Miss();  // It throws when it does not converge.
        }
        last = shift(near.tl()) * cv::Matx33f(warp);
        return Miss(distance(quad_of(corners(last)), shot.poster));
    };
    return {"flat", "opencv_ecc", run};
}

Method csrt(const Shot& first) {
    const cv::Ptr<cv::Tracker> tracker = cv::TrackerCSRT::create();
    tracker->init(first.image, rect_of(first.hat));
    const auto run = [tracker](const Shot& shot) {
        cv::Rect box;
        if (!tracker->update(shot.image, box)) return Miss();
        const double left = box.x, top = box.y, right = box.br().x, bottom = box.br().y;
        return Miss(distance({Vec2{left, top}, {right, top}, {right, bottom}, {left, bottom}}, shot.hat));
    };
    return {"shape", "opencv_csrt", run};
}

/// An answer must have all the tags, and no others.
Miss miss_of(const std::vector<FoundTag>& found, const Shot& shot) {
    if (found.size() != shot.tag_corners.size()) return {};
    double sum = 0;
    for (const FoundTag& tag : found) {
        if (tag.id >= PropClip::tags) return {};
        sum += distance(tag.corners, shot.tag_corners[tag.id]);
    }
    return sum / found.size();
}

void add_tags(std::vector<Method>& methods, const Shot& first) {
    const auto follower = std::make_shared<TagFinder>(PropClip::tag_family);
    follower->find(first.frame);
    methods.push_back({"tags", "follow", [=](const Shot& shot) { return miss_of(follower->find(shot.frame), shot); }});
    const auto search = [finder = std::make_shared<TagFinder>(PropClip::tag_family),
                         source = 0U](const Shot& shot) mutable {
        // The first frame from a source is searched in full.
        Frame frame = shot.frame;
        frame.source = ++source;
        return miss_of(finder->find(frame), shot);
    };
    methods.push_back({"tags", "search", search, search_every});
    const auto aruco = [family = cv::aruco::getPredefinedDictionary(cv::aruco::DICT_APRILTAG_36h11)](const Shot& shot) {
        std::vector<std::vector<cv::Point2f>> corners;
        std::vector<int> ids;
        cv::aruco::detectMarkers(shot.image, family, corners, ids);
        std::vector<FoundTag> found(ids.size());
        for (std::size_t i = 0; i < ids.size(); ++i) found[i] = {ids[i], quad_of(corners[i])};
        return miss_of(found, shot);
    };
    methods.push_back({"tags", "opencv_aruco", aruco});
}

Json row_of(const Method& method) {
    const Summary times = summarise_samples(method.times_ms);
    const std::vector<double>& misses = method.misses_px;
    return {{"prop", method.prop},
            {"method", method.name},
            {"p50_ms", rounded(times.p50_ms, 2)},
            {"p99_ms", rounded(times.p99_ms, 2)},
            {"frames", times.count},
            {"found", misses.size()},
            {"error_px", misses.empty() ? Json() : Json(rounded(cv::mean(misses)[0], 2))}};
}

}  // namespace

void bench_props(const Settings&, const BenchOptions& options, const Notify&) {
    constexpr double default_seconds = 4;
    const int frames = cvRound((options.seconds > 0 ? options.seconds : default_seconds) * PropClip::rate_hz);
    cv::setNumThreads(1);
    const PropClip clip;
    const Shot first = clip.shot(0);
    std::vector<Method> methods;
    add_ours(methods, Prop::Kind::flat, first);
    methods.push_back(ecc(first));
    add_ours(methods, Prop::Kind::shape, first);
    methods.push_back(csrt(first));
    add_tags(methods, first);

    // They take turns on each frame, so that all meet the same state of the machine.
    for (int number = 1; number <= frames; ++number) {
        const Shot shot = clip.shot(number);
        for (Method& method : methods) {
            if ((number - 1) % method.every != 0) continue;
            const double start_ms = processor_ms();
            const Miss miss = method.run(shot);
            method.times_ms.push_back(processor_ms() - start_ms);
            if (miss) method.misses_px.push_back(*miss);
        }
    }
    Json result{{"cpu", processor_name()},
                {"opencv", cv::getVersionString()},
                {"size", text(first.image.cols, "x", first.image.rows)},
                {"clock", "processor time, on one thread"}};
    for (const Method& method : methods) result["rows"].push_back(row_of(method));
    print_result(result, options.json, {"prop", "method", "p50_ms", "p99_ms", "frames", "found", "error_px"});
}

}  // namespace followspot
