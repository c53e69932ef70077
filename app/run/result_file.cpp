#include "app/run/result_file.h"

#include <algorithm>
#include <fstream>

#include "core/text.h"
#include "media/codec/clip_files.h"
#include "media/recording_file.h"
#include "render/shader/shader_file.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

/// A full disk may have cut the earlier result short, even to nothing.
bool is_of_kind(const fs::path& file, ResultKind kind) {
    std::string start(64, '\0');
    std::ifstream in(file, std::ios::binary);
    start.resize(in.read(start.data(), std::ssize(start)).gcount());
    if (kind == ResultKind::report || kind == ResultKind::rig_report || kind == ResultKind::trace) {
        // A script may have laid it out anew, or left an empty object in its place.
        std::erase_if(start,
                      [](char letter) { return std::string_view(" \t\r\n").find(letter) != std::string_view::npos; });
        if (start == "{}") return true;
    }
    const auto begins = [&](std::string_view mark) { return start.starts_with(mark) || mark.starts_with(start); };
    switch (kind) {
        case ResultKind::report: return begins("{\"backend\"");
        case ResultKind::rig_report: return begins("{\"rig_check\"");
        case ResultKind::frame_log: return begins("TimeInSeconds,MsBetweenPresents,");
        case ResultKind::trace: return begins("{\"traceEvents\"");
        case ResultKind::picture: return begins("\x89PNG");
        case ResultKind::video:
            return (begins("RIFF") || begins("\x1a\x45\xdf\xa3") || start.find("ftyp") == 4) && !is_recording(file);
    }
    return false;
}

/// None if it cannot be read, which its layer will say.
std::vector<fs::path> files_of_shader(const fs::path& file) {
    try {
        return read_shader(file).files_to_watch();
    } catch (const Error&) {
        return {};
    }
}

void check_writable(const fs::path& file) {
    std::error_code ignored;
    // Opening a pipe would wait for its reader, and closing it would end that.
    if (is_fifo(file, ignored)) return;
    const bool existed = exists(file, ignored);
    if (!std::ofstream(file, std::ios::app)) fail(file.string(), ": ", std::generic_category().message(errno));
    if (!existed) remove(file, ignored);
}

}  // namespace

void check_may_replace(std::string_view flag, const fs::path& file, ResultKind kind, std::span<const fs::path> inputs) {
    std::error_code ignored;
    // Such as /dev/stdout, where the shell has decided what is replaced.
    if (!is_regular_file(file, ignored) || file.parent_path() == "/dev") return;
    if (std::ranges::any_of(inputs, [&](const fs::path& input) { return equivalent(file, input, ignored); }))
        fail(flag, " would replace ", file.string(), ", which is being read; choose another name");
    if (!is_of_kind(file, kind))
        fail(flag, " would replace ", file.string(), ", which is another kind of file; choose another name");
}

std::vector<fs::path> files_read_by(const Show& show) {
    std::vector<fs::path> files{show.settings.model};
    for (const CameraSettings& camera : show.settings.cameras) files.emplace_back(camera.source);
    for (const Look& look : show.looks) {
        for (const Layer& layer : look.layers) {
            files.emplace_back(layer.file);
            if (layer.content == "video") std::ranges::copy(files_of_clip(layer.file), std::back_inserter(files));
            if (layer.content == "shader") std::ranges::copy(files_of_shader(layer.file), std::back_inserter(files));
            // A shader's inputs may be pictures.
            for (const auto& parameter : layer.parameters)
                files.push_back(fs::path(layer.file).parent_path() / value_text(parameter.second));
        }
    }
    return files;
}

void check_results(const RunOptions& options, const Show& show) {
    const std::vector<fs::path> inputs = files_read_by(show);
    std::vector<fs::path> taken;
    const auto take = [&](const char* flag, const fs::path& file) {
        std::error_code ignored;
        const fs::path whole = weakly_canonical(absolute(file), ignored);
        if (file.parent_path() != "/dev" && std::ranges::count(taken, whole) > 0)
            fail(flag, ": another flag also writes ", file.string());
        taken.push_back(whole);
    };
    const auto check = [&](const char* flag, const fs::path& file, ResultKind kind) {
        if (file.empty()) return;
        take(flag, file);
        check_may_replace(flag, file, kind, inputs);
        check_writable(file);
    };
    if (!options.record.empty()) take("--record", options.record);
    check("--report", options.report, ResultKind::report);
    check("--frames-csv", options.frames_csv, ResultKind::frame_log);
    check("--trace", options.trace, ResultKind::trace);
    for (std::size_t output = 0; output < show.settings.outputs.size(); ++output)
        check("--snapshot", snapshot_file(options.snapshot, output), ResultKind::picture);
}

fs::path snapshot_file(const fs::path& first, std::size_t output) {
    if (output == 0 || first.empty() || first.parent_path() == "/dev") return first;
    return first.parent_path() / text(first.stem().string(), '-', output + 1, first.extension().string());
}

}  // namespace followspot
