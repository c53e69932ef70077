#include "detect/store/model_store.h"

#include <glib.h>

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
    {"yolox_nano", "people and 79 other COCO classes; the fastest", "Apache-2.0", yolox, 4,
     "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d"},
    {"yolox_tiny", "people and 79 other COCO classes", "Apache-2.0", yolox, 20,
     "427cc366d34e27ff7a03e2899b5e3671425c262ea2291f88bb942bc1cc70b0f7"},
    {"yolox_s", "people and 79 other COCO classes; finds smaller objects", "Apache-2.0", yolox, 36,
     "c5c2d13e59ae883e6af3b45daea64af4833a4951c92d116ec270d9ddbe998063"},
    {"yolo11n", "people and 79 other COCO classes", "AGPL-3.0", yolo11, 11,
     "634279b40c07c6391472c51ad45b81ebc48706a9a1fe72dd3396322acd0c053b"},
    {"yolo11n-seg", "people and 79 other COCO classes, with masks", "AGPL-3.0", yolo11, 12,
     "0bc32bc92e985b881141ef9bd2216e2a746f70519d0d24da9fc85decc4428cf4"},
    {"yolo11n-pose", "people, with 17 keypoints", "AGPL-3.0", yolo11, 12,
     "93e2866b0ce678f99b4dd88af0c12e9ea2edf079a361dc2ecbc6226b77ff6408"},
    {"yolo26n", "people and 79 other COCO classes", "AGPL-3.0", yolo26, 10,
     "2e947b787d9e787b93a16772a5f55b1d4d8c4d86f53146149c5d6a642442d6f7"},
};

std::string address_of(const std::string& name_or_url) {
    if (const KnownModel* known = find_known_model(name_or_url)) return text(known->release, known->name, ".onnx");
    const std::string scheme = lower_case(name_or_url);
    if (!scheme.starts_with("http://") && !scheme.starts_with("https://"))
        fail(excerpt(name_or_url), " is neither an HTTP address nor a name from 'followspot models list'");
    return name_or_url;
}

void check_sum(const fs::path& file, const std::string& expected) {
    const std::string bytes = read_file(file, limit_bytes >> 20);
    const std::unique_ptr<char, decltype(&g_free)> sum(
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, reinterpret_cast<const guchar*>(bytes.data()), bytes.size()),
        g_free);
    if (sum.get() != expected)
        fail("its SHA-256 checksum is ", sum.get(), ", not ", expected,
             "; it was damaged on the way, or has been replaced");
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

fs::path fetch_model(const std::string& name_or_url, const fs::path& folder, const Progress& progress,
                     const std::string& sha256) {
    const std::string url = address_of(name_or_url);
    const KnownModel* known = find_known_model(name_or_url);
    const std::string expected = lower_case(sha256.empty() && known != nullptr ? known->sha256 : trimmed(sha256));
    if (!expected.empty() &&
        (expected.size() != 64 || expected.find_first_not_of("0123456789abcdef") != std::string::npos))
        fail(excerpt(sha256), " is not a SHA-256 checksum, which has 64 digits from 0 to f");
    const fs::path name = fs::path(url.substr(0, url.find_first_of("?#"))).filename();
    if (lower_case(name.extension().string()) != ".onnx") fail(url, ": the address must be that of an .onnx file");

    const DraftFolder draft(folder);
    download(url, draft.path / name, limit_bytes, progress);
    about(url + " was not kept", [&] {
        if (!expected.empty()) check_sum(draft.path / name, expected);
        detect(*make_cpu_detector(std::make_shared<const Model>(load_model({draft.path / name}))),
               make_frame({1, 1}, 1, {0}), {});
    });
    rename(draft.path / name, folder / name);
    return folder / name;
}

}  // namespace followspot
