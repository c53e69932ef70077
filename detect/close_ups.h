#pragma once

#include <deque>

#include "world/observation.h"

namespace followspot {

/// Plans a second look at each person, in a crop that fills the network's input, and puts the finer boxes and masks
/// that come of it in the place of the whole image's. One thread at a time.
class CloseUps {
public:
    static constexpr std::size_t most = 8;

    /// `class_id` is the class that deserves them, or negative for all.
    CloseUps(Size input, int class_id) : input_(input), class_id_(class_id) {}

    /// Takes what was found in a whole image, with its masks.
    void begin(Observation whole);
    bool has_next() const { return !subjects_.empty(); }

    /// The picture to run the network on. Its result must go to `take`.
    Frame next();
    void take(const DetectionBlock& found);

    /// The observation as it now is. Any close-ups that are left are not made.
    Observation finish();

private:
    struct Subject {
        Detection expected;
        int index = -1;  ///< In the observation. Negative for one that was seen in the frame before, but not in this.
        Box crop{};
    };

    void add_subject(const Detection& expected, int index, const Box& reach);

    Size input_;
    int class_id_;
    Observation observation_;
    std::deque<Subject> subjects_;
    Vec2 scale_;  ///< The frame's pixels for each of the crop's.
    std::vector<Detection> seen_, seen_before_;
};

}  // namespace followspot
