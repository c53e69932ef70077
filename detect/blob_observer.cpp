// Finds what is bright: markers and reflective props under an infrared camera.

#include <opencv2/core.hpp>

#include "detect/patches.h"
#include "show/observer_type.h"

namespace followspot {
namespace {

class BlobObserver final : public FrameObserver {
public:
    explicit BlobObserver(const ObserverRequest& request)
        : FrameObserver(request.name, "bright blobs", {"blob"}), level_(request.settings.blob_level) {}

private:
    std::vector<Detection> find(const Frame& frame, const ObserverLinks& /*links*/) override {
        constexpr int least_pixels = 4;
        return patches_of(grey_of(frame) > 255 * level_, frame.size, least_pixels);
    }

    double level_;
};

}  // namespace

extern const ObserverType blob_observer{
    .name = "blobs", .label = "Bright blobs", .make = make_observer<BlobObserver>, .settings = {"detect.blob_level"}};

}  // namespace followspot
