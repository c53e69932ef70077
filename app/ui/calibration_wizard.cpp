#include "app/ui/wizards.h"
namespace followspot {
QWidget* make_calibration_wizard(Desk&, QWidget* parent) {
    return new QWidget(parent);
}
}  // namespace followspot
