#include "detect/model/array.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.h"

namespace followspot {
namespace {

constexpr std::int64_t max_elements = 1 << 26;
constexpr std::size_t max_rank = 8;

Dims steps_of(const Dims& dims) {
    Dims steps(dims.size(), 1);
    for (std::size_t i = dims.size(); i-- > 1;) steps[i - 1] = steps[i] * dims[i];
    return steps;
}

/// Copies the elements met by walking `dims` from `offset`, moving by `steps` along each axis.
Array walk(const Array& array, const Dims& dims, const Dims& steps, std::int64_t offset) {
    Array result = filled(dims, 0);
    result.integer = array.integer;
    Dims index(dims.size());
    for (double& value : result.values) {
        value = array.values[offset];
        for (std::size_t axis = dims.size(); axis-- > 0;) {
            offset += steps[axis];
            if (++index[axis] < dims[axis]) break;
            offset -= steps[axis] * dims[axis];
            index[axis] = 0;
        }
    }
    return result;
}

/// An array seen as [outer][length][inner] around one axis.
struct Around {
    std::int64_t axis, outer, length, inner;

    Around(const Array& array, std::int64_t any_axis)
        : axis(resolve_axis(any_axis, array.rank())),
          outer(element_count(std::span(array.dims).first(axis))),
          length(array.dims[axis]),
          inner(element_count(std::span(array.dims).subspan(axis + 1))) {}

