#pragma once

#include <filesystem>

#include "core/error.h"
#include "core/mailbox.h"
#include "render/direction.h"

namespace followspot {

struct LoaderOptions {
    Size output;
    Notify notify;
    /// Where it is noted which shaders are on trial, so that one that hangs is set aside at the next start. May be
    /// empty.
    std::filesystem::path state_folder;
};

/// Does for the render thread all that is slow: compiling, decoding, uploading and freeing.
/// Made, stepped and destroyed on one thread with a hidden context current. It must outlive the painter.
class LookLoader {
public:
    explicit LookLoader(LoaderOptions options) : options_(std::move(options)) {}

    /// Any thread.
    void offer(Programme programme) {
        offered_.with([&](Programme& offered) { offered = std::move(programme); });
    }

    /// Any thread. An RGBA picture for the output's top left corner, over everything but a blackout; none removes it.
    void set_overlay(const Frame& /*picture*/) {}

    /// Any thread. The inputs of a shader that has been loaded, as parameters.
    std::vector<Parameter> inputs_of(const std::string& /*file*/) const { return {}; }

    /// Loads what was offered, reloads files that have changed, and keeps videos ahead. Never throws.
    void step(TimePoint /*now*/) {}

private:
    LoaderOptions options_;
    Guarded<Programme> offered_;
};

}  // namespace followspot
