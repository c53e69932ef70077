#pragma once

#include <string_view>

namespace followspot::test {

/// Imports bytes as a Darknet cfg if they start like one, and else as ONNX, and plans the result.
/// A refusal is fine; anything else that goes wrong is a fault.
void try_importing(std::string_view bytes);

}  // namespace followspot::test
