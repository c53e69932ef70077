#include <algorithm>

#include "core/text.h"
#include "io/sink.h"
#include "show/parameter.h"

namespace followspot {

extern const SinkType osc_sink, tuio_sink, psn_sink, stage_sink, adm_sink;

namespace {

void take_option(const std::string& key, const std::string& value, SinkAddress& address) {
    using enum Parameter::Kind;
    const auto within = [&](double lowest, double highest) {
        return std::get<double>(Parameter{.lowest = lowest, .highest = highest}.checked(value));
    };
    if (key == "ahead_ms") address.ahead = from_ms(within(0, 1000));
    if (key == "rate") address.rate_hz = within(1, 250);
    if (key == "reach_m") address.reach_m = within(0.01, 1000);
    if (key == "via") address.via = local_endpoint(value, 0).host();
    if (key == "joints") address.with_joints = std::get<bool>(Parameter{.kind = toggle}.checked(value));
    if (key == "z")
        address.z_upstage =
            value_text(Parameter{.kind = choice, .choices = {"downstage", "upstage"}}.checked(value)) == "upstage";
}

SinkAddress parse_after_scheme(const SinkType& type, std::string_view rest) {
    const std::size_t mark = rest.find('?');
    SinkAddress address{parse_destination(rest.substr(0, mark))};
    if (mark == std::string_view::npos) return address;
    const std::vector<std::string> known = items_of(type.options);
    for (const std::string& option : items_of(rest.substr(mark + 1), '&')) {
        const std::size_t sign = option.find('=');
        const std::string key = lower_case(trimmed(option.substr(0, sign)));
        if (std::ranges::count(known, key) == 0)
            fail(type.scheme, ":// has no option ", excerpt(key), known.empty() ? "" : "; it has ", type.options);
        about(key, [&] { take_option(key, sign == std::string::npos ? "" : option.substr(sign + 1), address); });
    }
    return address;
}

}  // namespace

std::pair<const SinkType*, SinkAddress> parse_sink_address(std::string_view address) {
    std::string known;
    for (const SinkType* type : {&osc_sink, &tuio_sink, &psn_sink, &stage_sink, &adm_sink}) {
        const std::string start = text(type->scheme, "://");
        if (lower_case(address).starts_with(start))
            return {type, parse_after_scheme(*type, address.substr(start.size()))};
        known += text(known.empty() ? "" : " or ", start);
    }
    fail(excerpt(address), " must start with ", known);
}

std::unique_ptr<Sink> make_sink(std::string_view address, const Settings& settings, const Notify& notify) {
    const auto [type, parsed] = parse_sink_address(address);
    return type->make(parsed, settings, notify);
}

}  // namespace followspot
