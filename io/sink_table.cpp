#include "core/text.h"
#include "io/sink.h"

namespace followspot {

extern const SinkType osc_sink, tuio_sink;

std::pair<const SinkType*, Destination> parse_sink_address(std::string_view address) {
    std::string known;
    for (const SinkType* type : {&osc_sink, &tuio_sink}) {
        const std::string start = text(type->scheme, "://");
        if (lower_case(address).starts_with(start)) return {type, parse_destination(address.substr(start.size()))};
        known += text(known.empty() ? "" : " or ", start);
    }
    fail(excerpt(address), " must start with ", known);
}

std::unique_ptr<Sink> make_sink(std::string_view address, const Notify& notify) {
    const auto [type, destination] = parse_sink_address(address);
    return type->make(destination, notify);
}

}  // namespace followspot
