#include "app/cli/run_channels.h"

#include <iostream>

#include "io/dmx_patch.h"
#include "render/shader/shader_file.h"
#include "show/show_file.h"

namespace followspot {

std::vector<Parameter> inputs_in_file(const std::string& shader) {
    try {
        return read_shader(shader).parameters();
    } catch (const Error&) {
        return {};
    }
}

void run_channels(const std::filesystem::path& file) {
    const Show show = read_show(file);
    std::cout << about(file.string() + ": dmx.patch", [&] { return channel_list(show, inputs_in_file); });
}

}  // namespace followspot
