#include "engine/pack.h"

#include <algorithm>
#include <set>

#include "core/text.h"
#include "detect/model/model_files.h"
#include "detect/model/onnx_external.h"
#include "engine/show_assets.h"
#include "media/codec/clip_files.h"
#include "render/shader/shader_file.h"
#include "show/props.h"
#include "show/show_file.h"
#include "show/toml.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;
using Kind = NamedFile::Kind;

fs::path whole(const fs::path& path) {
    return fs::absolute(path).lexically_normal();
}

bool is_under(const fs::path& file, const fs::path& folder) {
    return *file.lexically_relative(folder).begin() != "..";
}

/// Follows links, since what they point to stays behind.
void copy_whole(const fs::path& from, const fs::path& to) {
    std::error_code error;
    create_directories(to.parent_path(), error);
    if (!error) fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::skip_existing, error);
    if (error) fail(from.string(), " cannot be copied to ", to.string(), ": ", error.message());
}

class Packer {
public:
    Packer(fs::path folder, const fs::path& show_name, const Settings& settings, const Notify& notify)
        : folder_(std::move(folder)), settings_(settings), notify_(notify) {
        unused(show_name);
    }

    /// Returns the copy. A file that is used many times is copied once.
    fs::path take(const NamedFile& file) {
        const fs::path source = whole(file.path);
        fs::path& copy = copies_[{file.kind, source}];
        if (!copy.empty()) return copy;
        if (file.kind == Kind::clip && is_still_file(source)) return copy = take_stills(source);
        switch (file.kind) {
            case Kind::shader: return copy = take_shader(source);
            case Kind::model: return copy = take_model(source, file.user == "model.file");
            case Kind::props: return copy = take_props(source);
            case Kind::calibration: copy = unused(source.filename()); break;
            case Kind::model_part: copy = unused("models" / fs::path("parts") / source.filename()); break;
            default: copy = unused("media" / source.filename());
        }
        copy_whole(source, copy);
        return copy;
    }

private:
    /// Also in another letter case, since a memory stick does not tell those apart.
    fs::path unused(const fs::path& wanted) {
        fs::path name = wanted;
        for (int count = 2; !taken_.insert(lower_case(name.string())).second; ++count)
            name = wanted.parent_path() / text(wanted.stem().string(), "-", count, wanted.extension().string());
        return folder_ / name;
    }

    /// A shader names its images by their paths from it, so these keep their places round it.
    fs::path take_shader(const fs::path& source) {
        std::vector<fs::path> files;
        for (const fs::path& file : read_shader(source).files_to_watch()) {
            if (file == vertex_file_of(source) && !exists(file)) continue;
            if (file.string().starts_with(source.parent_path().string())) {
                files.push_back(whole(file));
            } else {
                notify_(Severity::warning, text(source.string(), " names ", file.string(),
                                                " by its whole path, so that image is not packed"));
            }
        }
        fs::path base = source.parent_path();
        while (!std::ranges::all_of(files, [&](const fs::path& file) { return is_under(file, base); }))
            base = base.parent_path();
        const fs::path own = unused("shaders" / source.stem());
        for (const fs::path& file : files) copy_whole(file, own / file.lexically_relative(base));
        return own / source.lexically_relative(base);
    }

    /// Each has a folder of its own, where it cannot take another's class names for its own.
    fs::path take_model(const fs::path& source, bool is_first) {
        const bool has_weights = is_first && !settings_.weights.empty(),
                   has_names = is_first && !settings_.names.empty();
        std::string name = source.stem().string();
        // Observers are listed with commas between them.
        std::ranges::replace(name, ',', '_');
        const fs::path own = unused(fs::path("models") / name);
        copy_whole(source, own / source.filename());
        for (const fs::path& partner : partners_of_model(source, has_weights, has_names))
            copy_whole(partner, own / partner.filename());
        if (lower_case(source.extension().string()) != ".onnx") return own / source.filename();
        for (const fs::path& weights : external_files_of(source))
            copy_whole(canonical(source).parent_path() / weights, own / weights);
        return own / source.filename();
    }

    /// In a folder of their own, so that no other numbered still can join the sequence.
    fs::path take_stills(const fs::path& first) {
        const fs::path own = unused("media" / first.stem());
        for (const fs::path& file : files_of_clip(first)) copy_whole(file, own / file.filename());
        return own / first.filename();
    }

    fs::path take_props(const fs::path& source) {
        fs::path own = unused("props");
        for (const std::string& name : items_of(settings_.props))
            copy_whole(prop_path(source, name), prop_path(own, name));
        return own;
    }

    fs::path folder_;
    const Settings& settings_;
    const Notify& notify_;
    std::set<std::string> taken_{"media", "models", "models/parts", "shaders"};
    std::map<std::pair<Kind, fs::path>, fs::path> copies_;
};

}  // namespace

fs::path pack_show(const fs::path& file, const fs::path& folder, const Notify& notify) {
    const std::string old_text = read_toml_text(file);
    Show show = about(file.string(), [&] { return parse_show(old_text, file.parent_path()); });
    std::string missing;
    for (const fs::path& lost : missing_files(show)) missing += (missing.empty() ? "" : ", ") + lost.string();
    if (!missing.empty()) fail(file.string(), " was not packed, because it uses files that are missing: ", missing);

    std::error_code error;
    const fs::path target = whole(folder);
    const bool is_new = !exists(target, error);
    if (!is_new && !(is_directory(target, error) && fs::is_empty(target, error)))
        fail(folder.string(), " is there already; name a new folder, or an empty one");
    if (create_directories(target, error); error) fail(folder.string(), ": ", error.message());
    try {
        Packer packer(target, file.filename(), show.settings, notify);
        for (const NamedFile& named : named_files(show))
            named.relink(about(named.user, [&] { return packer.take(named); }));
        save_file(target / file.filename(), show_text(show, target, old_text));
    } catch (...) {
        for (const fs::directory_entry& made : fs::directory_iterator(target, error)) remove_all(made.path(), error);
        if (is_new) fs::remove(target, error);
        throw;
    }
    return folder / file.filename();
}

}  // namespace followspot
