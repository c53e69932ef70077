#include "detect/store/model_store.h"

#include <algorithm>
#include <random>

#include "core/error.h"
#include "core/text.h"
#include "detect/cpu/cpu_detector.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t limit_bytes = 1 << 30;
constexpr std::string_view yolox = "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0/";
constexpr std::string_view yolo11 = "https://github.com/ultralytics/assets/releases/download/v8.3.0/";
constexpr std::string_view yolo26 = "https://github.com/ultralytics/assets/releases/download/v8.4.0/";

constexpr KnownModel catalogue[] = {
    {"yolox_nano", "people and 79 other COCO classes; the fastest", "Apache-2.0", yolox, 4},
    {"yolox_tiny", "people and 79 other COCO classes", "Apache-2.0", yolox, 20},
    {"yolox_s", "people and 79 other COCO classes; finds smaller objects", "Apache-2.0", yolox, 36},
    {"yolo11n", "people and 79 other COCO classes", "AGPL-3.0", yolo11, 11},
    {"yolo11n-seg", "people and 79 other COCO classes, with masks", "AGPL-3.0", yolo11, 12},
    {"yolo11n-pose", "people, with 17 keypoints", "AGPL-3.0", yolo11, 12},
    {"yolo26n", "people and 79 other COCO classes", "AGPL-3.0", yolo26, 10},
};

std::string address_of(const std::string& name_or_url) {
    if (const KnownModel* known = find_known_model(name_or_url)) return text(known->release, known->name, ".onnx");
    const std::string scheme = lower_case(name_or_url);
    if (!scheme.starts_with("http://") && !scheme.starts_with("https://"))
        fail(excerpt(name_or_url), " is neither an HTTP address nor a name from 'followspot models list'");
    return name_or_url;
}

class DraftFolder {
public:
    explicit DraftFolder(const fs::path& parent) : path(parent / text(".download-", std::random_device()())) {
        std::error_code error;
        if (!create_directories(path, error)) fail(parent.string(), ": ", error.message());
    }
    DraftFolder(const DraftFolder&) = delete;
    DraftFolder& operator=(const DraftFolder&) = delete;
    ~DraftFolder() {
        std::error_code ignored;
        remove_all(path, ignored);
    }

    fs::path path;
};

}  // namespace

std::span<const KnownModel> known_models() {
    return catalogue;
}

const KnownModel* find_known_model(std::string_view name) {
    const auto* found = std::ranges::find(catalogue, lower_case(name), &KnownModel::name);
    return found == std::end(catalogue) ? nullptr : found;
}

fs::path fetch_model(const std::string& name_or_url, const fs::path& folder, const Progress& progress) {
    const std::string url = address_of(name_or_url);
    const fs::path name = fs::path(url.substr(0, url.find_first_of("?#"))).filename();
    if (lower_case(name.extension().string()) != ".onnx") fail(url, ": the address must be that of an .onnx file");

    const DraftFolder draft(folder);
    download(url, draft.path / name, limit_bytes, progress);
    about(url + " was not kept", [&] {
        detect(*make_cpu_detector(std::make_shared<const Model>(load_model({draft.path / name}))),
               make_frame({1, 1}, 1, {0}), {});
    });
    rename(draft.path / name, folder / name);
    return folder / name;
}

}  // namespace followspot
