#include "detect/props/flat_face.h"

namespace followspot::flat {

std::unique_ptr<Face> make_blank_face(const PropView& /*view*/) {
    return nullptr;
}

}  // namespace followspot::flat
