#include "core/text.h"
#include "io/sink.h"

namespace followspot {

extern const SinkType osc_sink, tuio_sink;

std::unique_ptr<Sink> make_sink(std::string_view address, const Notify& notify) {
    std::string known;
    for (const SinkType* type : {&osc_sink, &tuio_sink}) {
        const std::string start = text(type->scheme, "://");
        if (lower_case(address).starts_with(start))
            return type->make(parse_destination(address.substr(start.size())), notify);
        known += text(known.empty() ? "" : " or ", start);
    }
    fail(excerpt(address), " must start with ", known);
}

}  // namespace followspot
