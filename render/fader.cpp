#include "render/fader.h"

#include <algorithm>

namespace followspot {

std::span<const Fader::Share> Fader::advance(const Prepared& prepared, bool stage_is_empty, Duration elapsed) {
    empty_for_ = stage_is_empty ? empty_for_ + elapsed : Duration::zero();
    const bool idle = prepared.idle != nullptr && stage_is_empty && empty_for_ >= prepared.idle_after;
    const PreparedLook* wanted = idle ? prepared.idle : prepared.current;
    if (wanted == nullptr) return {};

    for (Share& share : shares_) {
        const auto found = std::ranges::find(prepared.looks, share.id, &PreparedLook::id);
        share = found != prepared.looks.end() ? Share{found->get(), share.id, share.progress} : Share();
    }
    auto* incoming = std::ranges::find(shares_, wanted, &Share::look);
    if (incoming == shares_.end()) {
        incoming = std::ranges::min_element(shares_, {}, &Share::progress);
        *incoming = {wanted, wanted->id};
    }
    double others = 0;
    for (const Share& share : shares_) others += &share != incoming ? share.progress : 0;
    const bool cut = others == 0 || wanted->fade <= Duration::zero();
    incoming->progress = cut ? 1 : std::min(1.0, incoming->progress + ratio(elapsed, wanted->fade));

    double total = 0;
    for (Share& share : shares_) {
        if (&share != incoming && others > 0) share.progress *= (1 - incoming->progress) / others;
        // Eased, because the eye is most sensitive at the dark end of a fade.
        share.weight = share.progress * share.progress * (3 - 2 * share.progress);
        total += share.weight;
    }
    for (Share& share : shares_) share.weight /= total;
    return {shares_.begin(),
            std::ranges::partition(shares_, [](const Share& share) { return share.weight > 0; }).begin()};
}

}  // namespace followspot
