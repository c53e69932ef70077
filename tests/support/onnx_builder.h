#pragma once

#include <string>

namespace followspot::test {

/// How to write a tiny model in the style of an Ultralytics export: one level of 4x6 cells and three classes.
struct TinyExport {
    int opset = 17;
    bool dynamic = false;
    bool half = false;
    bool shuffled = false;  ///< The nodes are not in the order of execution.
    float stride = 8;       ///< As the tail has it.
    std::string activation = "Relu";
    bool classifier = false;
    std::string names = "{0: 'ball', 1: \"dancer's hat\", 2: 'board'}";
    int attention_areas = 0;  ///< Of a block as YOLO12 has them; zero for none.
    /// If it is set, the weights are said to be in this file, and are appended to `*weights`.
    std::string weights_file;
    std::string* weights = nullptr;
};

std::string tiny_onnx(const TinyExport& how);

}  // namespace followspot::test
