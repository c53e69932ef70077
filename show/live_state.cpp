#include "show/live_state.h"

#include "show/cues.h"

namespace followspot {

bool is_live(std::string_view path) {
    constexpr std::array<std::string_view, 5> paths{"master.look", "master.dimmer", "master.blackout", "master.freeze",
                                                    "master.test_card"};
    return is_among(path, paths);
}

LiveState live_state_of(const Show& show) {
    const Settings& settings = show.settings;
    return {settings.look, settings.dimmer, settings.blackout, settings.freeze, settings.test_card};
}

Show with_live_state(Show show, const LiveState& live) {
    Settings& settings = show.settings;
    std::tie(settings.look, settings.dimmer, settings.blackout, settings.freeze, settings.test_card) =
        std::tie(live.cue, live.dimmer, live.blackout, live.freeze, live.test_card);
    return show;
}

Show without_live_state(Show show) {
    return with_live_state(std::move(show), {});
}

Show with_live_state_of(Show show, const Show& other) {
    LiveState live = live_state_of(other);
    live.cue = cue_among(show.looks, other);
    return with_live_state(std::move(show), live);
}

std::string cue_among(std::span<const Look> looks, const Show& show) {
    const std::size_t place = follow_cue(looks, show.looks, show.current_look());
    return place == 0 && show.settings.look.empty() ? "" : looks[place].name;
}

}  // namespace followspot
