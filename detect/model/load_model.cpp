// From the path that a user gave to a Model: what kind of file it is, and where its partners are.

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <fstream>

#include "core/error.h"
#include "core/text.h"
#include "detect/model/darknet.h"
#include "detect/model/model.h"
#include "detect/model/model_files.h"
#include "detect/model/onnx.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t text_limit_mib = 4;
constexpr std::uintmax_t weights_limit_mib = 1100;

std::string extension_of(const fs::path& file) {
    return lower_case(file.extension().string());
}

/// The files with this extension in the folders where Darknet projects keep them, nearest first.
std::vector<fs::path> files_near(const fs::path& file, std::string_view extension, const char* usual_folder) {
    const fs::path folder = fs::absolute(file).lexically_normal().parent_path();
    std::vector<fs::path> found;
    for (const fs::path& place :
         {folder, folder / usual_folder, folder.parent_path() / usual_folder, folder.parent_path()}) {
        std::error_code unreadable;
        const auto first = std::ssize(found);
        for (const auto& entry : fs::directory_iterator(place, unreadable)) {
            if (extension_of(entry.path()) == extension) found.push_back(entry.path());
        }
        std::sort(found.begin() + first, found.end());
    }
    return found;
}

fs::path with_stem(const std::vector<fs::path>& files, const std::string& stem,
                   std::initializer_list<const char*> endings) {
    for (const char* ending : endings) {
        const auto found = std::ranges::find(files, lower_case(stem) + ending,
                                             [](const fs::path& file) { return lower_case(file.stem().string()); });
        if (found != files.end()) return *found;
    }
    return {};
}

fs::path cfg_for(const fs::path& weights) {
    const std::vector<fs::path> cfgs = files_near(weights, ".cfg", "cfg");
    const std::string stem = weights.stem().string();
    for (const std::string& name : {stem, stem.substr(0, stem.rfind('_'))}) {
        if (fs::path cfg = with_stem(cfgs, name, {""}); !cfg.empty()) return cfg;
    }
    fail(weights.string(),
         ": no cfg of the same name is beside it; give the cfg with --model and this file with --weights");
}

fs::path weights_for(const fs::path& cfg) {
    return with_stem(files_near(cfg, ".weights", "backup"), cfg.stem().string(), {"", "_best", "_final", "_last"});
}

/// From Ultralytics' data.yaml, where they are a list or a map by number.
std::vector<std::string> names_in_yaml(const std::string& content) {
    try {
        const YAML::Node listed = YAML::Load(content)["names"];
        if (!listed) fail("it has no key names");
        if (listed.IsSequence()) return listed.as<std::vector<std::string>>();
        std::vector<std::string> names(listed.size());
        for (std::size_t number = 0; number < names.size(); ++number) names[number] = listed[number].as<std::string>();
        return names;
    } catch (const YAML::Exception& error) {
        fail("its names cannot be read as a list, or as a map numbered from 0: ", error.msg);
    }
}

/// One to a line. Whether a blank line stands for a class is told by the count.
std::vector<std::string> names_in_lines(const std::string& content, std::size_t classes) {
    std::vector<std::string> names, with_gaps;
    int comments = 0;
    for (const Line& line : lines_of(content)) {
        if (line.text.starts_with('#')) {
            ++comments;
            continue;
        }
        while (std::ssize(with_gaps) + comments + 1 < line.number)
            with_gaps.push_back(std::to_string(with_gaps.size()));
        with_gaps.push_back(names.emplace_back(line.text));
    }
    if (names.size() >= classes || names == with_gaps) return names;
    if (with_gaps.size() == classes) return with_gaps;
    fail("it has ", names.size(), " names and some blank lines, and the model has ", classes, " classes");
}

std::vector<std::string> read_names(const fs::path& file, std::size_t classes) {
    const std::string content = read_file(file, text_limit_mib), extension = lower_case(file.extension().string());
    return about(file.string(), [&] {
        std::vector<std::string> names =
            extension == ".yaml" || extension == ".yml" ? names_in_yaml(content) : names_in_lines(content, classes);
        if (names.size() > classes) fail("it has ", names.size(), " names, and the model has ", classes, " classes");
        return names;
    });
}

