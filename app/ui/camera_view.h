#pragma once

#include <QWidget>

#include "detect/inference_loop.h"

namespace followspot {

/// A picture of the stage, with the boxes found in it if there are any.
class CameraView : public QWidget {
public:
    explicit CameraView(QString title);

    void show_inference(const InferenceStatus& inference);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString title_;
    InferenceStatus inference_;
};

}  // namespace followspot
