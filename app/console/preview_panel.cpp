#include <algorithm>

#include "app/console/panels.h"
#include "app/console/picture_view.h"
#include "app/console/preview.h"
#include "app/console/widgets.h"
#include "show/cues.h"
#include "show/surfaces.h"

namespace followspot {
namespace {

bool has_persisting_layer(const Look& cue) {
    return std::ranges::any_of(cue.layers, &Layer::persist);
}

/// Whether an edit of this cue can show at once.
bool reaches_stage(const ConsoleModel& console, std::size_t place) {
    const Look& cue = console.show().looks[place];
    const std::size_t running = console.cues().running;
    return place == running || cue.name == console.show().settings.idle_look ||
           (place < running && has_persisting_layer(cue));
}

/// With what it inherits from the cues before it.
Look as_drawn(std::span<const Look> cues, std::size_t place) {
    const std::span<const Look> before = cues.first(place);
    const std::size_t first = std::ranges::find_if(before, has_persisting_layer) - before.begin();
    return cues_as_drawn(cues.subspan(first, place + 1 - first)).back();
}

class PreviewPanel : public QWidget {
public:
    explicit PreviewPanel(ConsoleModel& console);

private:
    void choose_cue();
    void ask_for_picture();

    ConsoleModel& console_;
    PictureView* view_;
    Preview preview_;
    std::size_t cue_ = 0, selected_ = 0;
    std::optional<std::size_t> next_;               ///< In show mode.
    std::pair<std::uint64_t, std::size_t> chosen_;  ///< The show's revision and the cue that `look_set_` is of.
    LookSet look_set_;
};

PreviewPanel::PreviewPanel(ConsoleModel& console)
    : console_(console), view_(new PictureView(console, PictureView::Of::preview)) {
    auto* heading = new ShortLabel;
    heading->setObjectName("Blind or live");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(4, 4, 4, 0);
    column->setSpacing(2);
    column->addWidget(heading);
    column->addWidget(view_, 1);
    console.on_playback(this, [=, this] {
        choose_cue();
        const bool is_next = cue_ == next_, live = !is_next && reaches_stage(console_, cue_);
        heading->show_words(qtext(is_next ? " NEXT   "
                                  : live  ? " LIVE   "
                                          : " BLIND   ",
                                  cue_title(console_.show().looks, cue_)));
        set_help(heading, is_next ? "The cue that GO fires"
                          : live  ? "Edits of this cue can show on stage at once"
                                  : "Edits of this cue show only here, until it is fired");
        set_role(heading, live ? "live" : "blind");
    });
    console.on_snapshot(this, [this] {
        if (isVisible() && console_.draws_cues) ask_for_picture();
    });
}

/// In show mode it moves on with the playhead, and a click on a cue shows that one until then.
void PreviewPanel::choose_cue() {
    const std::optional<std::size_t> next = console_.in_show_mode() ? console_.cues().next : std::nullopt;
    if (std::exchange(selected_, console_.selected_cue()) != console_.selected_cue() || !console_.in_show_mode())
        cue_ = selected_;
    if (std::exchange(next_, next) != next && console_.in_show_mode()) cue_ = next.value_or(console_.cues().running);
    cue_ = std::min(cue_, console_.show().looks.size() - 1);
}

void PreviewPanel::ask_for_picture() {
    const Show& show = console_.show();
    const Snapshot& snapshot = console_.snapshot();
    if (const std::pair now(console_.revision(), cue_); std::exchange(chosen_, now) != now) {
        Look cue = as_drawn(show.looks, cue_);
        cue.fade_s = 0;
        look_set_ = {.looks = {std::move(cue)}, .cast = show.performers};
    }
    const SharedWorld& world = snapshot.status.world;
    const std::size_t output = snapshot.devices.output;
    LookSet on_output = look_set_;
    on_output.class_names = *world->class_names;
    on_output.keep_out = polygons_of(console_.output_in(show).keep_out);
    pin_to_surfaces(on_output.looks, parse_surfaces(show.settings.surfaces),
                    snapshot.calibration ? &world->venue->projectors[output] : nullptr);
    preview_.request({std::move(on_output), world, snapshot.output_size, output});
    view_->show_picture(preview_.picture_of(look_set_.looks.front().name), qtext(preview_.failure()));
}

}  // namespace

QWidget* make_preview_panel(ConsoleModel& console) {
    return new PreviewPanel(console);
}

}  // namespace followspot
