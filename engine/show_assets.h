#pragma once

// The files that a show uses.

#include <filesystem>

#include "show/show.h"

namespace followspot {

/// One mention of a file. It points into the show.
struct NamedFile {
    enum class Kind { media, clip, shader, shader_image, model, model_part, calibration, props };

    Kind kind = Kind::media;
    std::string user;            ///< Such as "cue 3 Storm, layer 2", or a setting's path.
    std::filesystem::path path;  ///< For props, their folder.
    std::function<void(const std::filesystem::path&)> relink;
};

/// A shader comes before the images of its inputs. Devices, streams and what is built in are left out.
std::vector<NamedFile> named_files(Show& show);

/// Each once. For props it is their files, and not their folder.
std::vector<std::filesystem::path> missing_files(Show show);

/// The missing files that are somewhere under `folder`, each with the one that is found: of the same name, and with
/// as many of the same folders above it as possible.
using FoundFiles = std::map<std::filesystem::path, std::filesystem::path>;
FoundFiles search_for(std::span<const std::filesystem::path> missing, const std::filesystem::path& folder);

void relink(Show& show, const FoundFiles& found);

}  // namespace followspot
