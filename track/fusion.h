#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/time.h"
#include "world/detection.h"
#include "world/pinhole_model.h"

namespace followspot {

/// The people that one camera found in one image, in the pixels of its lens.
struct CameraBoxes {
    std::size_t camera = 0;
    std::vector<Box> boxes;
};

struct FusedPerson {
    std::uint32_t id = 0;
    Vec2 place;     ///< On the floor, in metres.
    Vec2 velocity;  ///< In metres a second.
    double height_m = 0;
    /// The boxes of the last update that were theirs: each image's place in the list, and the box's in that image.
    std::vector<std::pair<std::size_t, std::size_t>> boxes;
};

/// Joins several cameras' boxes into people on the floor, each with one identity. Every camera counts by how well it
/// has agreed with the others. It uses nothing from the future, and reads no clock. One thread at a time.
class Fusion {
public:
    explicit Fusion(std::vector<PinholeModel> cameras);
    Fusion(const Fusion&) = delete;
    Fusion& operator=(const Fusion&) = delete;
    ~Fusion();

    /// Takes the images that were exposed at this time: one camera's, or several if they run in step. A camera that is
    /// left out says nothing, and one with no boxes says that it sees nobody.
    void update(std::span<const CameraBoxes> images, TimePoint exposure);

    /// As of the last update, by identity.
    std::vector<FusedPerson> people() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace followspot
