#pragma once

namespace followspot {

struct Activation {
    enum class Kind { none, leaky, sigmoid, silu, mish, hard_swish, relu6 };
    Kind kind = Kind::none;
    float slope = 0;  ///< Of `leaky` below zero. A slope of zero is ReLU.

    bool is_none() const { return kind == Kind::none; }
};

}  // namespace followspot
