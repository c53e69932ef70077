#include "app/console/banner.h"

#include "app/console/widgets.h"

namespace followspot {

Banner::Banner(const char* name) : words_(plain_label()), row_(row_of({words_})) {
    setObjectName(name);
    setProperty("role", "banner");
    words_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    row_->setContentsMargins(8, 4, 4, 4);
    row_->setStretchFactor(words_, 1);
    setLayout(row_);
    hide();
}

void Banner::offer(const QString& words, const std::vector<std::pair<QString, std::function<void()>>>& answers) {
    constexpr int longest = 400;
    for (QWidget* old : std::exchange(buttons_, {})) {
        old->hide();
        old->deleteLater();
    }
    words_->setText(words.left(longest));
    raise();
    for (const auto& answer : answers) {
        buttons_ << button(answer.first, {}, [this, act = answer.second] {
            hide();
            if (act) act();
        });
        row_->addWidget(buttons_.last());
    }
    show();
}

}  // namespace followspot
