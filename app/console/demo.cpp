#include "app/console/demo.h"

#include <QFile>

#include "show/user_folders.h"

namespace followspot {
namespace {

std::filesystem::path demo_video() {
    return state_folder() / "demo.avi";
}

}  // namespace

Show demo_show() {
    Show show;
    std::error_code error;
    create_directories(state_folder(), error);
    if (exists(demo_video(), error) || QFile(":/sail.avi").copy(demo_video())) {
        Layer video{.shape = "quad", .feather = 0.02, .content = "video", .file = demo_video()};
        video.classes = "card";
        video.blend = "normal";
        show.looks.front().layers.push_back(video);
    }
    return show;
}

void leave_demo(Show& show) {
    for (Look& look : show.looks)
        std::erase_if(look.layers, [](const Layer& layer) { return layer.file == demo_video(); });
}

}  // namespace followspot
