#include "media/blank_source.h"

#include <thread>

namespace followspot {
namespace {

class BlankSource final : public Source {
public:
    std::optional<Frame> next() override {
        std::this_thread::sleep_until(frame_.exposure + 33ms);
        frame_.exposure = Clock::now();
        return frame_;
    }

private:
    /// The tracker thinks in the pixels of a usual camera.
    static constexpr Size size{640, 360};

    Frame frame_ = make_frame(size, 1, std::vector<std::uint8_t>(std::size_t{size.width} * size.height));
};

}  // namespace

std::unique_ptr<Source> open_blank_source() {
    return std::make_unique<BlankSource>();
}

}  // namespace followspot