/// The `.names` file of the model's name, or else the only one beside it that has a name for each class.
std::vector<std::string> names_near(const fs::path& file, std::size_t classes) {
    std::vector<fs::path> files = files_near(file, ".names", "data");
    if (const fs::path own = with_stem(files, file.stem().string(), {""}); !own.empty())
        return read_names(own, classes);
    std::vector<std::string> chosen;
    for (const fs::path& candidate : files) {
        std::vector<std::string> names;
        try {
            names = read_names(candidate, classes);
        } catch (const Error&) {
            continue;  // A stranger's broken file is no reason to refuse the model.
        }
        if (names.size() != classes) continue;
        if (!chosen.empty() && names != chosen) return {};
        chosen = std::move(names);
    }
    return chosen;
}

/// Refuses what people take for a model and is not one.
void check_is_model(const fs::path& file) {
    if (size_of_file(file) == 0) fail(file.string(), ": the file is empty; download or export it again");
    std::string start(64, '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    if (start.starts_with("version https://git-lfs"))
        fail(file.string(), ": this is a Git LFS pointer, not the model; fetch the real file with 'git lfs pull'");
    if (start.starts_with("PK\3\4") || extension_of(file) == ".pt" || extension_of(file) == ".pth") {
        fail(file.string(),
             ": this is a PyTorch checkpoint; export it first with 'yolo export model=", file.filename().string(),
             " format=onnx'");
    }
    if (const std::string markup = lower_case(trimmed(start));
        markup.starts_with("<!doctype") || markup.starts_with("<html")) {
        fail(file.string(), ": this is a web page, not the model; download the raw file");
    }
}

Model load_darknet(const fs::path& cfg, fs::path weights, const ModelSource& source) {
    const std::string content = read_file(cfg, text_limit_mib);
    DarknetNetwork network = about(cfg.string(), [&] { return DarknetNetwork(content, source.size); });
    if (weights.empty()) weights = weights_for(cfg);
    if (weights.empty() && !source.seeded_weights)
        fail(cfg.string(), ": ", cfg.stem().string(),
             ".weights is missing beside it; name the weights file with --weights");
    if (weights.empty()) {
        const std::string seeded = network.seeded_weights();
        return about(cfg.string(), [&] { return std::move(network).with_weights(seeded); });
    }
    check_is_model(weights);
    about(weights.string(), [&] { network.check_weights_size(size_of_file(weights)); });
    const std::string bytes = read_file(weights, weights_limit_mib);
    return about(weights.string(), [&] { return std::move(network).with_weights(bytes); });
}

Model load_by_kind(const ModelSource& source) {
    const fs::path& file = source.file;
    if (file == built_in_name) return built_in_model();
    check_is_model(file);
    const std::string extension = extension_of(file);
    if (extension == ".cfg") return load_darknet(file, source.weights, source);
    if (extension == ".weights") return load_darknet(cfg_for(file), file, source);
    if (extension != ".onnx") fail(file.string(), ": a model must be an .onnx file, or a Darknet .cfg or .weights");
    const std::string bytes = read_file(file, weights_limit_mib);
    return about(file.string(), [&] { return import_onnx(bytes, source.size, canonical(file).parent_path()); });
}

}  // namespace

std::vector<fs::path> partners_of_model(const fs::path& file, bool has_weights, bool has_names) {
    std::vector<fs::path> partners = has_names ? std::vector<fs::path>() : files_near(file, ".names", "data");
    if (const fs::path own = with_stem(partners, file.stem().string(), {""}); !own.empty()) partners = {own};
    if (extension_of(file) == ".weights") partners.push_back(cfg_for(file));
    if (extension_of(file) == ".cfg" && !has_weights && partners.emplace_back(weights_for(file)).empty())
        fail(file.string(), ": ", file.stem().string(), ".weights is missing beside it");
    return partners;
}

Model load_model(const ModelSource& source) {
    Model model = load_by_kind(source);
    model.name = source.file.filename().string();
    model.is_resizable =
        model.is_resizable || extension_of(source.file) == ".cfg" || extension_of(source.file) == ".weights";
    const bool unnamed = model.names.front() == "0";
    const std::vector<std::string> names = !source.names.empty() ? read_names(source.names, model.names.size())
                                           : unnamed             ? names_near(source.file, model.names.size())
                                                                 : std::vector<std::string>();
    std::copy_n(names.begin(), std::min(names.size(), model.names.size()), model.names.begin());

    Preprocessing& preprocessing = model.preprocessing;
    preprocessing.resize = source.resize.value_or(preprocessing.resize);
    preprocessing.bgr = source.bgr.value_or(preprocessing.bgr);
    preprocessing.scale = source.scale.value_or(preprocessing.scale);
    return model;
}

}  // namespace followspot
