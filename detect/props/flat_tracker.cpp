#include "detect/props/flat_tracker.h"

#include <algorithm>

#include "core/error.h"
#include "detect/props/flat_face.h"

namespace followspot {
namespace {

using namespace flat;

/// A board with only a small print has two: the print says which way up it is, and the edges where its corners are.
std::vector<std::unique_ptr<Face>> make_faces(const PropView& view) {
    constexpr double least_side_px = 16;
    if (!view.picture.pixels) fail("the prop has no picture; teach it again");
    if (!std::ranges::all_of(view.corners, [&](Vec2 corner) {
            const Size size = view.picture.size;
            return corner.x >= 0 && corner.y >= 0 && corner.x <= size.width && corner.y <= size.height;
        }))
        fail("a corner lies outside the picture; hold the prop so that the camera sees all of it");
    if (const Vec2 sides = sides_of(view.corners); std::min(sides.x, sides.y) < least_side_px)
        fail("the prop is too small in the picture; bring it closer to the camera, or zoom in");
    if (!is_plausible(view.corners))
        fail("the corners cross, or do not outline a flat face; click them clockwise from the prop's top left");
    std::vector<std::unique_ptr<Face>> faces;
    if (auto printed = make_printed_face(view)) faces.push_back(std::move(printed));
    if (faces.empty() || !faces[0]->needs_no_help()) faces.push_back(make_blank_face(view));
    std::erase(faces, nullptr);
    if (faces.empty())
        fail(
            "there is no print inside these corners and no clear edge along them; click the prop's own corners, "
            "hold it against a lighter or darker background, or put a tag on it");
    return faces;
}

class FlatTracker final : public PropTracker {
public:
    explicit FlatTracker(const Prop& prop) {
        if (prop.views.empty()) fail("the prop has no picture; teach it again");
        for (const PropView& view : prop.views) {
            for (std::unique_ptr<Face>& face : make_faces(view)) {
                faces_.push_back(std::move(face));
                taught_places_.push_back(place_of(view.corners));
            }
            least_side_px_ = std::min(least_side_px_, std::sqrt(area_of(view.corners)));
        }
    }

    std::optional<PropMatch> follow(const Frame& frame, const ProjectedLight& light) override {
        if (!motion_ || !frame.pixels) return std::nullopt;
        const Homography start = place_of(motion_->predicted(frame.exposure));
        const auto align = [&](std::size_t face, const Homography& from, Prior prior) {
            // A change of the room's light may be why the prop was not where it should be.
            UnlitFrame unlit(frame, light, from, {light_.gain, light_.colour, prior != Prior::close});
            return faces_[face]->align(unlit, from, prior);
        };
        std::optional<Alignment> found;
        if (motion_->misses == 0) found = align(face_, start, Prior::close);
        if (!found) found = align(face_, place_of(motion_->coasted(frame.exposure)), Prior::rough);

        // The other views take turns while this one does poorly. Nothing says which of them a search has found.
        constexpr double good_confidence = 0.6, clearly_better = 0.1;
        const std::size_t others =
            motion_->is_resumed ? faces_.size() - 1 : std::min<std::size_t>(faces_.size() - 1, 1);
        for (std::size_t i = 0; i < others && !(found && found->confidence >= good_confidence); ++i) {
            do other_face_ = (other_face_ + 1) % faces_.size();
            while (other_face_ == face_);
            const auto other =
                found ? align(other_face_, found->place, Prior::close) : align(other_face_, start, Prior::rough);
            if (other && (!found || other->confidence > found->confidence + clearly_better))
                std::tie(found, face_) = std::pair(other, other_face_);
        }

        if (!found) {
            constexpr int most_misses = 15;
            motion_->is_resumed = false;
            if (++motion_->misses > most_misses) motion_.reset();
            return std::nullopt;
        }
        light_ = {found->light.gain ? found->light.gain : light_.gain, found->light.colour};
        motion_->update(corners_of(found->place), frame.exposure);
        return PropMatch{motion_->corners, static_cast<float>(found->confidence)};
    }

    std::optional<PropMatch> search(const Frame& frame, const ProjectedLight& light) const override {
        constexpr double sure = 0.85;
        if (!frame.pixels) return std::nullopt;
        std::optional<Alignment> best;
        const auto settles_it = [&](const Face& face, const Homography& start) {
            if (!is_plausible(corners_of(start))) return false;
            UnlitFrame unlit(frame, light, start, {});
            const std::optional<Alignment> found = face.align(unlit, start, Prior::guess);
            if (found && (!best || found->confidence > best->confidence)) best = found;
            return best && best->confidence >= sure;
        };
        bool is_settled = false;
        for (std::size_t i = 0; i < faces_.size() && !is_settled; ++i)
            is_settled = settles_it(*faces_[i], taught_places_[i]);
        if (!is_settled) {
            Overview overview(frame, light, least_side_px_);
            for (std::size_t i = 0; i < faces_.size() && !is_settled; ++i) {
                if (best && settles_it(*faces_[i], Homography(best->place))) break;
                for (const Homography& start : faces_[i]->candidates(overview))
                    is_settled = is_settled || settles_it(*faces_[i], start);
            }
        }
        if (!best) return std::nullopt;
        return PropMatch{corners_of(best->place), static_cast<float>(best->confidence)};
    }

    void resume(const Frame& frame, const Quad& corners) override {
        motion_.reset();
        light_.colour.reset();
        if (is_plausible(corners)) motion_ = Motion{corners, frame.exposure};
    }

private:
    /// Constant velocity of the corners.
    struct Motion {
        Quad corners;
        TimePoint time;
        Quad step{};  ///< What the corners moved by in `period`.
        Duration period{};
        int misses = 0;
        bool is_resumed = true;

        Quad moved_on(TimePoint now, double share) const {
            constexpr double most_steps = 3;
            const double steps = period > Duration::zero() ? (now - time) / (1.0 * period) : 1 + misses;
            Quad result;
            for (std::size_t i = 0; i < 4; ++i)
                result[i] = corners[i] + step[i] * (share * std::clamp(steps, 0.0, most_steps));
            return is_plausible(result) ? result : corners;
        }
        Quad predicted(TimePoint now) const { return moved_on(now, 0.9); }
        /// Halfway between having stopped and having gone on.
        Quad coasted(TimePoint now) const { return moved_on(now, 0.5); }

        void update(const Quad& seen, TimePoint now) {
            Quad moved;
            for (std::size_t i = 0; i < 4; ++i) moved[i] = seen[i] - corners[i];
            // Changes of shape are the noisiest part of the motion, so less of them is carried on.
            const Vec2 shift = (moved[0] + moved[1] + moved[2] + moved[3]) * 0.25;
            const Vec2 twist = (moved[0] - moved[1] + moved[2] - moved[3]) * 0.25;
            for (std::size_t i = 0; i < 4; ++i)
                moved[i] = shift + (moved[i] - shift - twist * (i % 2 == 0 ? 1 : -1)) * 0.7;
            *this = {seen, now, moved, now - time, 0, false};
        }
    };

    // `search` reads only these three, which never change.
    std::vector<std::unique_ptr<const Face>> faces_;
    std::vector<Homography> taught_places_;
    double least_side_px_ = max_image_side;

    std::optional<Motion> motion_;
    LightMemory light_;
    std::size_t face_ = 0, other_face_ = 0;
};

}  // namespace

std::unique_ptr<PropTracker> make_flat_tracker(const Prop& prop) {
    return std::make_unique<FlatTracker>(prop);
}

}  // namespace followspot
