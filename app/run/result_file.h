#pragma once

// What a flag may write over.

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "app/run/run_options.h"
#include "show/show.h"

namespace followspot {

enum class ResultKind { report, rig_report, frame_log, trace, picture, video };

/// Throws, naming the flag, if writing the file would destroy one of the inputs or a file of another kind. An earlier
/// result of the same kind may be replaced. An empty path is passed over.
void check_may_replace(std::string_view flag, const std::filesystem::path& file, ResultKind kind,
                       std::span<const std::filesystem::path> inputs = {});

/// s.png for the first output, s-2.png for the second, and so on.
std::filesystem::path snapshot_file(const std::filesystem::path& first, std::size_t output);

/// The source, the model and the media of the layers.
std::vector<std::filesystem::path> files_read_by(const Show& show);

/// The same for each result of a run, no two of which may be one file. Also throws if one cannot be written, which
/// should not come to light only after the show.
void check_results(const RunOptions& options, const Show& show);

}  // namespace followspot
