#pragma once

// OSCQuery: what OSC can set, as a tree of JSON over HTTP. It only reads.

#include <memory>

#include "core/error.h"
#include "io/input.h"

namespace followspot {

/// The fields and layers of later cues are left out of the tree.
inline constexpr std::size_t most_queried_looks = 100;

struct QueryAnswer {
    unsigned status = 200;  ///< As in HTTP.
    std::string json;
};

/// For the node at this OSC address, or one of its attributes.
QueryAnswer answer_query(Show show, const ShaderInputs& inputs, std::string_view address, const std::string& attribute);

/// On `network.oscquery_port`. Throws if the port cannot be had.
std::unique_ptr<Input> serve_oscquery(const Settings& settings, const Notify& notify);

}  // namespace followspot
