#include <algorithm>

#include "app/console/panels.h"
#include "app/console/picture_view.h"
#include "app/console/preview.h"
#include "app/console/widgets.h"
#include "show/cues.h"

namespace followspot {
namespace {

/// Whether an edit of the selected cue can show at once.
bool reaches_stage(const ConsoleModel& console) {
    const Look& cue = console.show().looks[console.selected_cue()];
    const std::size_t running = console.cues().running;
    return console.selected_cue() == running || cue.name == console.show().settings.idle_look ||
           (console.selected_cue() < running && std::ranges::any_of(cue.layers, &Layer::persist));
}

class PreviewPanel : public QWidget {
public:
    explicit PreviewPanel(ConsoleModel& console);

private:
    void ask_for_picture();

    ConsoleModel& console_;
    PictureView* view_;
    Preview preview_;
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
        const bool live = reaches_stage(console_);
        heading->show_words(
            qtext(live ? " LIVE   " : " BLIND   ", cue_title(console_.show().looks, console_.selected_cue())));
        set_help(heading, live ? "Edits of this cue can show on stage at once"
                               : "Edits of this cue show only here, until it is fired");
        set_role(heading, live ? "live" : "blind");
    });
    console.on_snapshot(this, [this] {
        if (isVisible() && console_.draws_cues) ask_for_picture();
    });
}

void PreviewPanel::ask_for_picture() {
    const Show& show = console_.show();
    const Snapshot& snapshot = console_.snapshot();
    if (const std::pair now(console_.revision(), console_.selected_cue()); std::exchange(chosen_, now) != now) {
        Look cue = cues_as_drawn(std::span(show.looks).first(now.second + 1)).back();
        cue.fade_s = 0;
        look_set_ = {.looks = {std::move(cue)},
                     .keep_out = polygons_of(show.settings.outputs[0].keep_out),
                     .cast = show.performers};
    }
    look_set_.class_names = *snapshot.status.world->class_names;
    preview_.request({look_set_, snapshot.status.world, snapshot.output_size});
    view_->show_picture(preview_.picture_of(look_set_.looks.front().name), qtext(preview_.failure()));
}

}  // namespace

QWidget* make_preview_panel(ConsoleModel& console) {
    return new PreviewPanel(console);
}

}  // namespace followspot
