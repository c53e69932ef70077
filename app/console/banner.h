#pragma once

#include <QFrame>
#include <functional>

class QHBoxLayout;
class QLabel;

namespace followspot {

/// A question or a notice across the views, which blocks nothing.
class Banner : public QFrame {
public:
    explicit Banner(const char* name);

    /// Any answer hides it.
    void offer(const QString& words, const std::vector<std::pair<QString, std::function<void()>>>& answers);

private:
    QLabel* words_;
    QHBoxLayout* row_;
    QList<QWidget*> buttons_;
};

}  // namespace followspot