    /// Calls `visit` with the index of the first element of each line along the axis.
    template <typename Visit>
    void each_line(Visit visit) const {
        for (std::int64_t line = 0; line < outer * inner; ++line) visit(line / inner * length * inner + line % inner);
    }
};

}  // namespace

Dims Array::integers() const {
    constexpr double far = 1e15;  // Stands in for the "to the end" of a slice.
    Dims result;
    for (const double value : values)
        result.push_back(std::isnan(value) ? 0 : static_cast<std::int64_t>(std::clamp(value, -far, far)));
    return result;
}

double Array::scalar() const {
    if (values.size() != 1) fail("expected one value, not ", values.size());
    return values[0];
}

std::int64_t element_count(std::span<const std::int64_t> dims) {
    if (dims.size() > max_rank) fail("a tensor has more than ", max_rank, " dimensions");
    std::int64_t bound = 1;  // Counts an empty side as one, so that the other sides of an empty array are checked too.
    for (const std::int64_t side : dims) {
        bound *= std::clamp<std::int64_t>(side, 1, max_elements + 1);
        if (side < 0 || bound > max_elements)
            fail("a tensor has a negative side or more than ", max_elements, " values");
    }
    return std::ranges::count(dims, 0) > 0 ? 0 : bound;
}

std::int64_t resolve_axis(std::int64_t axis, std::int64_t rank) {
    if (axis < -rank || axis >= rank) fail("index ", axis, " is out of range");
    return axis < 0 ? axis + rank : axis;
}

Array filled(const Dims& dims, double value) {
    return {dims, std::vector<double>(element_count(dims), value)};
}

Array integer_list(const Dims& values) {
    return {{std::ssize(values)}, {values.begin(), values.end()}, true};
}

Array counting(const Dims& dims) {
    Array result = filled(dims, 0);
    std::iota(result.values.begin(), result.values.end(), 0.0);
    return result;
}

Array reshaped(Array array, const Dims& dims) {
    if (element_count(dims) != std::ssize(array.values))
        fail("the new shape does not hold its ", array.values.size(), " values");
    array.dims = dims;
    return array;
}

Array transposed(const Array& array, const Dims& order) {
    if (!std::ranges::is_permutation(order, counting({array.rank()}).integers()))
        fail("its order of axes is not valid");
    const Dims old_steps = steps_of(array.dims);
    Dims dims, steps;
    for (const std::int64_t axis : order) {
        dims.push_back(array.dims[axis]);
        steps.push_back(old_steps[axis]);
    }
    return walk(array, dims, steps, 0);
}

Array sliced(const Array& array, std::int64_t axis, std::int64_t start, std::int64_t end, std::int64_t step) {
    if (step == 0) fail("its step is zero");
    axis = resolve_axis(axis, array.rank());
    const std::int64_t length = array.dims[axis], back = step < 0 ? 1 : 0;
    step = std::clamp(step, -length - 1, length + 1);
    const auto bound = [&](std::int64_t index) {
        return std::clamp(index < 0 ? index + length : index, -back, length - back);
    };
    Dims dims = array.dims, steps = steps_of(array.dims);
    dims[axis] = std::max<std::int64_t>(0, (bound(end) - bound(start) + step + 2 * back - 1) / step);
    const std::int64_t offset = bound(start) * steps[axis];
    steps[axis] *= step;
    return walk(array, dims, steps, offset);
}

Array gathered(const Array& array, const Array& indices, std::int64_t axis) {
    const Around around(array, axis);
    Dims dims = array.dims;
    dims.insert(dims.erase(dims.begin() + around.axis), indices.dims.begin(), indices.dims.end());
    Array result = filled(dims, 0);
    result.integer = array.integer;
    auto out = result.values.begin();
    const Dims chosen = indices.integers();
    for (std::int64_t outer = 0; outer < around.outer; ++outer) {
        for (const std::int64_t index : chosen) {
            out = std::copy_n(
                array.values.begin() + (outer * around.length + resolve_axis(index, around.length)) * around.inner,
                around.inner, out);
        }
    }
    return result;
}

Array concatenated(std::span<const Array* const> parts, std::int64_t axis) {
    const Around around(*parts[0], axis);
    Dims dims = parts[0]->dims;
    std::int64_t length = 0;
    for (const Array* part : parts) {
        if (part->rank() == parts[0]->rank()) dims[around.axis] = part->dims[around.axis];
        if (part->dims != dims) fail("its inputs have different shapes");
        length += dims[around.axis];
    }
    dims[around.axis] = length;
    Array result = filled(dims, 0);
    result.integer = parts[0]->integer;
    auto out = result.values.begin();
    for (std::int64_t outer = 0; outer < around.outer; ++outer) {
        for (const Array* part : parts) {
            const std::int64_t run = part->dims[around.axis] * around.inner;
            out = std::copy_n(part->values.begin() + outer * run, run, out);
        }
    }
    return result;
}

Dims broadcast_dims(const Dims& a, const Dims& b) {
    Dims result = a.size() >= b.size() ? a : b;
    const Dims& shorter = a.size() >= b.size() ? b : a;
    for (std::size_t i = 0; i < shorter.size(); ++i) {
        std::int64_t& side = result[result.size() - shorter.size() + i];
        if (side != shorter[i] && side != 1 && shorter[i] != 1) fail("its inputs have different shapes");
        if (side == 1) side = shorter[i];
    }
    return result;
}

Array broadcast(const Array& array, const Dims& dims) {
    const Dims full = broadcast_dims(array.dims, dims);
    if (full == array.dims) return array;
    Dims steps = steps_of(array.dims);
    for (std::size_t i = 0; i < steps.size(); ++i) steps[i] *= array.dims[i] == 1 ? 0 : 1;
    steps.insert(steps.begin(), full.size() - steps.size(), 0);
    return walk(array, full, steps, 0);
}

Array combined(const Array& a, const Array& b, const std::function<double(double, double)>& operation) {
    Array result = broadcast(a, b.dims);
    std::ranges::transform(result.values, broadcast(b, result.dims).values, result.values.begin(), operation);
    result.integer = a.integer && b.integer;
    return result;
}

Array softmax(Array array, std::int64_t axis) {
    // The values are a probe's, which are small, so the exponentials need no shift.
    for (double& value : array.values) value = std::exp(value);
    return combined(array, summed(array, axis), std::divides());
}

Array summed(const Array& array, std::int64_t axis) {
    const Around around(array, axis);
    Dims dims = array.dims;
    dims[around.axis] = 1;
    Array result = filled(dims, 0);
    auto out = result.values.begin();
    around.each_line([&](std::int64_t first) {
        for (std::int64_t i = 0; i < around.length; ++i) *out += array.values[first + i * around.inner];
        ++out;
    });
    return result;
}

}  // namespace followspot
