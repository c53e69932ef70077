#include "app/console/demo.h"

#include <QFile>

#include "show/built_in_looks.h"
#include "show/user_folders.h"

namespace followspot {
namespace {

std::filesystem::path demo_video() {
    return state_folder() / "demo.avi";
}

std::vector<Look> demo_looks() {
    std::vector<Look> looks = stage_looks();
    const std::vector<Look> plain = plain_looks();
    Look board{.name = "video on a board", .layers = plain.front().layers};
    board.layers.push_back({.classes = "card",
                            .shape = "quad",
                            .feather = 0.02,
                            .content = "video",
                            .file = demo_video(),
                            .blend = "normal"});
    const Look costume{
        .name = "video in a silhouette",
        .layers = {{.shape = "mask",
                    .scale = 1.02,
                    .feather = 0.04,
                    .content = "video",
                    .file = demo_video(),
                    .parameters = {{"fit", std::string("cover")}}},
                   {.shape = "mask",
                    .scale = 1.02,
                    .content = "glow",
                    .opacity = 0.6,
                    .parameters = {{"colour", std::vector{1.0, 0.9, 0.75, 1.0}}, {"width", 0.02}, {"halo", 0.12}}}}};
    // The simulated stage has a card and balls, so the look that suits those comes first.
    looks.insert(looks.begin(), board);
    looks.push_back(costume);
    looks.insert(looks.end(), plain.begin(), plain.end());
    return looks;
}

}  // namespace

Show demo_show() {
    Show show;
    std::error_code error;
    create_directories(state_folder(), error);
    if (exists(demo_video(), error) || QFile(":/sail.avi").copy(demo_video())) show.looks = demo_looks();
    return show;
}

void leave_demo(Show& show) {
    if (show.looks == demo_looks()) show.looks = built_in_looks();
    if (std::ranges::count(show.looks, show.settings.look, &Look::name) == 0) show.settings.look.clear();
    for (Look& look : show.looks)
        std::erase_if(look.layers, [](const Layer& layer) { return layer.file == demo_video(); });
}

}  // namespace followspot
