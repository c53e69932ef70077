#include "app/kiosk/projector.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.h"

namespace followspot {

std::optional<DisplayInfo> ProjectorChoice::choose(std::span<const DisplayInfo> displays, const std::string& setting) {
    if (std::exchange(setting_, setting) != setting) held_ = lower_case(setting) == window_display ? "" : setting;
    std::vector<DisplayInfo> all_on(displays.begin(), displays.end());
    for (DisplayInfo& display : all_on) display.on = true;

    std::optional<DisplayInfo> chosen = pick_projector(all_on, held_);
    if (held_.empty() && chosen) held_ = identity_of(*chosen, displays);
    if (!std::ranges::all_of(all_on, is_ghost)) std::erase_if(all_on, is_ghost);
    if (held_.empty() && all_on.size() == 1) chosen = all_on[0];
    if (chosen) chosen = *std::ranges::find(displays, chosen->connector, &DisplayInfo::connector);

    const std::string news = chosen ? text("the projector is ", describe(*chosen))
                                    : text("waiting for ", held_.empty() ? "a display" : "the display ", held_);
    if (std::exchange(said_, news) != news) notify_(chosen ? Severity::info : Severity::warning, news);
    return chosen;
}

std::vector<std::optional<DisplayInfo>> further_projectors(std::span<const DisplayInfo> displays,
                                                           const DisplayInfo* first,
                                                           std::vector<std::string> settings) {
    std::vector<std::optional<DisplayInfo>> projectors(settings.size());
    std::vector<DisplayInfo> all_on(displays.begin(), displays.end());
    for (DisplayInfo& display : all_on) display.on = true;
    settings.insert(settings.begin(), first != nullptr ? first->connector : std::string(no_display));
    try {
        settings = assign_displays(all_on, std::move(settings), true);
    } catch (const Error&) {
        return projectors;  // The engine says what is wrong.
    }
    for (std::size_t index = 0; index < projectors.size(); ++index) {
        const std::string& name = settings[index + 1];
        if (name == window_display || name == no_display) continue;
        if (const std::optional<DisplayInfo> found = pick_projector(all_on, name))
            projectors[index] = *std::ranges::find(displays, found->connector, &DisplayInfo::connector);
    }
    return projectors;
}

std::vector<std::string> switch_on_command(const DisplayInfo& projector, std::span<const DisplayInfo> displays,
                                           double rate_hz, bool bare) {
    const DisplayInfo* rightmost = nullptr;
    bool mirrored = false;
    for (const DisplayInfo& other : displays) {
        if (!other.on || other.connector == projector.connector) continue;
        mirrored = mirrored || (other.left == projector.left && other.top == projector.top);
        if (rightmost == nullptr || other.left + other.size.width > rightmost->left + rightmost->size.width)
            rightmost = &other;
    }
    const double wanted_hz = rate_hz > 0 ? std::min(rate_hz, projector.fastest_hz) : projector.fastest_hz;
    const bool too_slow = projector.refresh_hz < wanted_hz - 1;
    if (projector.on && !(bare && (mirrored || too_slow))) return {};

    std::vector<std::string> words{"xrandr", "--output", projector.connector, "--mode",
                                   text(projector.size.width, "x", projector.size.height)};
    if (wanted_hz > 0) words.insert(words.end(), {"--rate", fixed(wanted_hz, 2)});
    if (rightmost != nullptr && (!projector.on || mirrored))
        words.insert(words.end(), {"--right-of", rightmost->connector});
    return words;
}

}  // namespace followspot
