#pragma once

#include <QWidget>

#include "detect/inference_loop.h"

namespace followspot {

/// The image that was last looked at, with the boxes found in it.
class CameraView : public QWidget {
public:
    CameraView();

    void show_inference(const InferenceStatus& inference);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    InferenceStatus inference_;
};

}  // namespace followspot
