#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace followspot {

using Dims = std::vector<std::int64_t>;

/// An n-dimensional array for working out an ONNX graph's constants at load time. Doubles hold every type that
/// matters: weights, shapes and element indices. Each function throws on arguments that do not fit.
struct Array {
    Dims dims;
    std::vector<double> values;
    bool integer = false;

    std::int64_t rank() const { return std::ssize(dims); }
    Dims integers() const;
    double scalar() const;
};

/// The product of `dims`. Throws if one is negative or the array would be too large.
std::int64_t element_count(std::span<const std::int64_t> dims);

/// `axis` as a non-negative index.
std::int64_t resolve_axis(std::int64_t axis, std::int64_t rank);

Array filled(const Dims& dims, double value);
Array integer_list(const Dims& values);
/// 0, 1, 2, ... in the given shape.
Array counting(const Dims& dims);

Array reshaped(Array array, const Dims& dims);
Array transposed(const Array& array, const Dims& order);
/// With Python's rules for negative and out-of-range bounds.
Array sliced(const Array& array, std::int64_t axis, std::int64_t start, std::int64_t end, std::int64_t step = 1);
Array gathered(const Array& array, const Array& indices, std::int64_t axis);
Array concatenated(std::span<const Array* const> parts, std::int64_t axis);
Dims broadcast_dims(const Dims& a, const Dims& b);
Array broadcast(const Array& array, const Dims& dims);
Array combined(const Array& a, const Array& b, const std::function<double(double, double)>& operation);
Array softmax(Array array, std::int64_t axis);
/// The sum along `axis`, which keeps a length of one.
Array summed(const Array& array, std::int64_t axis);

}  // namespace followspot
