#include "engine/show_assets.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "detect/store/model_store.h"
#include "render/shader/shader_file.h"
#include "show/cues.h"
#include "show/devices.h"
#include "show/effect.h"
#include "show/props.h"
#include "show/show_file.h"
#include "show/user_folders.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;
using Kind = NamedFile::Kind;

bool is_there(const fs::path& file) {
    std::error_code unreadable;
    return exists(file, unreadable);
}

/// Empty for what is built in. A downloaded model goes by its name alone.
fs::path model_file(const std::string& name) {
    if (names_file(*find_setting("model.file"), name)) return name;
    const fs::path downloaded = model_folder() / (name + ".onnx");
    return is_there(downloaded) || find_known_model(name) != nullptr ? downloaded : fs::path();
}

void add_observers(CameraSettings& camera, std::vector<NamedFile>& files) {
    const std::vector<std::string> names = items_of(camera.observers);
    for (std::size_t index = 0; index < names.size(); ++index) {
        const auto relink = [&camera, index](const fs::path& to) {
            std::vector<std::string> all = items_of(std::exchange(camera.observers, {}));
            all[index] = to.string();
            for (const std::string& name : all) camera.observers += (camera.observers.empty() ? "" : ",") + name;
        };
        if (const fs::path file = model_file(names[index]); !file.empty())
            files.push_back({Kind::model, "camera.observers", file, relink});
    }
}

void add_settings(Settings& settings, std::vector<NamedFile>& files) {
    for (const PlacedSetting* placed : settings_in(settings)) {
        const PlacedSetting& setting = *placed;
        const std::string &name = setting.name, value = value_text(setting.get(settings));
        const fs::path path = name == "model.file"         ? model_file(value)
                              : names_file(setting, value) ? value.c_str()
                                                           : "";
        const Kind kind = name == "model.file"             ? Kind::model
                          : name.starts_with("model.")     ? Kind::model_part
                          : name.ends_with(".calibration") ? Kind::calibration
                          : name == "props.folder"         ? Kind::props
                                                           : Kind::media;
        if (path.empty() || value.starts_with("/dev/") || name == "camera.observers") continue;
        files.push_back({kind, setting.path, path, [&](const fs::path& to) { setting.store(settings, to.string()); }});
    }
    for (CameraSettings& camera : settings.cameras) add_observers(camera, files);
}

/// A shader that cannot be read has been reported by whoever drew it.
std::vector<Parameter> inputs_of(const std::string& shader) {
    try {
        return read_shader(shader).parameters();
    } catch (const Error&) {
        return {};
    }
}

void add_layer(Layer& layer, const std::string& user, std::map<std::string, std::vector<Parameter>>& shaders,
               std::vector<NamedFile>& files) {
    const Effect& effect = effect_named(layer.content);
    const bool is_shader = effect.media == Effect::Media::shader;
    if (effect.reads_file() && !layer.file.empty())
        files.push_back({is_shader                              ? Kind::shader
                         : effect.media == Effect::Media::video ? Kind::clip
                                                                : Kind::media,
                         user, layer.file, [&layer](const fs::path& to) { layer.file = to.string(); }});
    if (is_shader && !shaders.contains(layer.file)) shaders[layer.file] = inputs_of(layer.file);
    for (const Parameter& parameter : is_shader ? shaders[layer.file] : effect.parameters) {
        const auto set = layer.parameters.find(parameter.name);
        if (set == layer.parameters.end() || !names_file(parameter, set->second)) continue;
        // A shader's images are named from its own folder.
        const auto base = [&layer, is_shader] {
            return is_shader ? fs::absolute(layer.file).parent_path() : fs::path();
        };
        files.push_back({is_shader ? Kind::shader_image : Kind::media, user,
                         (base() / value_text(set->second)).lexically_normal(), [base, set](const fs::path& to) {
                             set->second = (base().empty() ? to : to.lexically_relative(base())).string();
                         }});
    }
}

std::vector<fs::path> files_behind(const NamedFile& file, const Settings& settings) {
    if (file.kind != Kind::props) return {file.path};
    std::vector<fs::path> props;
    for (const std::string& name : items_of(settings.props)) props.push_back(prop_path(file.path, name));
    return props;
}

long shared_ending(const fs::path& one, const fs::path& other) {
    const std::vector<fs::path> first(one.begin(), one.end()), second(other.begin(), other.end());
    return std::mismatch(first.rbegin(), first.rend(), second.rbegin(), second.rend()).first - first.rbegin();
}

}  // namespace

std::vector<NamedFile> named_files(Show& show) {
    std::vector<NamedFile> files;
    add_settings(show.settings, files);
    std::map<std::string, std::vector<Parameter>> shaders;
    for (std::size_t place = 0; place < show.looks.size(); ++place) {
        int number = 0;
        for (Layer& layer : show.looks[place].layers)
            add_layer(layer, text("cue ", cue_title(show.looks, place), ", layer ", ++number), shaders, files);
    }
    return files;
}

std::vector<fs::path> missing_files(Show show) {
    std::set<fs::path> all;
    for (const NamedFile& named : named_files(show)) {
        for (const fs::path& file : files_behind(named, show.settings)) all.insert(file);
    }
    std::erase_if(all, is_there);
    return {all.begin(), all.end()};
}

FoundFiles search_for(std::span<const fs::path> missing, const fs::path& folder) {
    constexpr long most_entries = 500000;
    // A memory stick or another system may have changed the letter case.
    std::multimap<std::string, fs::path> sought;
    for (const fs::path& file : missing) sought.emplace(lower_case(file.filename().string()), file);
    FoundFiles found;
    std::error_code error;
    fs::recursive_directory_iterator entry(fs::absolute(folder).lexically_normal(),
                                           fs::directory_options::skip_permission_denied, error);
    if (error) fail(folder.string(), ": ", error.message());
    for (long seen = 0; !error && entry != fs::end(entry); entry.increment(error)) {
        if (++seen > most_entries)
            fail(folder.string(), ": it has more than ", most_entries, " files; choose a smaller folder");
        const fs::path& path = entry->path();
        for (auto [same, end] = sought.equal_range(lower_case(path.filename().string())); same != end; ++same) {
            fs::path& best = found[same->second];
            const long ending = shared_ending(path, same->second), best_ending = shared_ending(best, same->second);
            if (best.empty() || ending > best_ending || (ending == best_ending && path < best)) best = path;
        }
    }
    return found;
}

void relink(Show& show, const FoundFiles& found) {
    for (const NamedFile& named : named_files(show)) {
        const std::vector<fs::path> files = files_behind(named, show.settings);
        // Props share one folder, which must not be moved away from those that are in it.
        if (files.empty() || !found.contains(files.front()) || std::ranges::any_of(files, is_there)) continue;
        const fs::path& file = found.at(files.front());
        named.relink(named.kind == Kind::props ? file.parent_path() : file);
    }
}

}  // namespace followspot
