#include "detect/model/model.h"
#include "detect/model/onnx.h"

asm(".section .rodata\n"
    "followspot_props_begin: .incbin \"" FOLLOWSPOT_PROPS_MODEL
    "\"\n"
    "followspot_props_end:\n"
    ".previous");
extern "C" const char followspot_props_begin[], followspot_props_end[];

namespace followspot {

Model built_in_model() {
    Model model = import_onnx({followspot_props_begin, followspot_props_end}, 0);
    model.preprocessing.padding = 40;  // The usual grey, in wide bars beside a dark floor, looks like a card.
    return model;
}

}  // namespace followspot
